package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qlab/qlab/lab"
)

func describe(tool lab.Tool) mcp.Tool {
	return mcp.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description,
		RawInputSchema: tool.InputSchema(), RawOutputSchema: tool.OutputSchema(),
		Annotations: mcp.ToolAnnotation{
			Title: tool.Title, ReadOnlyHint: &tool.ReadOnly, DestructiveHint: &tool.Destructive,
			IdempotentHint: &tool.Idempotent, OpenWorldHint: new(tool.Group == "instrument"),
		},
	}
}

// adaptTools fits the list of tools to the caller and to the client.
func (s *Server) adaptTools(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	missing := s.missingTools(ctx)
	offered := make([]mcp.Tool, 0, len(result.Tools))
	for _, tool := range result.Tools {
		if slices.Contains(missing, tool.Name) {
			continue
		}
		tool.Description = cmp.Or(withoutAdvice(tool.Description, missing), tool.Description)
		// A tool with an output schema must always send structured content.
		if dropsImages(ctx) && bytes.Contains(tool.RawInputSchema, []byte(`"plot":`)) {
			tool.RawOutputSchema = nil
		}
		offered = append(offered, tool)
	}
	result.Tools = offered
}

// dropsImages reports whether the client shows its model only the structured
// content of a result that has some.
func dropsImages(ctx context.Context) bool {
	return slices.Contains([]string{"codex-mcp-client", "opencode"}, clientInfo(ctx).Name)
}

func (s *Server) callTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	reply, err := s.caller.Call(ctx, lab.Request{
		Tool: request.Params.Name, Arguments: argumentsOf(ctx, request),
		Client: clientName(ctx), Progress: s.progress(ctx, request.Params.Meta),
	})
	if err != nil {
		refusal := refusalWithoutAdvice(*lab.AsError(err), s.withheld)
		if refusal.Code == "UNKNOWN_EXERCISE" {
			return nil, protocolError(mcp.INVALID_PARAMS, refusal)
		}
		return refusalResult(refusal), nil
	}
	text := replyWithoutAdvice(reply.JSON, s.withheld)
	result := mcp.NewToolResultText(string(text))
	if reply.PNG != nil {
		result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(reply.PNG), "image/png"))
	}
	if reply.PNG == nil || !dropsImages(ctx) {
		result.RawStructuredContent = text
	}
	return result, nil
}

// refusalResult is text only: clients check structured content against the
// output schema even on an error.
func refusalResult(refusal *lab.Error) *mcp.CallToolResult {
	return mcp.NewToolResultError(string(refusal.JSON()))
}

func clientInfo(ctx context.Context) mcp.Implementation {
	info := server.RequestProtocolInfoFromContext(ctx)
	if info != nil && info.ClientInfo != nil {
		return *info.ClientInfo
	}
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	if !ok {
		return mcp.Implementation{}
	}
	return session.GetClientInfo()
}

func clientName(ctx context.Context) string {
	client := clientInfo(ctx)
	if client.Name == "" {
		return "mcp"
	}
	return strings.TrimSuffix(client.Name+"/"+client.Version, "/")
}

// progress returns nil unless the client asked for progress notifications.
func (s *Server) progress(ctx context.Context, meta *mcp.Meta) func(float64) {
	if meta == nil || meta.ProgressToken == nil {
		return nil
	}
	last := 0.0
	return func(done float64) {
		// The protocol wants each value above the last, and a run that waits its
		// turn must still notify, or the client gives up on it.
		last = max(100*done, last+1e-6)
		_ = s.mcp.SendNotificationToClient(ctx, "notifications/progress", // the next one replaces any that is dropped
			map[string]any{"progressToken": meta.ProgressToken, "progress": last, "total": max(100, last)})
	}
}

// An rpcError is a refusal sent as a JSON-RPC error.
type rpcError struct {
	code    int
	refusal *lab.Error
}

func protocolError(code int, refusal *lab.Error) error {
	return server.NewHandlerError(rpcError{code, refusal})
}

func (e rpcError) Error() string { return e.refusal.Message }

func (e rpcError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.NewJSONRPCErrorDetails(e.code, e.refusal.Message, e.refusal)}
}
