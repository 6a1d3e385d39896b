package cluster

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/internal/script"
)

// A worker that runs scripts answers requests on instrumentSubject, and on that
// subject followed by its id. They bypass JetStream, which would deliver one again.
const (
	instrumentSubject = "qlab.instrument"
	// moreHeader marks each part of an answer but the last, and partHeader numbers them all.
	moreHeader, partHeader = "Qlab-More", "Qlab-Part"
)

// AskInstrument sends a message once to the worker that runs scripts, or to any
// if worker is empty, and returns its answer.
func (d *Dispatcher) AskInstrument(ctx context.Context, worker string, message []byte) ([]byte, error) {
	conn := d.conn.Load()
	if conn == nil {
		return nil, nats.ErrNoServers
	}
	inbox, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // it fails only once the connection is closed
	if err := conn.PublishRequest(strings.TrimSuffix(instrumentSubject+"."+worker, "."), inbox.Subject, message); err != nil {
		return nil, err
	}
	var answer []byte
	for part := 0; ; part++ {
		received, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		} else if received.Header.Get(partHeader) != strconv.Itoa(part) {
			return nil, errors.New("a part of the worker's answer was lost")
		}
		answer = append(answer, received.Data...)
		if received.Header.Get(moreHeader) == "" {
			return answer, nil
		}
	}
}

// RunScripts runs the approved scripts of a lab's [Dispatcher] on this machine,
// until ctx ends. It computes nothing else, so the instrument has the machine to itself.
func RunScripts(ctx context.Context, config Config, scripts lab.ScriptConfig) error {
	folder, err := script.Open(scripts.Dir, scripts.Python, scripts.Timeout)
	if err != nil {
		return err
	}
	found, err := folder.List(ctx)
	if err != nil {
		return err
	}
	for _, problem := range found.Problems {
		slog.Warn("a script cannot be used", "problem", problem.String())
	}
	worker := script.NewWorker(folder, script.MaxSilence)
	c, err := newClient(config, func(conn *nats.Conn) error {
		handle := func(request *nats.Msg) {
			// Reading the folder may take a while, and must not hold up a run's polls.
			go respond(conn, request.Reply, func() []byte { return worker.Answer(ctx, request.Data) })
		}
		_, anyWorker := conn.Subscribe(instrumentSubject, handle)
		_, thisWorker := conn.Subscribe(instrumentSubject+"."+worker.ID, handle)
		return errors.Join(anyWorker, thisWorker)
	})
	if err != nil {
		return err
	}
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	var connection sync.WaitGroup
	connection.Go(func() { c.maintain(connected) })
	<-ctx.Done()
	worker.Wait()
	disconnect()
	connection.Wait()
	return nil
}

// respond ignores a failure to send: the lab asks again for whatever is safe to repeat.
func respond(conn *nats.Conn, inbox string, answer func() []byte) {
	const headerSize = 256
	rest := answer()
	for part := 0; len(rest) > 0; part++ {
		size := min(len(rest), max(int(conn.MaxPayload())-headerSize, 1))
		message := &nats.Msg{Subject: inbox, Data: rest[:size], Header: nats.Header{partHeader: {strconv.Itoa(part)}}}
		rest = rest[size:]
		if len(rest) > 0 {
			message.Header.Set(moreHeader, "1")
		}
		if conn.PublishMsg(message) != nil {
			return
		}
	}
}
