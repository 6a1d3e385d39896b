package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab"
)

const eventStream = "text/event-stream"

// callLab calls a tool on another qlab.
func (c *Client) callLab(ctx context.Context, request lab.Request) (lab.Reply, error) {
	if len(request.Arguments) == 0 {
		request.Arguments = []byte("{}")
	}
	text, err := c.post(ctx, request)
	fault, ok := errors.AsType[*lab.Error](err)
	if ok && fault.Code == codeRemote && !readOnly(request.Tool) {
		fault.Message += "; the call was not sent again, and history_list shows whether it ran"
	}
	if err != nil {
		return lab.Reply{}, err
	}
	return splitPlot(text), nil
}

func readOnly(tool string) bool {
	return slices.ContainsFunc(lab.Tools(), func(t lab.Tool) bool { return t.Name == tool && t.ReadOnly })
}

func (c *Client) post(ctx context.Context, request lab.Request) ([]byte, error) {
	answer, err := c.send(ctx, http.MethodPost, "/api/v1/"+segment(request.Tool), nil, request)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	if strings.HasPrefix(answer.contentType, eventStream) {
		return answer.follow(request.Progress)
	}
	return answer.object()
}

// follow reads the events of a slow call, up to its reply or its refusal.
func (a *answer) follow(progress func(float64)) ([]byte, error) {
	lines := bufio.NewScanner(a)
	lines.Buffer(nil, maxResponseSize)
	for event := ""; lines.Scan(); {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(": "))
		var refusal lab.Error
		switch {
		case string(field) == "event":
			event = string(value)
		case string(field) != "data":
		case event == "reply" && json.Valid(value):
			return value, nil
		case event == "refusal" && json.Unmarshal(value, &refusal) == nil:
			return nil, &refusal
		case event == "progress" && progress != nil:
			done, err := strconv.ParseFloat(string(value), 64)
			if err == nil {
				progress(done)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return nil, a.client.errorf("broke off its answer")
}

// splitPlot takes back the picture that the HTTP API adds as a reply's last field.
func splitPlot(text []byte) lab.Reply {
	const field = `,"plot_png":"`
	at := bytes.LastIndex(text, []byte(field))
	if at >= 0 {
		encoded := bytes.TrimSuffix(text[at+len(field):], []byte(`"}`))
		png, err := base64.StdEncoding.AppendDecode(nil, encoded)
		if err == nil {
			return lab.Reply{JSON: append(text[:at:at], '}'), PNG: png}
		}
	}
	return lab.Reply{JSON: text}
}
