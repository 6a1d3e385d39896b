package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
)

const bell = `OPENQASM 3.0; include \"stdgates.inc\"; qubit[2] q; h q[0]; cx q[0], q[1];`

// A testClient talks to a server over a pair of pipes.
type testClient struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
}

func openLab(t *testing.T) *lab.Lab {
	l, err := lab.Open(t.Context(), lab.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func initialize(name, version string) string {
	return request("initialize", fmt.Sprintf(`{"protocolVersion": %q, "capabilities": {}, "clientInfo": {"name": %q, "version": "1"}}`, version, name))
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %q, "method": %[1]q, "params": %s}`, method, params)
}

func toolCall(name, arguments string) string {
	return request("tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, name, arguments))
}

func connect(t *testing.T, caller lab.Caller, hello string, tools ...string) *testClient {
	s, err := New(caller, tools...)
	if err != nil {
		t.Fatal(err)
	}
	inReader, inWriter := io.Pipe()
	outReader, outWriter := io.Pipe()
	go func() { _ = s.ServeStdio(t.Context(), inReader, outWriter) }()
	t.Cleanup(func() { _, _ = inWriter.Close(), outReader.Close() })
	c := &testClient{t, inWriter, bufio.NewReader(outReader)}
	if hello != "" {
		c.ask(hello)
	}
	return c
}

func (c *testClient) write(line string) { _, _ = fmt.Fprintln(c.in, line) }

func (c *testClient) ask(line string) string {
	c.write(line)
	answer, err := c.out.ReadString('\n')
	if err != nil {
		c.t.Fatal(err)
	}
	return answer
}

// expect checks that text has each of the parts, but for those that start with "!".
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		part, absent := strings.CutPrefix(part, "!")
		if strings.Contains(text, part) == absent {
			t.Errorf("has %s is %t in %.600s", part, absent, text)
		}
	}
}

var hello = initialize("test", "2025-06-18")

func TestChoosingTools(t *testing.T) {
	for terms, want := range map[string][]string{
		"circuits,jobs":                  {"run_circuit", "run_sweep", "qca_history_show", "qca_list_arrays", "qca_get_array", "!qca_run_dry_run"},
		"list_backends,run_circuit":      {"list_backends", "run_circuit", "!validate_circuit", "!qca_history_show"},
		"-tune_up":                       {"run_circuit", "set_calibration", "!tune_up"},
		"-tutor,get_lesson":              {"get_lesson", "!get_progress", "!run_circuit"},
		"-qca_get_array,history":         {"history_list", "qca_history_show", "!qca_get_array"},
		"calibration, -set_calibration ": {"get_calibration", "!set_calibration"},
		"circuit":                        {"unknown tool or group 'circuit'", "qca, circuits", "did you mean"},
		"-tune_upp":                      {"unknown tool or group"},
		"tune_up,-tune_up":               {"leaves no tool"},
	} {
		tools, err := chooseTools(lab.Tools(), strings.Split(terms, ","))
		got := fmt.Sprint(err)
		for _, tool := range tools {
			got += " " + tool.Name
		}
		expect(t, got, want...)
	}
}

func TestNothingAdvisesAToolThatIsNotOffered(t *testing.T) {
	c := connect(t, openLab(t), hello, "circuits", "-qca_get_array")
	expect(t, c.ask(toolCall("qca_history_show", `{"experiment_id": "nothing"}`)), "not found", "!history_list")
	expect(t, c.ask(toolCall("run_circuit", `{"circuit": "`+bell+`", "limit": 1}`)), "most frequent of 2 outcomes", "!qca_get_array")
	expect(t, c.ask(toolCall("qca_get_array", `{}`)), `"code":-32602`)
	expect(t, c.ask(request("prompts/list", `{}`)), `"prompts":[]`)

	for text, want := range map[string]string{
		"Fits it. tune_up applies it. Then stop.": "Fits it. Then stop.",
		"Fits it; tune_up applies it. Then stop.": "Fits it. Then stop.",
		"Fits it. See tune_up's reply.":           "Fits it.",
		"no tag 'tune_up': add one":               "no tag 'tune_up': add one",
	} {
		if got := withoutAdvice(text, []string{"tune_up"}); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

type readOnlyCaller struct{ lab.Caller }

func (readOnlyCaller) Unsupported(context.Context) []string {
	return []string{"run_circuit", "qca_run_dry_run"}
}

func TestToolsThatTheCallerCannotRunAreNotListed(t *testing.T) {
	c := connect(t, readOnlyCaller{}, hello)
	expect(t, c.ask(request("tools/list", `{}`)), `"name":"qca_get_schema"`, `!"name":"run_circuit"`)
	expect(t, c.ask(request("prompts/list", `{}`)), `"name":"tutor"`, `!"name":"calibrate"`)
}

func TestImagesReachClientsThatPreferStructuredContent(t *testing.T) {
	l := openLab(t)
	plotted := toolCall("run_circuit", `{"circuit": "`+bell+`", "plot": true}`)
	codex := connect(t, l, initialize("codex-mcp-client", "2025-06-18"), "run_circuit")
	expect(t, codex.ask(request("tools/list", `{}`)), "!outputSchema")
	expect(t, codex.ask(plotted), `"type":"image"`, `\"counts\"`, "!structuredContent")
	expect(t, codex.ask(toolCall("run_circuit", `{"circuit": "`+bell+`"}`)), "structuredContent")

	other := connect(t, l, hello, "run_circuit")
	expect(t, other.ask(request("tools/list", `{}`)), "outputSchema")
	expect(t, other.ask(plotted), `"type":"image"`, "structuredContent")
}

// A blockedCaller's calls end only when they are cancelled.
type blockedCaller struct{ started chan string }

func (b blockedCaller) Call(ctx context.Context, request lab.Request) (lab.Reply, error) {
	b.started <- string(request.Arguments)
	<-ctx.Done()
	return lab.Reply{}, ctx.Err()
}

func TestPingsAndCancellationsAreReadWhileCallsWait(t *testing.T) {
	const calls = maxRunningCalls + 50
	caller := blockedCaller{make(chan string, calls)}
	c := connect(t, caller, hello)
	for id := range calls {
		c.write(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": "tune_up", "arguments": {"id":%[1]d}}}`, id))
	}
	var running struct{ ID int }
	for range maxRunningCalls {
		_ = json.Unmarshal([]byte(<-caller.started), &running)
	}
	expect(t, c.ask(request("ping", `{}`)), `"id":"ping"`)
	if len(caller.started) > 0 {
		t.Fatal("a call past the limit started")
	}
	c.write(fmt.Sprintf(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": %d}}`, running.ID))
	<-caller.started // a waiting call takes its place
}

const notification = `{"jsonrpc": "2.0", "method": "notifications/initialized"}`

var batch = "[" + request("ping", `{}`) + "," + notification + "," +
	request("tools/call", `{"name": "run_circuit", "arguments": {"circuit": "`+bell+`"}, "_meta": {"progressToken": 1}}`) + "]"

func expectBatchAnswers(t *testing.T, text string) {
	t.Helper()
	type answer struct{ ID string }
	var answers []answer
	if json.Unmarshal([]byte(text), &answers) != nil || !slices.Equal(answers, []answer{{"ping"}, {"tools/call"}}) {
		t.Errorf("got %.600s", text)
	}
	expect(t, text, `"counts"`)
}

func TestBatchesOnStdio(t *testing.T) {
	l := openLab(t)
	c := connect(t, l, initialize("test", lastBatchVersion))
	c.write("[" + notification + "]")
	expectBatchAnswers(t, c.ask(strings.Replace(batch, `"progressToken": 1`, "", 1)))
	expect(t, c.ask("[]"), `"code":-32600`)
	expect(t, c.ask("[{"), `"code":-32700`)
	expect(t, connect(t, l, hello).ask(batch), `"code":-32600`, "has no batches")
}

func TestBatchesOverHTTP(t *testing.T) {
	s, err := New(openLab(t))
	if err != nil {
		t.Fatal(err)
	}
	handler, endStreams := s.Handler()
	defer endStreams()
	post := func(body, session, version string, status int) *httptest.ResponseRecorder {
		t.Helper()
		r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": {session}, "Mcp-Protocol-Version": {version}}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		if w.Code != status {
			t.Errorf("status %d for %s: %s", w.Code, body, w.Body)
		}
		return w
	}
	session := post(initialize("test", lastBatchVersion), "", "", http.StatusOK).Header().Get("Mcp-Session-Id")
	expectBatchAnswers(t, post(" \n"+batch, session, "", http.StatusOK).Body.String())
	post("["+notification+"]", session, "", http.StatusAccepted)
	post(batch, "unknown", "", http.StatusNotFound)
	post(batch, session, "2025-06-18", http.StatusBadRequest)
}

func TestProtocolErrorCodes(t *testing.T) {
	l := openLab(t)
	c := connect(t, l, hello)
	for _, list := range []string{"resources/list", "resources/templates/list", "tools/list", "prompts/list"} {
		for _, cursor := range []string{"!", "Ym9ndXM=", string(recordCursor{1, "x"}.encode())} {
			expect(t, c.ask(request(list, `{"cursor": "`+cursor+`"}`)), `"code":-32602`)
		}
	}
	expect(t, c.ask(request("resources/read", `{"uri": "qlab://records/nothing"}`)), `"code":-32002`)
	const modern = `"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}`
	expect(t, connect(t, l, "").ask(request("resources/read", `{"uri": "qlab://records/nothing", `+modern+`}`)), `"code":-32602`, "not found")
}

func TestLargeArgumentsReachTheToolOnBothTransports(t *testing.T) {
	l := openLab(t)
	call := toolCall("run_circuit", `{"shots": 7, "circuit": "`+bell+strings.Repeat(" ", minDetached)+`"}`)
	if _, rest := detachArguments(t.Context(), []byte(call)); len(rest) > 200 {
		t.Errorf("mcp-go would get %d bytes", len(rest))
	}
	expect(t, connect(t, l, hello).ask(call), `"shots":7`)

	s, err := New(l)
	if err != nil {
		t.Fatal(err)
	}
	handler, endStreams := s.Handler()
	defer endStreams()
	post := func(body, session string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
		r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": {session}}
		handler.ServeHTTP(w, r)
		return w
	}
	session := post(hello, "").Header().Get("Mcp-Session-Id")
	expect(t, post(call, session).Body.String(), `"shots":7`)
	if status := post(call+strings.Repeat(" ", maxMessageSize), session).Code; status != http.StatusRequestEntityTooLarge {
		t.Errorf("a body past the limit gives %d", status)
	}
}
