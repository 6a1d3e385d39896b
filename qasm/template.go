package qasm

import (
	"context"
	"sync/atomic"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/sim/circuit"
)

// A Template is a program that is compiled once and given many values of its
// inputs. It compiles again only where new values change more than the gates'
// angles, as another loop count or branch does. Its circuits have the declared
// outputs only. Several goroutines may use it at once.
type Template struct {
	source string
	opts   Options
	latest atomic.Pointer[tracedProgram]
	// untraceable says that the program uses an input other than in an angle or a test.
	untraceable atomic.Bool
}

type tracedProgram struct {
	trace    *compile.Trace
	warnings []Diagnostic
}

// NewTemplate returns the template of a program. It ignores opts.Inputs.
func NewTemplate(source string, opts Options) *Template { return &Template{source: source, opts: opts} }

// A Binding is a template with values for its inputs.
type Binding struct {
	Circuit *circuit.Circuit
	// Differentiable says that Angles has all the ways in which the circuit changes
	// smoothly with the real inputs: those of type float or angle. It is false if one
	// is in a power, say, or in a formula with a measured value.
	Differentiable bool
	// Angles lists the gates' angles that depend on real inputs. They are in
	// Circuit.Unrotated, if that is set.
	Angles []circuit.Angle
	replay *compile.Replay
}

// Chain applies the chain rule to a differentiable binding. From a quantity's
// derivative by each of Angles, it returns the derivatives by each real input, an
// array's in row-major order.
func (b *Binding) Chain(byAngle []float64) map[string][]float64 { return b.replay.Chain(byAngle) }

// Bind returns what [CompileContext] does for these inputs.
func (t *Template) Bind(ctx context.Context, inputs map[string]any) (*Binding, []Diagnostic) {
	if b, warnings := t.latest.Load().bind(inputs); b != nil {
		return b, warnings
	}
	how := t.options(ctx, inputs)
	if !t.untraceable.Load() && len(t.source) <= maxSourceBytes {
		source := newSource(t.source)
		trace, report := compile.TraceProgram(source, how)
		if trace != nil {
			traced := &tracedProgram{trace, diagnostics(source, report)}
			t.latest.Store(traced)
			if b, warnings := traced.bind(inputs); b != nil && b.Circuit.NumQubits > 0 {
				return b, warnings
			}
			t.latest.Store(nil)
		}
		t.untraceable.Store(len(report.Errors) == 0)
	}
	c, diagnostics := build(t.source, how)
	if c == nil {
		return nil, diagnostics
	}
	return &Binding{Circuit: c}, diagnostics
}

func (t *Template) options(ctx context.Context, inputs map[string]any) compile.Options {
	how := t.opts.internal(ctx)
	how.Inputs, how.NoImplicitOutputs = inputs, true
	return how
}

func (p *tracedProgram) bind(inputs map[string]any) (*Binding, []Diagnostic) {
	if p == nil {
		return nil, nil
	}
	replay := p.trace.Replay(inputs)
	if replay == nil {
		return nil, nil
	}
	b := &Binding{Differentiable: true, replay: replay}
	b.Circuit, b.Angles = replay.Circuit()
	return b, p.warnings
}

// An Input is a variable that a program takes from outside.
type Input struct {
	Name string
	// Real says that its type is float or angle, or an array of those.
	Real bool
	// Shape is an array's sizes, and Size the number of its elements, or else 1.
	Shape []int
	Size  int
	// Values has the elements of a real input that was given, in row-major order.
	Values []float64
}

// Inputs lists the program's inputs in the order of their declarations, as far as
// it compiles. given may have values for any of them.
func (t *Template) Inputs(ctx context.Context, given map[string]any) []Input {
	if len(t.source) > maxSourceBytes {
		return nil
	}
	var inputs []Input
	for _, declared := range compile.Inputs(newSource(t.source), t.options(ctx, given)) {
		input := Input{Name: declared.Name, Real: declared.Type.Real(), Shape: declared.Dims, Size: 1}
		for _, length := range declared.Dims {
			input.Size *= length
		}
		for _, v := range declared.Values {
			if input.Real {
				input.Values = append(input.Values, v.Float())
			}
		}
		inputs = append(inputs, input)
	}
	return inputs
}
