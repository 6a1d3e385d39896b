// Package budget counts what compiling a program takes, against the limits on
// operations, work and memory.
package budget

import (
	"context"
	"errors"
	"fmt"
)

// MaxOps is the most operations that a program may expand to.
const MaxOps = 10_000_000

// MaxWork bounds the work that the other limits do not see, such as long
// expressions in a long loop. Its unit is about one arithmetic operation.
const MaxWork = 200_000_000

// workPerPoll is the work between two checks for cancellation: about a millisecond.
const workPerPoll = 1 << 16

// An Error ends compiling: the program is too large, or the caller cancelled.
type Error struct {
	// Code is that of the diagnostic, or empty for the general one.
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Exceeded returns the Error in err, or nil.
func Exceeded(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}

// The errors of the fixed limits.
var (
	ErrOps  = &Error{Message: "the program exceeds the limit of 10000000 operations (10 million) after its gates and loops are expanded"}
	ErrWork = &Error{Message: "the program exceeds the limit of 200 million arithmetic operations to expand its gates and loops"}
)

// A Budget counts one pass over a program.
type Budget struct {
	// Context, unless nil, cancels the pass.
	Context context.Context
	// MaxBytes limits the memory that is held at one time; 0 means no limit.
	MaxBytes int64
	// Keep is the count past which operations are counted but not built, so
	// that a program over a limit is refused in little memory.
	Keep int

	Ops            int
	bytes          int64
	work, nextPoll int
}

// Counting reports whether operations are being dropped.
func (b *Budget) Counting() bool { return b.Ops > b.Keep }

// AddOps counts operations.
func (b *Budget) AddOps(ops int) error {
	b.Ops += ops
	if b.Ops > MaxOps {
		return ErrOps
	}
	return nil
}

// AddWork counts work.
func (b *Budget) AddWork(work int) error {
	b.work += work
	if b.work < b.nextPoll {
		return nil
	}
	return b.poll()
}

func (b *Budget) poll() error {
	if b.work > MaxWork {
		return ErrWork
	}
	if b.Context != nil && b.Context.Err() != nil {
		return &Error{Code: "CANCELLED", Message: "compiling was stopped: " + context.Cause(b.Context).Error()}
	}
	b.nextPoll = min(b.work+workPerPoll, MaxWork+1)
	return nil
}

// Allocate counts memory that is about to be allocated.
func (b *Budget) Allocate(bytes int64) error {
	if err := b.Fits(bytes); err != nil {
		return err
	}
	b.bytes += bytes
	return nil
}

// Free takes back an allocation.
func (b *Budget) Free(bytes int64) { b.bytes -= bytes }

// Fits checks memory that is needed only briefly.
func (b *Budget) Fits(bytes int64) error {
	if b.MaxBytes == 0 || b.bytes+bytes <= b.MaxBytes {
		return nil
	}
	const mebibyte = 1 << 20
	return &Error{Code: "OUT_OF_MEMORY", Message: fmt.Sprintf(
		"compiling the program needs at least %d MiB of memory, which exceeds the limit of %d MiB: shorten its loops and gates, or allow more memory",
		(b.bytes+bytes)/mebibyte+1, b.MaxBytes/mebibyte)}
}
