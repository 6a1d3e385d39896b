package compute

import (
	"context"
	"slices"
	"unsafe"

	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// A program may take 1/concurrentShare of the memory limit while others compile.
// One that needs more holds largeCompile, so that they do not add up past the limit.
const concurrentShare = 8

// gradientCopies is how many copies of its circuit a run with a gradient may hold.
const gradientCopies = 3

const bytesPerOp = int64(unsafe.Sizeof(circuit.Op{}))

var largeCompile = make(chan struct{}, 1)

// Compile returns a program's circuit and its warnings. The error is a
// [*Refusal], unless ctx has ended.
func Compile(ctx context.Context, source string, options qasm.Options) (*circuit.Circuit, []qasm.Diagnostic, error) {
	c, diagnostics, err := withinMemory(ctx, qasm.CompileContext, source, options)
	if c == nil && err == nil {
		err = Invalid(diagnostics)
	}
	return c, diagnostics, err
}

// Check is Compile for validation. An invalid program gives a nil circuit and no
// error: there is one only if memory or ctx ran out before there was an answer.
func Check(ctx context.Context, source string, options qasm.Options) (*circuit.Circuit, []qasm.Diagnostic, error) {
	return withinMemory(ctx, qasm.CheckContext, source, options)
}

// circuitMemory is the size of a job's circuits if that is a large part of the
// limit, and otherwise 0: a long circuit on few qubits should not count as wide.
func circuitMemory(point pointJob, task Task) int64 {
	j, ok := point.(*circuitJob)
	if !ok || task.MaxMemory == 0 {
		return 0
	}
	ops := len(j.written.Ops)
	if j.runs != j.written {
		ops += len(j.runs.Ops)
	}
	if size := int64(ops) * bytesPerOp; size > task.MaxMemory/concurrentShare {
		return size
	}
	return 0
}

type compiler func(context.Context, string, qasm.Options) (*circuit.Circuit, []qasm.Diagnostic)

func withinMemory(ctx context.Context, compile compiler, source string, options qasm.Options) (*circuit.Circuit, []qasm.Diagnostic, error) {
	shared := options
	shared.MaxMemory /= concurrentShare
	c, diagnostics := compile(ctx, source, shared)
	if slices.ContainsFunc(diagnostics, isOutOfMemory) {
		select {
		case largeCompile <- struct{}{}:
			defer func() { <-largeCompile }()
			c, diagnostics = compile(ctx, source, options)
		case <-ctx.Done():
		}
	}
	if c == nil && ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if i := slices.IndexFunc(diagnostics, isOutOfMemory); i >= 0 {
		return nil, diagnostics, &Refusal{Code: memory.Code, Message: locate(diagnostics[i]), Diagnostics: diagnostics}
	}
	return c, diagnostics, nil
}

func isOutOfMemory(d qasm.Diagnostic) bool { return d.Code == memory.Code }
