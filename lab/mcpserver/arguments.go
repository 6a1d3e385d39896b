package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
)

// minDetached is the size from which a call's arguments go past mcp-go. It would
// decode them into maps that nobody reads, before the lab can check their memory.
const minDetached = 4 << 10

type argumentsKey struct{}

// detachArguments moves a large tool call's arguments from its text to the context.
func detachArguments(ctx context.Context, text []byte) (context.Context, []byte) {
	var request struct {
		Version json.RawMessage            `json:"jsonrpc,omitempty"`
		ID      json.RawMessage            `json:"id,omitempty"`
		Method  mcp.MCPMethod              `json:"method"`
		Params  map[string]json.RawMessage `json:"params"`
	}
	if len(text) < minDetached || json.Unmarshal(text, &request) != nil ||
		request.Method != mcp.MethodToolsCall || request.Params["arguments"] == nil {
		return ctx, text
	}
	ctx = context.WithValue(ctx, argumentsKey{}, request.Params["arguments"])
	delete(request.Params, "arguments")
	text, _ = json.Marshal(request) // it came from JSON
	return ctx, text
}

func argumentsOf(ctx context.Context, request mcp.CallToolRequest) json.RawMessage {
	if detached, ok := ctx.Value(argumentsKey{}).(json.RawMessage); ok {
		return detached
	}
	return request.Params.RawArguments
}

// withDetachedArguments leaves a body that is too large or cut short for next to refuse.
func withDetachedArguments(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			text, err := io.ReadAll(io.LimitReader(r.Body, maxMessageSize+1))
			if err == nil && len(text) <= maxMessageSize {
				var ctx context.Context
				ctx, text = detachArguments(r.Context(), text)
				r = r.WithContext(ctx)
			}
			r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(text), r.Body))
		}
		next.ServeHTTP(w, r)
	})
}
