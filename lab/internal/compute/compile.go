package compute

import (
	"context"
	"slices"

	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// A program may take 1/concurrentShare of the memory limit while others compile.
// One that needs more holds largeCompile, so that they do not add up past the limit.
const concurrentShare = 8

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
