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

// largestAnswer keeps a server that never stops from filling the memory.
const largestAnswer = 256 << 20

var errSilent = errors.New("the server is silent")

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
	var complaint struct{ Error, ID any }
	if json.Unmarshal(text, &complaint) == nil && complaint.ID == nil {
		if message, ok := complaint.Error.(string); ok && message != "" {
			return &lab.Error{Code: codeNotFound, Message: message}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return c.faultf("answered %s with JSON of an unexpected form: %v", path, err)
	}
	return nil
}

// An answer is a response's body, read with limited patience.
type answer struct {
	client      *Client
	path        string
	status      int
	contentType string
	body        io.ReadCloser

	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
}

// send takes a path that is escaped already.
func (c *Client) send(ctx context.Context, method, path string, query url.Values, call lab.Request) (*answer, error) {
	a := &answer{client: c, path: path, body: http.NoBody}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.silence = time.AfterFunc(c.patience, func() { a.cancel(errSilent) })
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
	a.silence.Stop()
	a.status, a.contentType, a.body = response.StatusCode, response.Header.Get("Content-Type"), response.Body
	if to := response.Header.Get("Location"); to != "" && a.status/100 == 3 {
		return nil, errors.Join(c.faultf("redirects to %.200s: give that address as the base URL", to), a.Close())
	}
	return a, nil
}

// An upload counts as a sign of life for as long as the server takes it in.
type upload struct {
	answer *answer
	io.Reader
}

func (u upload) Read(p []byte) (int, error) {
	u.answer.silence.Reset(u.answer.client.patience)
	return u.Reader.Read(p)
}

func (a *answer) Read(p []byte) (int, error) {
	a.silence.Reset(a.client.patience)
	defer a.silence.Stop()
	n, err := a.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = a.explain("broke off its answer", err)
	}
	return n, err
}

func (a *answer) Close() error {
	a.silence.Stop()
	defer a.cancel(nil)
	return a.body.Close()
}

func (a *answer) explain(what string, err error) error {
	if errors.Is(context.Cause(a.ctx), errSilent) {
		return a.client.faultf("timed out: it said nothing for %s", a.client.patience)
	} else if a.ctx.Err() != nil {
		return a.ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return a.client.faultf("%s: %v", what, err)
}

// object reads an answer that should be one JSON object with status 200.
func (a *answer) object() ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(a, largestAnswer))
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
			refusal.Message = a.client.faultf("refused: %s", refusal.Message).Message
		}
		return nil, &refusal
	case isObject && a.status == http.StatusNotFound:
		return nil, &lab.Error{Code: codeNotFound, Message: cmp.Or(refusal.Message, a.path+" not found at "+a.client.base.Redacted())}
	case isObject:
		return nil, a.client.faultf("answered %s with status %d: %.200s", a.path, a.status, text)
	}
	return nil, a.client.faultf("answered %s with status %d and text that is not a JSON object: %.80q", a.path, a.status, text)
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
