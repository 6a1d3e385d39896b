// Package mcpserver serves the lab's table of tools over the Model Context
// Protocol, on standard streams or Streamable HTTP.
package mcpserver

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qlab/qlab/lab"
)

const instructions = "qlab is a quantum experiment lab. It runs, optimizes and compares OpenQASM 2 and 3 circuits, rehearses qubit " +
	"calibration on a simulated device, fits measured data, and teaches quantum computing. " +
	"Only run_experiment can drive hardware, and only once it is approved. " +
	"Every validation, run and exercise check is kept as a record: its reply has an experiment_id; qca_history_show opens it. " +
	"When a reply has a url, offer it to the user: it shows the result on the dashboard. " +
	"In a counts key the first declared bit is rightmost. A refusal says how to fix the call."

const attemptInstructions = "This is one scored attempt at a calibration challenge, on a simulated chip with the faults of a real one. " +
	"Call get_challenge for the goal. Every run spends device time from a budget, and the chip drifts meanwhile. " +
	"Store what you find with set_calibration, and end with finish_challenge."

// A Server answers MCP requests with a caller's tools.
type Server struct {
	caller lab.Caller
	mcp    *server.MCPServer
	*choice
}

// A choice is behind a pointer so that a Server stays comparable.
type choice struct {
	// withheld names the tools that were not chosen.
	withheld []string
}

// New returns a server of the named groups and single tools, or of all tools if
// none is named. A name that starts with a minus is withheld. Any group brings
// the tools that read records and their arrays.
func New(caller lab.Caller, groups ...string) (*Server, error) {
	table, intro := lab.Tools(), instructions
	if attempt, ok := caller.(*lab.Attempt); ok {
		table, intro = attempt.Tools(), attemptInstructions
	}
	tools, err := chooseTools(table, groups)
	if err != nil {
		return nil, err
	}
	s := &Server{caller: caller, choice: &choice{}}
	for _, tool := range lab.Tools() {
		if !slices.ContainsFunc(tools, func(chosen lab.Tool) bool { return chosen.Name == tool.Name }) {
			s.withheld = append(s.withheld, tool.Name)
		}
	}
	hooks := &server.Hooks{}
	refuseBadCursors(hooks)
	hooks.AddAfterListTools(s.adaptTools)
	hooks.AddAfterListPrompts(s.dropUnusablePrompts)
	s.mcp = server.NewMCPServer("qlab", lab.Version(),
		server.WithInstructions(withoutAdvice(intro, s.withheld)), server.WithHooks(hooks),
		server.WithToolCapabilities(false), server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false),
		server.WithLogging(), server.WithCompletions(), server.WithRecovery(), server.WithResourceRecovery())
	for _, tool := range tools {
		s.mcp.AddTool(describe(tool), s.callTool)
	}
	s.addPrompts()
	if !slices.Contains(s.withheld, "qca_history_show") {
		hooks.AddAfterListResources(s.listRecords)
		s.mcp.AddResourceTemplate(recordTemplate(), s.readRecord)
	}
	return s, nil
}

// Handler serves Streamable HTTP. It checks neither Host nor Origin, which is
// the job of the server that mounts it. The function that comes with it ends
// its open streams.
func (s *Server) Handler() (handler http.Handler, endStreams func()) {
	h := server.NewStreamableHTTPServer(s.mcp,
		server.WithDisableLocalhostProtection(true), server.WithMaxRequestBodyBytes(maxMessageSize),
		server.WithSessionIdleTTL(time.Hour))
	return withBatches(withDetachedArguments(h)), func() { _ = h.Shutdown(context.Background()) } // it can fail only for a listener of its own
}
