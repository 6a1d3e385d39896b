package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Error codes of JetStream's API that the client library has no names for.
const (
	codeAccountResourcesExceeded jetstream.ErrorCode = 10002
	codeInsufficientResources    jetstream.ErrorCode = 10023
	codeStorageResourcesExceeded jetstream.ErrorCode = 10047
	codeStoreFailed              jetstream.ErrorCode = 10077
	codeMaxBytesRequired         jetstream.ErrorCode = 10113
	codeMaxStreamBytesExceeded   jetstream.ErrorCode = 10122
)

// The sizes that qlab asks for in an account that requires one.
const (
	maxTaskBytes   = 256 << 20
	maxObjectBytes = 16 << 30
	minStreamBytes = 1 << 20
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, api.ErrorCode)
}

// isStoreFull covers the limits of a stream, of the account and of the server.
func isStoreFull(err error) bool {
	if hasCode(err, codeStoreFailed) {
		return strings.Contains(err.Error(), "maximum") || strings.Contains(err.Error(), "no space")
	}
	return hasCode(err, codeAccountResourcesExceeded, codeInsufficientResources, codeStorageResourcesExceeded)
}

// openSession leaves a stream or a bucket that exists as it is, since its operator
// may have given it replicas or limits.
func (c *client) openSession(ctx context.Context, conn *nats.Conn) (_ *session, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	s := &session{Conn: conn}
	s.js, err = jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	s.stream, err = s.js.Stream(ctx, taskStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = s.createSized(ctx, maxTaskBytes, 1.0/8, func(maxBytes int64) (err error) {
			s.stream, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: taskStream, Subjects: []string{taskPrefix + ">"}, Retention: jetstream.WorkQueuePolicy, MaxAge: maxAge,
				MaxBytes: maxBytes, Discard: jetstream.DiscardNew,
			})
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	s.objects, err = s.js.ObjectStore(ctx, objectBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		err = s.createSized(ctx, maxObjectBytes, 3.0/4, func(maxBytes int64) (err error) {
			s.objects, err = s.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: objectBucket, TTL: maxAge, MaxBytes: maxBytes})
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	s.consumer, err = s.stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "engine-" + c.engine, FilterSubject: taskPrefix + c.engine + ".*",
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: c.timing.timeout, MaxDeliver: maxDeliveries, MaxAckPending: -1, MaxWaiting: 1 << 14,
	})
	return s, err
}

// createSized creates a stream with no size limit. If the account requires one, it
// asks for size or that share of the account's storage, and then for less until it fits.
func (s *session) createSized(ctx context.Context, size int64, share float64, create func(maxBytes int64) error) error {
	err := create(-1)
	if !hasCode(err, codeMaxBytesRequired) {
		return err
	}
	if account, err := s.js.AccountInfo(ctx); err == nil && account.Limits.MaxStore > 0 {
		size = min(size, int64(share*float64(account.Limits.MaxStore)))
	}
	for ; ; size /= 2 {
		err = create(size)
		tooLarge := isStoreFull(err) || hasCode(err, codeMaxStreamBytesExceeded)
		if !tooLarge || size/2 < minStreamBytes {
			return err
		}
	}
}
