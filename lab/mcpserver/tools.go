package mcpserver

import (
	"context"
	"encoding/base64"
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
			IdempotentHint: &tool.Idempotent, OpenWorldHint: new(false),
		},
	}
}

func (s *Server) callTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	reply, err := s.caller.Call(ctx, lab.Request{
		Tool: request.Params.Name, Arguments: request.Params.RawArguments,
		Client: clientName(ctx), Progress: s.progress(ctx, request.Params.Meta),
	})
	if err != nil {
		refusal := lab.AsError(err)
		if refusal.Code == "UNKNOWN_EXERCISE" {
			return nil, protocolError(mcp.INVALID_PARAMS, refusal)
		}
		return refusalResult(refusal), nil
	}
	result := mcp.NewToolResultText(string(reply.JSON))
	result.RawStructuredContent = reply.JSON
	if reply.PNG != nil {
		result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(reply.PNG), "image/png"))
	}
	return result, nil
}

// refusalResult is text only: clients check structured content against the
// output schema even on an error.
func refusalResult(refusal *lab.Error) *mcp.CallToolResult {
	return mcp.NewToolResultError(string(refusal.JSON()))
}

func clientName(ctx context.Context) string {
	var client mcp.Implementation
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		client = *info.ClientInfo
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		client = session.GetClientInfo()
	}
	if client.Name == "" {
		return "mcp"
	}
	return strings.TrimSuffix(client.Name+"/"+client.Version, "/")
}

// progress returns nil unless the client asked to hear of progress.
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
