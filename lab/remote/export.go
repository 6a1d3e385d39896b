package remote

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/qlab/qlab/lab"
)

// A table's first byte comes only when the server has read every record.
const exportTimeout = 30 * time.Minute

// Export streams a file from a qlab's export routes.
func (c *Client) Export(ctx context.Context, w io.Writer, request lab.ExportRequest) error {
	if service, err := c.identify(ctx); err != nil {
		return err
	} else if service != "qlab" {
		return &lab.Error{Code: "UNSUPPORTED", Message: c.errorf("is not a qlab, and has no route to export").Message}
	}
	path := "/api/v1/export"
	if request.ID != "" {
		path += "/" + segment(request.ID)
	}
	slow := &Client{base: c.base, token: c.token, http: c.http, idleTimeout: exportTimeout}
	answer, err := slow.send(ctx, http.MethodGet, path, exportQuery(request), lab.Request{})
	if err != nil {
		return err
	}
	defer answer.Close()
	if answer.status != http.StatusOK {
		_, err = answer.object()
		return err
	}
	_, err = io.Copy(w, answer)
	return err
}

func exportQuery(request lab.ExportRequest) url.Values {
	var fields map[string]string
	text, _ := json.Marshal(request) // it holds only strings
	_ = json.Unmarshal(text, &fields)
	query := url.Values{"id": request.IDs}
	for key, value := range fields {
		if value != "" {
			query.Set(key, value)
		}
	}
	return query
}
