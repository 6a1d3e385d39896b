// Package web serves a lab over HTTP: the dashboard, a JSON route for every
// tool, MCP, and the read routes of the Quantum Calibration Agent. Every route
// is behind the same guards.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// Calls under way get this long to finish when the server stops.
const gracePeriod = 3 * time.Second

// Config says where a server listens, and whom it lets in.
type Config struct {
	// Addr is a host and a port. Port 0 takes any free one.
	Addr string
	// Token is an operator's. It, or one of the lab's named tokens, must come with
	// every request but /health. Only a loopback address may do without any.
	Token string
	// TLSCert and TLSKey name PEM files. With them the server speaks HTTPS.
	TLSCert, TLSKey string
	// Hosts are further names by which the server is reached.
	Hosts []string
	// MCP, unless nil, is served at /mcp.
	MCP http.Handler
	// Ready, unless nil, is told the server's URL once it listens.
	Ready func(url string)
}

type server struct {
	caller lab.Caller
	// lab is nil when the tools are forwarded to another server.
	lab   *lab.Lab
	mcp   http.Handler
	hosts hosts
	token token
	pulse changeCounter
	// forwardedSessions is used only when lab is nil.
	forwardedSessions memorySessions
	// stopping ends when the server begins to shut down.
	stopping context.Context
}

// Serve serves caller's tools until ctx ends, and the dashboard too if caller
// is a [*lab.Lab]. If calls still run a few seconds later, it closes that lab,
// which records them as interrupted.
func Serve(ctx context.Context, caller lab.Caller, config Config) error {
	s := &server{caller: caller, mcp: config.MCP, stopping: ctx, token: token{secret: strings.TrimSpace(config.Token)}}
	s.lab, _ = caller.(*lab.Lab)
	guarded, err := s.needsToken(ctx)
	if err != nil {
		return err
	}
	listener, certificate, err := listen(ctx, config, guarded)
	if err != nil {
		return err
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	s.hosts, s.token.cookie = knownHosts(config, address, certificate), "qlab_"+strconv.Itoa(address.Port)
	url := s.hosts.url(address, certificate != nil)
	if s.lab != nil {
		if err := s.lab.Announce(url); err != nil {
			return err
		}
	}
	httpServer := &http.Server{
		Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	if config.Ready != nil {
		config.Ready(url)
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return s.shutDown(httpServer)
	}
}

func listen(ctx context.Context, config Config, guarded bool) (net.Listener, *tls.Certificate, error) {
	address, err := net.ResolveTCPAddr("tcp", config.Addr)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot listen on '%s': write a host and a port, such as 127.0.0.1:8000 (%w)", config.Addr, err)
	}
	if !address.IP.IsLoopback() && !guarded {
		return nil, nil, fmt.Errorf("other machines can reach %s, so it needs a token: make one with qlab token create, give --token or set QLAB_TOKEN", config.Addr)
	}
	var certificate *tls.Certificate
	if config.TLSCert != "" || config.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(config.TLSCert, config.TLSKey)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot load the TLS certificate and key: %w", err)
		}
		certificate = &pair
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	if certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"h2", "http/1.1"}})
	}
	return listener, certificate, nil
}

func (s *server) shutDown(httpServer *http.Server) error {
	drained := func(within time.Duration) bool {
		ctx, cancel := context.WithTimeout(context.Background(), within)
		defer cancel()
		return httpServer.Shutdown(ctx) == nil
	}
	if drained(gracePeriod) {
		return nil
	}
	var err error
	if s.lab != nil {
		err = s.lab.Close()
		drained(time.Second) // the callers now hear why
	}
	return errors.Join(err, httpServer.Close())
}

func (s *server) routes() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.sendError
	// Before routing, so that no route can be left out.
	e.Pre(recoverPanics, limitBodyTime(maxBodyPause), secureHeaders, s.checkHost, s.checkOrigin, s.checkToken, s.endStreamsOnStop)
	e.GET(healthPath, func(c echo.Context) error { return c.JSON(http.StatusOK, echo.Map{"status": "ok", "service": "qlab"}) })
	s.addSignIn(e)
	s.addAPI(e)
	s.addExport(e)
	s.addQCA(e)
	if s.mcp != nil {
		e.Match([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, "/mcp", s.serveMCP)
	}
	if s.lab != nil {
		s.addPages(e)
	}
	return e
}

// endStreamsOnStop keeps event streams, which never end by themselves, from
// holding up a shutdown.
func (s *server) endStreamsOnStop(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if r := c.Request(); r.Method == http.MethodGet && accepts(c, eventStream) {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(s.stopping, cancel)()
			c.SetRequest(r.WithContext(ctx))
		}
		return next(c)
	}
}

func accepts(c echo.Context, mediaType string) bool {
	return strings.Contains(c.Request().Header.Get("Accept"), mediaType)
}
