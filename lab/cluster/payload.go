package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/pause"
)

const (
	// segmentSize bounds the memory that a transfer needs, and what has to be sent
	// again when NATS restarts in the middle of one.
	segmentSize     = 4 << 20
	segmentTimeout  = 20 * time.Second
	maxSegmentTries = 5
)

// A payload carries any number of bytes: in its message if they fit, and
// otherwise as segments in the object store. Both are compressed with S2.
type payload struct {
	Inline   []byte `json:"inline,omitempty"`
	Name     string `json:"name,omitempty"`
	Segments int    `json:"segments,omitempty"`
}

func (p payload) segment(i int) string { return fmt.Sprintf("%s-%d", p.Name, i) }

// pack reads size bytes into a payload.
func (c *client) pack(ctx context.Context, data io.Reader, size int64) (payload, error) {
	s, err := c.await(ctx)
	if err != nil {
		return payload{}, err
	}
	p := payload{Name: rand.Text()}
	raw := make([]byte, min(size, segmentSize))
	var packed []byte
	for left := size; left > 0; left -= int64(len(raw)) {
		raw = raw[:min(left, segmentSize)]
		_, err = io.ReadFull(data, raw)
		if err != nil {
			break
		}
		packed = s2.Encode(packed[:cap(packed)], raw)
		if size <= segmentSize && int64(len(packed)) <= s.MaxPayload()/2 {
			return payload{Inline: packed}, nil
		}
		name := p.segment(p.Segments)
		_, err = c.transfer(ctx, func(ctx context.Context, objects jetstream.ObjectStore) ([]byte, error) {
			meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(s.MaxPayload()/2, 256<<10))}}
			_, err := objects.Put(ctx, meta, bytes.NewReader(packed))
			return nil, err
		})
		p.Segments++
		if err != nil {
			break
		}
	}
	if err != nil {
		c.discard(p)
	}
	return p, err
}

// storeFull is JetStream's error, reworded for the user.
type storeFull struct {
	cause   error
	message string
}

func (e storeFull) Error() string { return e.message }
func (e storeFull) Unwrap() error { return e.cause }

// transfer moves one segment. It waits for as long as NATS is unreachable, but
// gives up on a reachable server that keeps failing.
func (c *client) transfer(ctx context.Context, move func(context.Context, jetstream.ObjectStore) ([]byte, error)) ([]byte, error) {
	type moved struct {
		data []byte
		err  error
	}
	for try := 1; ; try++ {
		s, err := c.await(ctx)
		if err != nil {
			return nil, err
		}
		// In a goroutine, because a stalled read obeys only its deadline.
		done := make(chan moved, 1)
		go func() {
			ctx, cancel := context.WithTimeout(ctx, segmentTimeout)
			defer cancel()
			data, err := move(ctx, s.objects)
			done <- moved{data, err}
		}()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case m := <-done:
			if isStoreFull(m.err) && try == maxSegmentTries {
				return nil, storeFull{m.err, c.explain(m.err)}
			}
			if m.err == nil || errors.Is(m.err, jetstream.ErrObjectNotFound) || try == maxSegmentTries {
				return m.data, m.err
			}
		}
		c.recheck()
		pause.For(ctx, time.Duration(try)*retryEvery)
	}
}

// discard deletes a payload's segments. Any that it misses expire after maxAge.
func (c *client) discard(p payload) {
	s, _ := c.state()
	if s == nil || p.Segments == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	for i := 0; i < p.Segments && ctx.Err() == nil; i++ {
		if err := s.objects.Delete(ctx, p.segment(i)); isStoreFull(err) {
			s.purgeObject(ctx, p.segment(i))
		}
	}
}

// purgeObject removes an object from a full store, where Delete has no space for its marker.
func (s *session) purgeObject(ctx context.Context, name string) {
	info, err := s.objects.GetInfo(ctx, name)
	if err != nil {
		return
	}
	if stream, err := s.js.Stream(ctx, "OBJ_"+objectBucket); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject("$O."+objectBucket+".C."+info.NUID))
		_ = s.objects.Delete(ctx, name)
	}
}

// open streams a payload, a segment at a time.
func (c *client) open(ctx context.Context, p payload) io.Reader {
	return &payloadReader{ctx: ctx, client: c, payload: p}
}

type payloadReader struct {
	ctx          context.Context
	client       *client
	payload      payload
	next         int
	buffer, rest []byte
}

func (r *payloadReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.next == max(r.payload.Segments, 1) {
			return 0, io.EOF
		}
		if err := r.load(); err != nil {
			return 0, fmt.Errorf("reading from the object store of NATS: %w", err)
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *payloadReader) load() (err error) {
	packed, name := r.payload.Inline, r.payload.segment(r.next)
	if r.payload.Segments > 0 {
		packed, err = r.client.transfer(r.ctx, func(ctx context.Context, objects jetstream.ObjectStore) ([]byte, error) {
			return objects.GetBytes(ctx, name)
		})
		if err != nil {
			return err
		}
	}
	if size, err := s2.DecodedLen(packed); err != nil || size > segmentSize {
		return errors.New("a segment is damaged")
	}
	r.buffer, err = s2.Decode(r.buffer[:cap(r.buffer)], packed)
	r.rest, r.next = r.buffer, r.next+1
	return err
}
