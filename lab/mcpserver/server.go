// Package mcpserver serves the lab's table of tools over the Model Context
// Protocol, on standard streams or Streamable HTTP.
package mcpserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/qlab/qlab/lab"
)

const instructions = "qlab is a quantum experiment lab. It validates and runs OpenQASM 2 and 3 circuits, rehearses qubit " +
	"calibration on a simulated device, and teaches quantum computing. No hardware is driven. " +
	"Every validation, run and exercise check is kept as a record: its reply has an experiment_id, which qca_history_show opens. " +
	"When a reply has a url, offer it to the user: it shows the result on the dashboard. " +
	"In a counts key the first declared bit is rightmost. A refusal says how to mend the call."

// A Server answers MCP requests with a caller's tools.
type Server struct {
	caller lab.Caller
	mcp    *server.MCPServer
}

// New returns a server of the tools in the named groups, or of all tools if no
// group is named.
func New(caller lab.Caller, groups ...string) (*Server, error) {
	tools, err := toolsIn(groups)
	if err != nil {
		return nil, err
	}
	s := &Server{caller: caller}
	hooks := &server.Hooks{}
	hooks.AddAfterListResources(s.listRecords)
	s.mcp = server.NewMCPServer("qlab", lab.Version(),
		server.WithInstructions(instructions), server.WithHooks(hooks),
		server.WithToolCapabilities(false), server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false),
		server.WithLogging(), server.WithCompletions(), server.WithRecovery(), server.WithResourceRecovery())
	for _, tool := range tools {
		s.mcp.AddTool(describe(tool), s.callTool)
	}
	s.addPrompts(groups)
	s.mcp.AddResourceTemplate(recordTemplate(), s.readRecord)
	return s, nil
}

func toolsIn(groups []string) ([]lab.Tool, error) {
	tools := lab.Tools()
	var known []string
	for _, tool := range tools {
		known = append(known, tool.Group)
	}
	for _, group := range groups {
		if !slices.Contains(known, group) {
			return nil, fmt.Errorf("unknown tool group '%s': choose from %s", group, strings.Join(slices.Compact(known), ", "))
		}
	}
	return slices.DeleteFunc(tools, func(tool lab.Tool) bool { return len(groups) > 0 && !slices.Contains(groups, tool.Group) }), nil
}

// Handler serves Streamable HTTP. It checks neither Host nor Origin, which is
// the job of the server that mounts it. The function that comes with it ends
// its open streams.
func (s *Server) Handler() (handler http.Handler, endStreams func()) {
	h := server.NewStreamableHTTPServer(s.mcp,
		server.WithDisableLocalhostProtection(true), server.WithMaxRequestBodyBytes(maxMessageSize),
		server.WithSessionIdleTTL(time.Hour))
	return h, func() { _ = h.Shutdown(context.Background()) } // it can fail only for a listener of its own
}
