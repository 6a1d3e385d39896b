package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/pause"
)

const (
	retryEvery  = 250 * time.Millisecond
	callTimeout = 5 * time.Second
)

// A client is a connection to NATS that reconnects by itself, and creates the queue and the
// object store whenever they are missing.
type client struct {
	Config
	address string
	options nats.Options
	// onConnect is called on the connection, once, before anyone else may use it.
	onConnect func(*nats.Conn) error
	// rechecks asks maintain to verify that the queue and the object store exist.
	rechecks chan struct{}
	// tried is closed when the first attempt has succeeded or failed.
	tried chan struct{}

	// The library's own state is locked while it dials, so the client keeps a copy.
	mu      sync.Mutex
	session *session
	problem string
	// refusal is why a server that answered refused the first connection.
	refusal error
}

// A session holds the connection and its JetStream handles while NATS is reachable.
type session struct {
	*nats.Conn
	js       jetstream.JetStream
	stream   jetstream.Stream
	consumer jetstream.Consumer
	objects  jetstream.ObjectStore
}

func newClient(config Config, onConnect func(*nats.Conn) error) (c *client, err error) {
	c = &client{Config: config.withDefaults(), onConnect: onConnect, rechecks: make(chan struct{}, 1), tried: make(chan struct{})}
	c.address, err = config.address()
	if err != nil {
		return nil, err
	}
	c.options, err = config.options()
	if err != nil {
		return nil, err
	}
	c.problem = "connecting to NATS at " + c.address
	c.options.DisconnectedErrCB = func(*nats.Conn, error) { c.setError(nats.ErrNoServers) }
	c.options.ReconnectedCB = func(*nats.Conn) { c.recheck() }
	c.options.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrAuthExpired) || errors.Is(err, nats.ErrPermissionViolation) {
			c.setError(err)
			time.AfterFunc(c.timing.timeout, c.recheck)
		}
	}
	return c, nil
}

// maintain keeps the client connected until ctx ends.
func (c *client) maintain(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(c.tried) })
	defer tried()
	conn, err := c.dial()
	for ; err != nil; conn, err = c.dial() {
		c.setError(err)
		tried()
		if !pause.For(ctx, 2*retryEvery) {
			return
		}
	}
	defer conn.Close()
	for {
		s, err := c.openSession(ctx, conn)
		var again <-chan time.Time
		if ctx.Err() != nil {
			return
		} else if err == nil {
			c.set(s, "")
		} else if conn.IsConnected() {
			if last := conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) && errors.Is(err, context.DeadlineExceeded) {
				err = last // a request that is not permitted only times out
			}
			c.setError(err)
			again = time.After(2 * retryEvery)
		}
		tried()
		select {
		case <-again:
		case <-c.rechecks:
		case <-ctx.Done():
			return
		}
	}
}

func (c *client) dial() (*nats.Conn, error) {
	conn, err := c.options.Connect()
	if err == nil {
		err = c.onConnect(conn)
		if err != nil {
			conn.Close()
		}
	} else if !unreachable(err) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.refusal = errors.New(c.explain(err))
	}
	return conn, err
}

func (c *client) recheck() {
	select {
	case c.rechecks <- struct{}{}:
	default:
	}
}

func (c *client) setError(cause error) { c.set(nil, c.explain(cause)) }

func (c *client) set(s *session, problem string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if problem != c.problem && s != nil {
		log.Printf("connected to NATS at %s", c.address)
	} else if problem != c.problem {
		log.Print(problem)
	}
	c.session, c.problem = s, problem
}

// state returns a session, or else why there is none.
func (c *client) state() (*session, string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session, c.problem
}

func (c *client) refused() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.refusal
}

// await waits until there is a session.
func (c *client) await(ctx context.Context) (*session, error) {
	for ctx.Err() == nil {
		if s, _ := c.state(); s != nil {
			return s, nil
		}
		pause.For(ctx, retryEvery/5)
	}
	return nil, ctx.Err()
}

func (c *client) explain(err error) string {
	switch {
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Sprintf("NATS at %s has no JetStream: start it with nats-server -js", c.address)
	case isStoreFull(err):
		return fmt.Sprintf("NATS at %s has no space left in JetStream: raise the limits of its account or of the streams %s and OBJ_%s, or free its disk",
			c.address, taskStream, objectBucket)
	case errors.Is(err, nats.ErrPermissionViolation):
		return fmt.Sprintf("qlab's user lacks a permission on NATS at %s (%v): docs/jobs.md lists those that it needs", c.address, err)
	case unreachable(err):
		return fmt.Sprintf("NATS at %s is unreachable: qlab keeps trying to connect", c.address)
	}
	return fmt.Sprintf("cannot use NATS at %s: %v", c.address, err)
}

// unreachable distinguishes a server that is absent from one that refuses.
func unreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // which is a TLS alert
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	return unresolved || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}
