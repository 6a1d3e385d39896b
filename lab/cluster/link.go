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

// A link is a connection to NATS that mends itself, and makes the queue and the
// object store whenever they are missing.
type link struct {
	Config
	address string
	options nats.Options
	// joined is called on the connection, once, before anyone else may use it.
	joined func(*nats.Conn) error
	// doubt makes the link look again at what it has made.
	doubt chan struct{}
	// tried is closed when the first attempt has ended, for better or worse.
	tried chan struct{}

	// The library's own state is locked while it dials, so the link keeps a copy.
	mu      sync.Mutex
	session *session
	problem string
	// refusal is why a server that answered would not have the first connection.
	refusal error
}

// A session is what a link offers while it is up.
type session struct {
	*nats.Conn
	js       jetstream.JetStream
	stream   jetstream.Stream
	consumer jetstream.Consumer
	objects  jetstream.ObjectStore
}

func newLink(config Config, joined func(*nats.Conn) error) (l *link, err error) {
	l = &link{Config: config.withDefaults(), joined: joined, doubt: make(chan struct{}, 1), tried: make(chan struct{})}
	if l.address, err = config.address(); err != nil {
		return nil, err
	}
	if l.options, err = config.options(); err != nil {
		return nil, err
	}
	l.problem = "connecting to NATS at " + l.address
	l.options.DisconnectedErrCB = func(*nats.Conn, error) { l.lost(nats.ErrNoServers) }
	l.options.ReconnectedCB = func(*nats.Conn) { l.recheck() }
	l.options.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrAuthExpired) || errors.Is(err, nats.ErrPermissionViolation) {
			l.lost(err)
			time.AfterFunc(l.pace.silence, l.recheck)
		}
	}
	return l, nil
}

// keepUp runs the link until ctx ends.
func (l *link) keepUp(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(l.tried) })
	defer tried()
	conn, err := l.dial()
	for ; err != nil; conn, err = l.dial() {
		l.lost(err)
		if tried(); !pause.For(ctx, 2*retryEvery) {
			return
		}
	}
	defer conn.Close()
	for {
		s, err := l.provide(ctx, conn)
		var again <-chan time.Time
		if ctx.Err() != nil {
			return
		} else if err == nil {
			l.set(s, "")
		} else if conn.IsConnected() {
			l.lost(err)
			again = time.After(2 * retryEvery)
		}
		tried()
		select {
		case <-again:
		case <-l.doubt:
		case <-ctx.Done():
			return
		}
	}
}

func (l *link) dial() (*nats.Conn, error) {
	conn, err := l.options.Connect()
	if err == nil {
		if err = l.joined(conn); err != nil {
			conn.Close()
		}
	} else if !unreachable(err) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.refusal = errors.New(l.explain(err))
	}
	return conn, err
}

// provide leaves a stream or a bucket that exists as it is, since its operator
// may have given it replicas or limits.
func (l *link) provide(ctx context.Context, conn *nats.Conn) (_ *session, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	s := &session{Conn: conn}
	if s.js, err = jetstream.New(conn); err != nil {
		return nil, err
	}
	if s.stream, err = s.js.Stream(ctx, taskStream); errors.Is(err, jetstream.ErrStreamNotFound) {
		s.stream, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: taskStream, Subjects: []string{taskPrefix + ">"}, Retention: jetstream.WorkQueuePolicy, MaxAge: leftovers,
		})
	}
	if err != nil {
		return nil, err
	}
	if s.objects, err = s.js.ObjectStore(ctx, objectBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		s.objects, err = s.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: objectBucket, TTL: leftovers})
	}
	if err != nil {
		return nil, err
	}
	s.consumer, err = s.stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "engine-" + l.engine, FilterSubject: taskPrefix + l.engine + ".*",
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: l.pace.silence, MaxDeliver: maxDeliveries, MaxAckPending: -1, MaxWaiting: 1 << 14,
	})
	return s, err
}

func (l *link) recheck() {
	select {
	case l.doubt <- struct{}{}:
	default:
	}
}

func (l *link) lost(cause error) { l.set(nil, l.explain(cause)) }

func (l *link) set(s *session, problem string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if problem != l.problem && s != nil {
		log.Printf("connected to NATS at %s", l.address)
	} else if problem != l.problem {
		log.Print(problem)
	}
	l.session, l.problem = s, problem
}

// state returns a session, or else why there is none.
func (l *link) state() (*session, string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session, l.problem
}

func (l *link) refused() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusal
}

// await waits until the link is up.
func (l *link) await(ctx context.Context) (*session, error) {
	for ctx.Err() == nil {
		if s, _ := l.state(); s != nil {
			return s, nil
		}
		pause.For(ctx, retryEvery/5)
	}
	return nil, ctx.Err()
}

func (l *link) explain(err error) string {
	switch {
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Sprintf("NATS at %s has no JetStream: start it with nats-server -js", l.address)
	case unreachable(err):
		return fmt.Sprintf("NATS at %s is unreachable: qlab keeps trying to connect", l.address)
	}
	return fmt.Sprintf("cannot use NATS at %s: %v", l.address, err)
}

// unreachable tells a server that is not there from one that says no.
func unreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // which is a TLS alert
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	return unresolved || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}
