package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// open starts a request and leaves it open until the test ends or cancel is called.
func open(t *testing.T, method, url, body string, header http.Header) (answer <-chan string, cancel func()) {
	ctx, cancel := context.WithCancel(t.Context())
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = header
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if response, err := http.DefaultClient.Do(request); err == nil {
			defer response.Body.Close()
			text, _ := io.ReadAll(response.Body)
			answers <- string(text)
		}
	}()
	return answers, cancel
}

func TestClosedConnectionCancelsTheRun(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	server := s.serve()
	_, hangUp := open(t, http.MethodPost, server.url+"/api/v1/run_circuit", toJSON(object{"circuit": endless}), http.Header{})
	eventually(t, "the record is running", func() bool { return newestStatus(s.api(server.url)) == "running" })
	hangUp()
	eventually(t, "the record is cancelled", func() bool { return newestStatus(s.api(server.url)) == "cancelled" })
}

func TestCtrlCCancelsTheRun(t *testing.T) {
	t.Parallel()
	skipWithoutSignals(t)
	s := newSandbox(t)
	run := s.start(s.command("run", s.write("long.qasm", endless)))
	eventually(t, "the record is running", func() bool { return newestStatus(s.cli()) == "running" })
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if exit, status := run.wait(), newestStatus(s.cli()); exit != exitFailure || status != "cancelled" {
		t.Errorf("exit status %d, record %s", exit, status)
	}
}

func TestSIGTERMEndsStreamsAndRecordsTheRun(t *testing.T) {
	t.Parallel()
	skipWithoutSignals(t)
	s := newSandbox(t)
	server := s.serve()
	hello, _ := fetch(t, http.MethodPost, server.url+"/mcp", rpcMessage(1, "initialize", initializeParams), "Content-Type", "application/json")
	stream, _ := open(t, http.MethodGet, server.url+"/mcp", "", http.Header{"Accept": {"text/event-stream"}, "Mcp-Session-Id": hello.header["Mcp-Session-Id"]})
	run, _ := open(t, http.MethodPost, server.url+"/api/v1/run_circuit", toJSON(object{"circuit": endless}), http.Header{})
	eventually(t, "the record is running", func() bool { return newestStatus(s.api(server.url)) == "running" })
	if len(stream) > 0 {
		t.Fatalf("the stream ended early: %s", <-stream)
	}

	if exit := server.stop(); exit != 0 {
		t.Errorf("exit status %d: %s", exit, server.log())
	}
	<-stream
	parseObject(t, <-run).expect(t, object{"code": "INTERRUPTED"})
	if status := newestStatus(s.cli()); status != "interrupted" {
		t.Errorf("the record is %s", status)
	}
}

func TestSIGTERMInterruptsARunOverStdio(t *testing.T) {
	t.Parallel()
	skipWithoutSignals(t)
	s := newSandbox(t)
	server := s.mcp()
	server.write("long", "tools/call", object{"name": "run_circuit", "arguments": object{"circuit": endless}})
	eventually(t, "the record is running", func() bool { return newestStatus(server.tools()) == "running" })
	if exit, status := server.stop(), newestStatus(s.cli()); exit != 0 || status != "interrupted" {
		t.Errorf("exit status %d, record %s", exit, status)
	}
}
