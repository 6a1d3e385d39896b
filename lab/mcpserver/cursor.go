package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// refuseBadCursors makes a list answer -32602 to a cursor that this server did
// not give. Only the list of resources has more than one page.
func refuseBadCursors(hooks *server.Hooks) {
	// A hook cannot fail a request, but mcp-go refuses a cursor that is not base64.
	invalidate := func(cursor *mcp.Cursor) {
		if *cursor != "" {
			*cursor = "?"
		}
	}
	hooks.AddBeforeListTools(func(_ context.Context, _ any, r *mcp.ListToolsRequest) { invalidate(&r.Params.Cursor) })
	hooks.AddBeforeListPrompts(func(_ context.Context, _ any, r *mcp.ListPromptsRequest) { invalidate(&r.Params.Cursor) })
	hooks.AddBeforeListResourceTemplates(func(_ context.Context, _ any, r *mcp.ListResourceTemplatesRequest) { invalidate(&r.Params.Cursor) })
	hooks.AddBeforeListResources(func(_ context.Context, _ any, r *mcp.ListResourcesRequest) {
		if _, ok := parseRecordCursor(r.Params.Cursor); !ok {
			invalidate(&r.Params.Cursor)
		}
	})
}
