package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qlab/qlab/lab"
)

// maxInFlight bounds the memory that a client can hold by piping requests.
const maxInFlight = 256

var errWithdrawn = fmt.Errorf("the client withdrew the request: %w", context.Canceled)

// A connection is one client on a pair of streams. mcp-go's own stdio server
// reads lines of any length, and drops the calls in flight when input ends.
type connection struct {
	mcp     *server.MCPServer
	session *server.InProcessSession
	// answers go to the one goroutine that writes.
	answers chan mcp.JSONRPCMessage
	slots   chan struct{}
	working sync.WaitGroup

	mu       sync.Mutex
	inFlight map[string]context.CancelCauseFunc
}

// ServeStdio answers the messages in in until it ends and all are answered, or
// until ctx ends or out fails.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &connection{
		mcp: s.mcp, session: server.NewInProcessSession(server.GenerateInProcessSessionID(), nil),
		answers: make(chan mcp.JSONRPCMessage), slots: make(chan struct{}, maxInFlight), inFlight: map[string]context.CancelCauseFunc{},
	}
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
	listening, stopListening := context.WithCancel(ctx)
	defer c.working.Wait()
	defer stopListening()
	for ctx.Err() == nil {
		m, err := readMessage(in)
		switch {
		case m.tooLarge:
			c.answer(ctx, tooLarge(m))
		case len(m.text) == 0:
		case m.Method == mcp.MethodNotificationCancelled:
			c.withdraw(m)
		case m.ID.IsNil() || m.Method == mcp.MethodInitialize:
			c.answer(ctx, c.mcp.HandleMessage(ctx, m.text))
		case m.Method == mcp.MethodSubscriptionsListen:
			c.start(listening, m)
		default:
			c.start(ctx, m)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// start notes the request before it is handled, so that a cancellation on the
// very next line finds it.
func (c *connection) start(ctx context.Context, m message) {
	c.slots <- struct{}{}
	request, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	c.inFlight[m.ID.String()] = cancel
	c.mu.Unlock()
	c.working.Go(func() {
		answer := c.mcp.HandleMessage(request, m.text)
		c.mu.Lock()
		delete(c.inFlight, m.ID.String())
		c.mu.Unlock()
		if !errors.Is(context.Cause(request), errWithdrawn) {
			c.answer(ctx, answer)
		}
		cancel(nil)
		<-c.slots
	})
}

func (c *connection) withdraw(m message) {
	var notice struct {
		Params mcp.CancelledNotificationParams
	}
	if json.Unmarshal(m.text, &notice) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.inFlight[notice.Params.RequestId.String()]; cancel != nil {
		cancel(errWithdrawn)
	}
}

func (c *connection) answer(ctx context.Context, answer mcp.JSONRPCMessage) {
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
