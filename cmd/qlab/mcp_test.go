package main

import (
	"slices"
	"strings"
	"testing"
)

// endless runs for minutes, in little memory.
const endless = header + "qubit[22] q;\nfor int i in [1:5000] { rx(0.1) q; for int j in [0:20] { cx q[j], q[j + 1]; } }\n"

func toolCall(id any, tool string, arguments object) string {
	return rpcMessage(id, "tools/call", object{"name": tool, "arguments": arguments})
}

func TestPipedRequestsAreAnsweredAfterInputEnds(t *testing.T) {
	t.Parallel()
	const calls = 300
	input := "\ufeff" + rpcMessage("hello", "initialize", initializeParams) + "\r\nnot JSON\n"
	for id := range calls {
		input += toolCall(id, "run_circuit", object{"circuit": bell})
	}
	s := newSandbox(t)
	result := s.pipe(strings.TrimSuffix(input, "\n"), "mcp")

	answers := map[any]object{}
	for line := range strings.Lines(result.stdout) {
		answer := parseObject(t, line)
		answers[answer["id"]] = answer
	}
	if result.status != 0 || result.stderr != "" || len(answers) != calls+2 {
		t.Fatalf("status %d, %d answers, stderr %q", result.status, len(answers), result.stderr)
	}
	answers["hello"].expect(t, object{"result.serverInfo.name": "qlab"})
	answers[nil].expect(t, object{"error.code": -32700})
	for id := range calls {
		answers[float64(id)].expect(t, object{"result.structuredContent.status": "success"})
	}
	s.cli().call("qca_backend_status", nil).expect(t, object{"record_count": calls})
}

func newestStatus(c client) string {
	return c.call("history_list", object{"limit": 1}).text("records.0.status")
}

func TestLongRunReportsProgressAndIsCancelled(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"local", "remote"} {
		t.Run(mode, func(t *testing.T) {
			s := newSandbox(t)
			if mode == "remote" {
				s = newSandbox(t).with("QCA_BASE_URL=" + s.serve().url)
			}
			server := s.mcp()
			server.write("long", "tools/call", object{"name": "run_circuit", "arguments": object{"circuit": endless}, "_meta": object{"progressToken": "p"}})
			first, second := server.read(), server.read()
			second.expect(t, object{"method": "notifications/progress", "params.progressToken": "p", "params.total": 100})
			if second.number("params.progress") <= first.number("params.progress") {
				t.Errorf("progress did not rise: %v, %v", first, second)
			}
			c := server.tools()
			eventually(t, "the record is running", func() bool { return newestStatus(c) == "running" })

			server.write(nil, "notifications/cancelled", object{"requestId": "long"})
			eventually(t, "the record is cancelled", func() bool { return newestStatus(c) == "cancelled" })
		})
	}
}

func TestToolGroupsCanBeChosen(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	offered := names(s.mcp("--tools", "circuits,history").request("tools/list", nil).list("result.tools"))
	if len(offered) != 15 || !slices.Contains(offered, "history_list") || slices.Contains(offered, "qca_backend_status") {
		t.Errorf("tools: %v", offered)
	}
	if result := s.run("mcp", "--tools", "circuit"); result.status != exitUsage || !strings.Contains(result.stderr, "qca, circuits") {
		t.Errorf("%+v", result)
	}
}

func TestRecordsAreResources(t *testing.T) {
	t.Parallel()
	server := newSandbox(t).mcp()
	const records = 60
	oldest := server.tools().call("run_circuit", object{"circuit": bell}).text("experiment_id")
	for range records - 1 {
		server.tools().call("validate_circuit", object{"circuit": bell})
	}
	first := server.request("resources/list", nil)
	last := server.request("resources/list", object{"cursor": first.at("result.nextCursor")})
	uri := "qlab://records/" + oldest
	last.expect(t, object{"result.resources.9.uri": uri, "result.resources.10": nil, "result.nextCursor": nil})

	record := server.request("resources/read", object{"uri": uri})
	parseObject(t, record.text("result.contents.0.text")).expect(t, object{"experiment_id": oldest, "source": bell})
	server.request("resources/read", object{"uri": "qlab://records/nothing"}).expect(t, object{"error.code": -32002})
}
