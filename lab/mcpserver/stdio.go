package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"

	"github.com/qlab/qlab/lab"
)

const (
	// maxRunningCalls is how many tool calls run at once. Further ones wait, while
	// pings and cancellations are still read.
	maxRunningCalls = 256
	// maxPendingBytes bounds the memory of unanswered requests. Past it, reading pauses.
	maxPendingBytes = 256 << 20
	// requestOverhead is what a request holds besides its text.
	requestOverhead = 8 << 10
)

var errCancelled = fmt.Errorf("the client cancelled the request: %w", context.Canceled)

// A connection is one client on a pair of streams. mcp-go's own stdio server
// reads lines of any length, and drops the calls in flight when input ends.
type connection struct {
	mcp     *server.MCPServer
	session *server.InProcessSession
	// answers go to the one goroutine that writes.
	answers               chan mcp.JSONRPCMessage
	running, pendingBytes *semaphore.Weighted
	handlers              sync.WaitGroup
	// inOrder makes each tool call wait for the one before. latest closes when the last one is answered.
	inOrder bool
	latest  chan struct{}

	mu       sync.Mutex
	inFlight map[string]context.CancelCauseFunc
}

// ServeStdio answers the messages in in until it ends and all are answered, or
// until ctx ends or out fails.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &connection{
		mcp: s.mcp, session: server.NewInProcessSession(server.GenerateInProcessSessionID(), nil),
		answers: make(chan mcp.JSONRPCMessage), inFlight: map[string]context.CancelCauseFunc{},
		running: semaphore.NewWeighted(maxRunningCalls), pendingBytes: semaphore.NewWeighted(maxPendingBytes),
	}
	// The same calls must give an attempt the same score, even when they are sent all at once.
	_, c.inOrder = s.caller.(*lab.Attempt)
	if err := s.mcp.RegisterSession(ctx, c.session); err != nil {
		return err
	}
	defer s.mcp.UnregisterSession(ctx, c.session.SessionID())
	ctx, cancel := context.WithCancel(s.mcp.WithContext(ctx, c.session))
	defer cancel()

	ended := make(chan error, 1)
	go func() { ended <- c.read(ctx, bufio.NewReaderSize(in, 64<<10)) }()
	return c.write(ctx, json.NewEncoder(out), ended)
}

func (c *connection) write(ctx context.Context, out *json.Encoder, ended <-chan error) error {
	notifications := c.session.ClientNotifications()
	for {
		var err error
		select {
		case notification := <-notifications:
			err = out.Encode(notification)
		case answer := <-c.answers:
			// A request's progress comes before its answer.
			for err == nil && len(notifications) > 0 {
				err = out.Encode(<-notifications)
			}
			if err == nil {
				err = out.Encode(answer)
			}
		case err := <-ended:
			return err
		case <-ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (c *connection) read(ctx context.Context, in *bufio.Reader) error {
	// Subscriptions never end by themselves, so they end with the input.
	subscriptions, endSubscriptions := context.WithCancel(ctx)
	defer c.handlers.Wait()
	defer endSubscriptions()
	send := func(answer mcp.JSONRPCMessage) { c.send(ctx, answer) }
	for ctx.Err() == nil {
		m, err := readMessage(in)
		switch {
		case m.tooLarge:
			send(tooLarge(m))
		case len(m.text) == 0:
		case isBatch(m.text):
			c.dispatchBatch(ctx, m.text)
		case m.Method == mcp.MethodSubscriptionsListen:
			c.dispatch(subscriptions, m, func(answer mcp.JSONRPCMessage) { c.send(subscriptions, answer) })
		default:
			c.dispatch(ctx, m, send)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// dispatch calls done once, with the message's answer or with nil if it has none.
func (c *connection) dispatch(ctx context.Context, m message, done func(mcp.JSONRPCMessage)) {
	switch {
	case m.Method == mcp.MethodNotificationCancelled:
		c.cancelRequest(m)
		done(nil)
	case m.ID.IsNil() || m.Method == mcp.MethodInitialize || m.Method == mcp.MethodPing:
		done(c.mcp.HandleMessage(ctx, m.text))
	default:
		c.start(ctx, m, done)
	}
}

// dispatchBatch sends a batch's answers together, once all are ready.
func (c *connection) dispatchBatch(ctx context.Context, text []byte) {
	messages, refusal := splitBatch(text, server.RequestProtocolVersion(ctx))
	c.send(ctx, refusal)
	answers := make([]mcp.JSONRPCMessage, len(messages))
	var unanswered sync.WaitGroup
	unanswered.Add(len(messages))
	for i, m := range messages {
		c.dispatch(ctx, m, func(answer mcp.JSONRPCMessage) {
			answers[i] = answer
			unanswered.Done()
		})
	}
	c.handlers.Go(func() {
		unanswered.Wait()
		answers = slices.DeleteFunc(answers, func(answer mcp.JSONRPCMessage) bool { return answer == nil })
		if len(answers) > 0 {
			c.send(ctx, answers)
		}
	})
}

// start registers the request before it is handled, so that a cancellation on
// the very next line finds it.
func (c *connection) start(ctx context.Context, m message, done func(mcp.JSONRPCMessage)) {
	size := int64(len(m.text) + requestOverhead)
	if c.pendingBytes.Acquire(ctx, size) != nil {
		done(nil)
		return
	}
	request, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	c.inFlight[m.ID.String()] = cancel
	c.mu.Unlock()
	var previous chan struct{}
	answered := make(chan struct{})
	if c.inOrder && m.Method == mcp.MethodToolsCall {
		previous, c.latest = c.latest, answered
	}
	c.handlers.Go(func() {
		defer c.pendingBytes.Release(size)
		defer cancel(nil)
		defer close(answered)
		growStack(0)
		if previous != nil {
			<-previous
		}
		answer := c.handle(request, m)
		c.mu.Lock()
		delete(c.inFlight, m.ID.String())
		c.mu.Unlock()
		if errors.Is(context.Cause(request), errCancelled) {
			answer = nil
		}
		done(answer)
	})
}

func (c *connection) handle(ctx context.Context, m message) mcp.JSONRPCMessage {
	if m.Method == mcp.MethodToolsCall {
		if c.running.Acquire(ctx, 1) != nil {
			return nil
		}
		defer c.running.Release(1)
	}
	ctx, text := detachArguments(ctx, m.text)
	return c.mcp.HandleMessage(ctx, text)
}

func (c *connection) cancelRequest(m message) {
	var notice struct {
		Params mcp.CancelledNotificationParams
	}
	if json.Unmarshal(m.text, &notice) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	cancel := c.inFlight[notice.Params.RequestId.String()]
	if cancel != nil {
		cancel(errCancelled)
	}
}

func (c *connection) send(ctx context.Context, answer mcp.JSONRPCMessage) {
	if answer != nil {
		select {
		case c.answers <- answer:
		case <-ctx.Done():
		}
	}
}

func tooLarge(m message) mcp.JSONRPCMessage {
	refusal := lab.TooLarge()
	if m.Method == mcp.MethodToolsCall && !m.ID.IsNil() {
		return mcp.NewJSONRPCResultResponse(m.ID, refusalResult(refusal))
	}
	return mcp.NewJSONRPCError(m.ID, mcp.INVALID_REQUEST, refusal.Message, refusal)
}
