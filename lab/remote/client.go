// Package remote sends the lab's tools to another server: a qlab, where every
// tool works, or a Quantum Calibration Agent, whose experiments and history
// can only be read.
//
// A call is sent once. It is never retried and no redirect is followed, so
// nothing can run twice.
package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/lab"
)

// A Client is a [lab.Caller] that is safe for concurrent use.
type Client struct {
	base  *url.URL
	token string
	http  *http.Client
	// idleTimeout is how long the server may stay silent. A qlab reports twice a
	// second during a long run.
	idleTimeout time.Duration
	// service is how the server named itself, once it has answered.
	service atomic.Pointer[string]
}

// New returns a client of the server at baseURL, which it contacts only when
// called. The token may be empty.
func New(baseURL, token string) (*Client, error) {
	baseURL = strings.TrimSpace(baseURL)
	if !strings.Contains(baseURL, "://") {
		baseURL = "http://" + baseURL
	}
	base, err := url.Parse(strings.TrimRight(baseURL, "/"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("the base URL '%s' is not an http or https address, such as http://127.0.0.1:8000", baseURL)
	}
	return &Client{
		base: base, token: strings.TrimSpace(token), idleTimeout: 15 * time.Second,
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// Call runs a tool on the server.
func (c *Client) Call(ctx context.Context, request lab.Request) (lab.Reply, error) {
	reply, err := c.call(ctx, request)
	if err != nil {
		return lab.Reply{}, lab.AsError(err)
	}
	return reply, nil
}

func (c *Client) call(ctx context.Context, request lab.Request) (lab.Reply, error) {
	if len(request.Arguments) > lab.MaxRequestSize {
		return lab.Reply{}, lab.TooLarge()
	}
	service, err := c.identify(ctx)
	if err != nil {
		return lab.Reply{}, err
	}
	if service != "qlab" {
		return c.callAgent(ctx, request)
	}
	reply, err := c.callLab(ctx, request)
	if err == nil && request.Tool == "qca_backend_status" {
		var status map[string]any
		if err = json.Unmarshal(reply.JSON, &status); err == nil {
			status["mode"], status["base_url"] = "remote", c.base.Redacted()
			reply.JSON, err = json.Marshal(status)
		}
	}
	return reply, err
}

func (c *Client) identify(ctx context.Context) (string, error) {
	service := c.service.Load()
	if service != nil {
		return *service, nil
	}
	var health struct{ Status, Service string }
	if err := c.read(ctx, "/health", nil, &health); err != nil && lab.AsError(err).Code != codeNotFound {
		return "", err
	}
	if health.Status == "" {
		return "", c.errorf("is neither a qlab nor a Quantum Calibration Agent: its /health gives no status")
	}
	c.service.Store(&health.Service)
	return health.Service, nil
}

const (
	codeRemote   = "REMOTE_ERROR"
	codeNotFound = "NOT_FOUND"
)

// errorf is an error of the server's, or of the connection to it.
func (c *Client) errorf(format string, args ...any) *lab.Error {
	return &lab.Error{Code: codeRemote, Message: "the server at " + c.base.Redacted() + " " + fmt.Sprintf(format, args...)}
}
