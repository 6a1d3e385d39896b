package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/qlab/qlab/lab"
)

// maxResponseSize keeps a server that never stops from filling the memory.
const maxResponseSize = 256 << 20

var errIdle = errors.New("the server is idle")

// read decodes the JSON of a route. The Quantum Calibration Agent says "not
// found" with status 200.
func (c *Client) read(ctx context.Context, path string, query url.Values, into any) error {
	answer, err := c.send(ctx, http.MethodGet, path, query, lab.Request{})
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := answer.object()
	if err != nil {
		return err
	}
	var failure struct{ Error, ID any }
	if json.Unmarshal(text, &failure) == nil && failure.ID == nil {
		message, ok := failure.Error.(string)
		if ok && message != "" {
			return &lab.Error{Code: codeNotFound, Message: message}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return c.errorf("answered %s with JSON of an unexpected form: %v", path, err)
	}
	return nil
}

// An answer is a response's body, which times out when the server is idle.
type answer struct {
	client      *Client
	path        string
	status      int
	contentType string
	body        io.ReadCloser

	ctx    context.Context
	cancel context.CancelCauseFunc
	idle   *time.Timer
}

// send takes a path that is escaped already.
func (c *Client) send(ctx context.Context, method, path string, query url.Values, call lab.Request) (*answer, error) {
	a := &answer{client: c, path: path, body: http.NoBody}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.idle = time.AfterFunc(c.idleTimeout, func() { a.cancel(errIdle) })
	address := c.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(a.ctx, method, address.String(), nil)
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	request.Header.Set("User-Agent", printable(cmp.Or(call.Client, "qlab/"+lab.Version())))
	request.Header.Set("Accept", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, "+eventStream)
		// With no GetBody, net/http cannot send this a second time.
		request.Body, request.ContentLength = io.NopCloser(upload{a, bytes.NewReader(call.Arguments)}), int64(len(call.Arguments))
	}
	response, err := c.http.Do(request) //nolint:bodyclose // the answer closes it
	if err != nil {
		return nil, errors.Join(a.explain("cannot be reached", err), a.Close())
	}
	a.idle.Stop()
	a.status, a.contentType, a.body = response.StatusCode, response.Header.Get("Content-Type"), response.Body
	to := response.Header.Get("Location")
	if to != "" && a.status/100 == 3 {
		return nil, errors.Join(c.errorf("redirects to %.200s: give that address as the base URL", to), a.Close())
	}
	return a, nil
}

// An upload resets the idle timer for as long as the server reads it.
type upload struct {
	answer *answer
	io.Reader
}

func (u upload) Read(p []byte) (int, error) {
	u.answer.idle.Reset(u.answer.client.idleTimeout)
	return u.Reader.Read(p)
}

func (a *answer) Read(p []byte) (int, error) {
	a.idle.Reset(a.client.idleTimeout)
	defer a.idle.Stop()
	n, err := a.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = a.explain("broke off its answer", err)
	}
	return n, err
}

func (a *answer) Close() error {
	a.idle.Stop()
	defer a.cancel(nil)
	return a.body.Close()
}

func (a *answer) explain(what string, err error) error {
	if errors.Is(context.Cause(a.ctx), errIdle) {
		return a.client.errorf("timed out: it said nothing for %s", a.client.idleTimeout)
	} else if a.ctx.Err() != nil {
		return a.ctx.Err()
	}
	wrapped, ok := errors.AsType[*url.Error](err)
	if ok {
		err = wrapped.Err
	}
	return a.client.errorf("%s: %v", what, err)
}

// object reads an answer that should be one JSON object with status 200.
func (a *answer) object() ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(a, maxResponseSize))
	if err != nil {
		return nil, err
	}
	text = bytes.TrimSpace(text)
	if !json.Valid(text) {
		text = finite(text)
	}
	isObject := bytes.HasPrefix(text, []byte("{")) && json.Valid(text)
	var refusal lab.Error
	switch {
	case isObject && a.status == http.StatusOK:
		return text, nil
	case isObject && json.Unmarshal(text, &refusal) == nil && refusal.Code != "":
		if a.status == http.StatusUnauthorized || a.status == http.StatusForbidden {
			refusal.Message = a.client.errorf("refused: %s", refusal.Message).Message
		}
		return nil, &refusal
	case isObject && a.status == http.StatusNotFound:
		return nil, &lab.Error{Code: codeNotFound, Message: cmp.Or(refusal.Message, a.path+" not found at "+a.client.base.Redacted())}
	case isObject:
		return nil, a.client.errorf("answered %s with status %d: %.200s", a.path, a.status, text)
	}
	return nil, a.client.errorf("answered %s with status %d and text that is not a JSON object: %.80q", a.path, a.status, text)
}

// printable makes a name fit for a header.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
}

// segment keeps a user's text to one part of a path, even "..".
func segment(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.ReplaceAll(text, ".", "%2E")
	}
	return url.PathEscape(text)
}
