package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qlab/qlab/lab"
)

const (
	recordURI = "qlab://records/"
	jsonType  = "application/json"
	// Some clients follow every cursor when they connect, so the list of
	// resources ends after the newest records. The template reaches the rest.
	pageSize, maxPages = 50, 10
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
	refusal := lab.AsError(err)
	switch {
	case refusal.HTTPStatus() != http.StatusNotFound:
		return nil, err
	case mcp.IsModernProtocol(server.RequestProtocolVersion(ctx)):
		return nil, protocolError(mcp.INVALID_PARAMS, refusalWithoutAdvice(*refusal, s.withheld))
	}
	return nil, protocolError(mcp.RESOURCE_NOT_FOUND, refusalWithoutAdvice(*refusal, s.withheld))
}

// listRecords fills a list of resources with a page of history, because mcp-go
// can list only what was registered with it.
func (s *Server) listRecords(ctx context.Context, _ any, request *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
	cursor, _ := parseRecordCursor(request.Params.Cursor) // a bad one has been refused
	var page lab.HistoryPage
	if err := lab.Ask(ctx, s.caller, "history_list", map[string]any{"limit": pageSize, "cursor": cursor.history}, &page); err != nil {
		slog.Warn("listing records as resources", "error", err)
	}
	for _, r := range page.Records {
		result.Resources = append(result.Resources, mcp.Resource{
			URI: recordURI + r.ExperimentID, Name: r.ExperimentID, MIMEType: jsonType,
			Description: r.Kind + " " + r.Type + ", " + r.Status + ": " + r.Summary,
		})
	}
	if page.NextCursor != nil && cursor.pagesRead+1 < maxPages {
		result.NextCursor = recordCursor{cursor.pagesRead + 1, *page.NextCursor}.encode()
	}
}

// A recordCursor is a place in the list of resources.
type recordCursor struct {
	pagesRead int
	history   string // history_list's own cursor
}

// encode writes a dot for each page read, in the base64 that mcp-go requires.
func (c recordCursor) encode() mcp.Cursor {
	return mcp.Cursor(base64.StdEncoding.EncodeToString([]byte(strings.Repeat(".", c.pagesRead) + c.history)))
}

func parseRecordCursor(encoded mcp.Cursor) (recordCursor, bool) {
	text, decodeErr := base64.StdEncoding.DecodeString(string(encoded))
	history := strings.TrimLeft(string(text), ".")
	cursor := recordCursor{len(text) - len(history), history}
	position, parseErr := strconv.ParseInt(history, 10, 64)
	return cursor, decodeErr == nil && parseErr == nil && position > 0 && 0 < cursor.pagesRead && cursor.pagesRead < maxPages
}
