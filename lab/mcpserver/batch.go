package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// lastBatchVersion is the last version of the protocol that has batches.
	lastBatchVersion = "2025-03-26"
	maxBatchSize     = 1000
)

// splitBatch returns the messages of a JSON-RPC batch, or the error to answer it with.
func splitBatch(text []byte, protocolVersion string) ([]message, mcp.JSONRPCMessage) {
	refuse := func(code int, reason string) ([]message, mcp.JSONRPCMessage) {
		return nil, mcp.NewJSONRPCError(mcp.RequestId{}, code, reason, nil)
	}
	var parts []json.RawMessage
	switch {
	case json.Unmarshal(text, &parts) != nil:
		return refuse(mcp.PARSE_ERROR, "the batch is not valid JSON")
	case protocolVersion > lastBatchVersion:
		return refuse(mcp.INVALID_REQUEST, "protocol version "+protocolVersion+" has no batches: send each message by itself")
	case len(parts) == 0 || len(parts) > maxBatchSize:
		return refuse(mcp.INVALID_REQUEST, fmt.Sprintf("a batch holds from 1 to %d messages", maxBatchSize))
	}
	messages := make([]message, len(parts))
	for i, part := range parts {
		_ = json.Unmarshal(part, &messages[i]) // mcp-go answers a part that is no message
		messages[i].text = part
		if messages[i].Method == mcp.MethodInitialize {
			return refuse(mcp.INVALID_REQUEST, "initialize cannot be part of a batch")
		}
	}
	return messages, nil
}

func isBatch(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) }

// withBatches hands each message of a posted batch to next as a request of its own.
func withBatches(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		var start bytes.Buffer
		first, _ := json.NewDecoder(io.TeeReader(io.LimitReader(r.Body, maxMessageSize), &start)).Token()
		r.Body = io.NopCloser(io.MultiReader(&start, r.Body))
		if first != json.Delim('[') {
			next.ServeHTTP(w, r)
			return
		}
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageSize))
		if err != nil {
			writeJSON(w, http.StatusRequestEntityTooLarge, tooLarge(message{}))
			return
		}
		messages, refusal := splitBatch(text, r.Header.Get(mcp.HeaderProtocolVersion))
		if refusal != nil {
			writeJSON(w, http.StatusBadRequest, refusal)
			return
		}
		serveBatch(next, w, r, messages)
	})
}

func serveBatch(next http.Handler, w http.ResponseWriter, r *http.Request, messages []message) {
	responses := make([]bufferedResponse, len(messages))
	var handlers sync.WaitGroup
	for i, m := range messages {
		single := r.Clone(r.Context())
		single.Body, single.ContentLength = io.NopCloser(bytes.NewReader(m.text)), int64(len(m.text))
		responses[i].header = http.Header{}
		handlers.Go(func() { next.ServeHTTP(&responses[i], single) })
	}
	handlers.Wait()

	var answers []json.RawMessage
	for _, response := range responses {
		if json.Valid(response.body) {
			answers = append(answers, response.body)
		} else if response.status >= http.StatusBadRequest { // the request itself is at fault, as with an unknown session
			http.Error(w, string(bytes.TrimSpace(response.body)), response.status)
			return
		}
	}
	if len(answers) == 0 {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	writeJSON(w, http.StatusOK, answers)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only when the client has gone
}

// A bufferedResponse cannot be flushed, so mcp-go answers with JSON and not with a stream.
type bufferedResponse struct {
	header http.Header
	status int
	body   []byte
}

func (b *bufferedResponse) Header() http.Header    { return b.header }
func (b *bufferedResponse) WriteHeader(status int) { b.status = status }

func (b *bufferedResponse) Write(p []byte) (int, error) {
	b.body = append(b.body, p...)
	return len(p), nil
}
