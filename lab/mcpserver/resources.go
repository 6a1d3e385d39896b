package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qlab/qlab/lab"
)

const (
	recordURI = "qlab://records/"
	jsonType  = "application/json"
)

func recordTemplate() mcp.ResourceTemplate {
	return mcp.NewResourceTemplate(recordURI+"{experiment_id}", "record", mcp.WithTemplateMIMEType(jsonType),
		mcp.WithTemplateDescription("A validation, run or exercise check, as qca_history_show gives it."))
}

func (s *Server) readRecord(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	var record json.RawMessage
	err := lab.Ask(ctx, s.caller, "qca_history_show", map[string]any{"experiment_id": strings.TrimPrefix(uri, recordURI)}, &record)
	if err == nil {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: jsonType, Text: string(record)}}, nil
	}
	if refusal := lab.AsError(err); refusal.HTTPStatus() == http.StatusNotFound {
		return nil, protocolError(mcp.RESOURCE_NOT_FOUND, refusal)
	}
	return nil, err
}

// listRecords fills a list of resources with a page of history. mcp-go can list
// only what was registered with it, and insists on cursors in base64.
func (s *Server) listRecords(ctx context.Context, _ any, request *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
	// Some clients follow every cursor when they connect, so the list ends
	// after the newest records. The template reaches the rest.
	const pageSize, pages = 50, 10
	decoded, _ := base64.StdEncoding.DecodeString(string(request.Params.Cursor)) // mcp-go has checked it
	cursor := strings.TrimLeft(string(decoded), ".")
	pagesRead := len(decoded) - len(cursor) + 1

	var page lab.HistoryPage
	if err := lab.Ask(ctx, s.caller, "history_list", map[string]any{"limit": pageSize, "cursor": cursor}, &page); err != nil {
		slog.Warn("listing records as resources", "error", err)
	}
	for _, r := range page.Records {
		result.Resources = append(result.Resources, mcp.Resource{
			URI: recordURI + r.ExperimentID, Name: r.ExperimentID, MIMEType: jsonType,
			Description: r.Kind + " " + r.Type + ", " + r.Status + ": " + r.Summary,
		})
	}
	if page.NextCursor != nil && pagesRead < pages {
		next := strings.Repeat(".", pagesRead) + *page.NextCursor // a dot for each page read
		result.NextCursor = mcp.Cursor(base64.StdEncoding.EncodeToString([]byte(next)))
	}
}
