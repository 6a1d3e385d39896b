package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// An object is decoded JSON.
type object map[string]any

// at follows a path of keys and indices, such as "records.0.status". It gives
// nil for what is not there.
func (o object) at(path string) any {
	var value any = map[string]any(o)
	for step := range strings.SplitSeq(path, ".") {
		i, err := strconv.Atoi(step)
		if list, ok := value.([]any); ok && err == nil && i < len(list) {
			value = list[i]
		} else {
			fields, _ := value.(map[string]any)
			value = fields[step]
		}
	}
	return value
}

func (o object) text(path string) string {
	text, _ := o.at(path).(string)
	return text
}

func (o object) number(path string) float64 {
	number, _ := o.at(path).(float64)
	return number
}

func (o object) list(path string) []any {
	list, _ := o.at(path).([]any)
	return list
}

// expect checks the value at each path of want.
func (o object) expect(t testing.TB, want object) {
	t.Helper()
	for path, value := range parseObject(t, toJSON(want)) {
		if got := o.at(path); !reflect.DeepEqual(got, value) {
			t.Errorf("%s is %.300s, want %s, in %.600s", path, toJSON(got), toJSON(value), toJSON(o))
		}
	}
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func parseObject(t testing.TB, text string) (o object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		t.Fatalf("not a JSON object: %v: %.300s", err, text)
	}
	return o
}

// A client calls tools by one of the ways in.
type client struct {
	t testing.TB
	// send returns a reply or a refusal.
	send func(tool string, arguments object) (answer object, refused bool)
}

// call expects a reply.
func (c client) call(tool string, arguments object) object {
	c.t.Helper()
	answer, refused := c.send(tool, arguments)
	if refused {
		c.t.Fatalf("%s was refused: %s", tool, toJSON(answer))
	}
	return answer
}

// refusal expects a refusal with the code, and the words in its message.
func (c client) refusal(tool string, arguments object, code string, words ...string) object {
	c.t.Helper()
	answer, refused := c.send(tool, arguments)
	if !refused || answer.text("code") != code {
		c.t.Errorf("%s %.200s: want the refusal %s, got %.400s", tool, toJSON(arguments), code, toJSON(answer))
	}
	for _, word := range words {
		if !strings.Contains(answer.text("error"), word) {
			c.t.Errorf("%s: the message lacks %q: %s", tool, word, answer.text("error"))
		}
	}
	return answer
}

// cli calls tools through qlab call.
func (s *sandbox) cli(flags ...string) client {
	return client{s.t, func(tool string, arguments object) (object, bool) {
		result := s.pipe(toJSON(arguments), append([]string{"call", tool, "-"}, flags...)...)
		if result.stdout == "" {
			s.t.Fatalf("qlab call %s: status %d: %s", tool, result.status, result.stderr)
		}
		return parseObject(s.t, result.stdout), result.status == exitFailure
	}}
}

// api calls tools through the HTTP API.
func (s *sandbox) api(url string) client {
	return client{s.t, func(tool string, arguments object) (object, bool) {
		response, body := fetch(s.t, http.MethodPost, url+"/api/v1/"+tool, toJSON(arguments))
		return parseObject(s.t, body), response.status != http.StatusOK
	}}
}

type response struct {
	status int
	header http.Header
}

// fetch takes headers as names and values in turn.
func fetch(t testing.TB, method, url, body string, headers ...string) (response, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response{answer.StatusCode, answer.Header}, string(text)
}

// An rpc sends an MCP request and returns the whole response.
type rpc func(method string, params object) object

var initializeParams = object{
	"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "test-agent", "version": "1.2"},
}

func rpcMessage(id any, method string, params object) string {
	message := object{"jsonrpc": "2.0", "method": method, "params": params}
	if id != nil {
		message["id"] = id
	}
	return toJSON(message) + "\n"
}

// tools calls tools over MCP, and checks the form of every result.
func (request rpc) tools(t testing.TB) client {
	return client{t, func(tool string, arguments object) (object, bool) {
		response := request("tools/call", object{"name": tool, "arguments": arguments})
		if refusal, ok := response.at("error.data").(map[string]any); ok {
			return refusal, true
		} else if response["code"] != nil {
			return response, true // from the HTTP server, before MCP saw it
		} else if response["error"] != nil {
			t.Fatalf("%s: %s", tool, toJSON(response))
		}
		answer, refused := parseObject(t, response.text("result.content.0.text")), response.at("result.isError") == true
		if structured := response.at("result.structuredContent"); refused != (structured == nil) || !refused && toJSON(structured) != toJSON(answer) {
			t.Errorf("%s: structuredContent must equal a reply's text, and be absent from a refusal: %.400s", tool, toJSON(response))
		}
		return answer, refused
	}}
}

// A stdioServer is a running qlab mcp, already initialized.
type stdioServer struct {
	*process
	t      testing.TB
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

func (s *sandbox) mcp(args ...string) *stdioServer {
	s.t.Helper()
	cmd := s.command(append([]string{"mcp"}, args...)...)
	in, err := cmd.StdinPipe()
	if err != nil {
		s.t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		s.t.Fatal(err)
	}
	server := &stdioServer{process: s.start(cmd), t: s.t, in: in, out: bufio.NewReader(out)}
	server.request("initialize", initializeParams)
	server.write(nil, "notifications/initialized", nil)
	return server
}

func (m *stdioServer) write(id any, method string, params object) {
	m.t.Helper()
	if _, err := io.WriteString(m.in, rpcMessage(id, method, params)); err != nil {
		m.t.Fatal(err)
	}
}

func (m *stdioServer) read() object {
	m.t.Helper()
	line, err := m.out.ReadString('\n')
	if err != nil {
		m.t.Fatalf("reading from qlab mcp: %v", err)
	}
	return parseObject(m.t, line)
}

func (m *stdioServer) request(method string, params object) object {
	m.t.Helper()
	m.lastID++
	m.write(m.lastID, method, params)
	for {
		if message := m.read(); message["id"] == float64(m.lastID) {
			return message
		}
	}
}

func (m *stdioServer) tools() client { return rpc(m.request).tools(m.t) }

// mcpOverHTTP opens a session of Streamable HTTP.
func (s *sandbox) mcpOverHTTP(url string) rpc {
	session, id := "", 0
	request := func(method string, params object) object {
		id++
		response, body := fetch(s.t, http.MethodPost, url+"/mcp", rpcMessage(id, method, params),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Session-Id", session)
		if session == "" {
			session = response.header.Get("Mcp-Session-Id")
		}
		if at := strings.LastIndex(body, "\ndata: "); at >= 0 {
			body = body[at+len("\ndata: "):]
		}
		return parseObject(s.t, body)
	}
	if response := request("initialize", initializeParams); response["result"] == nil {
		s.t.Fatalf("initialize: %s", toJSON(response))
	}
	return request
}

// smallMemory lets a test meet the limit on memory on any machine.
const smallMemory = "--max-memory=512MiB"

// transports start each way in on a sandbox. The function that they return ends it.
var transports = map[string]func(*sandbox) (client, func()){
	"stdio": func(s *sandbox) (client, func()) {
		server := s.mcp(smallMemory)
		return server.tools(), func() { server.in.Close(); server.wait() }
	},
	"mcp_http": func(s *sandbox) (client, func()) {
		server := s.serve(smallMemory)
		return s.mcpOverHTTP(server.url).tools(s.t), func() { server.stop() }
	},
	"api": func(s *sandbox) (client, func()) {
		server := s.serve(smallMemory)
		return s.api(server.url), func() { server.stop() }
	},
	"call": func(s *sandbox) (client, func()) { return s.cli(smallMemory), func() {} },
	"remote": func(s *sandbox) (client, func()) {
		server := s.serve(smallMemory, "--token", "secret")
		front := newSandbox(s.t).with("QCA_BASE_URL="+server.url, "QLAB_TOKEN=secret").mcp()
		return front.tools(), func() { front.stop(); server.stop() }
	},
}
