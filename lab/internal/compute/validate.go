package compute

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// Validate checks a task's source for a backend. It returns a nil circuit for an
// invalid program, and the backend that would run a valid one, if that is known.
func Validate(ctx context.Context, task Task, choice Choice, inputs map[string]any) (*circuit.Circuit, []qasm.Diagnostic, string, error) {
	options, backend := choice.CompileOptions(task, inputs), BackendOf(choice.Backend)
	c, diagnostics, err := Check(ctx, task.Source, options)
	if c == nil || backend.Bounded {
		return c, diagnostics, backend.Name, err
	}
	whole := qasm.Diagnostic{Line: 1, Column: 1, Severity: "warning"}
	if limit := choice.statevectorQubits(task); backend.Name == Auto {
		if c.NumQubits <= limit && !c.Noisy() {
			return c, diagnostics, Simulator, nil
		}
		if c.NumQubits > limit {
			whole.Message = fmt.Sprintf("a circuit of %d qubits exceeds the statevector's limit of %d: it runs only if it is Clifford, "+
				"has few nonzero amplitudes, or has little entanglement", c.NumQubits, limit)
			diagnostics = append(diagnostics, whole)
		}
	}
	// With an input still open, the gates are not known.
	if bound, _, _ := Compile(ctx, task.Source, options); bound != nil {
		plan, err := sim.Prepare(ctx, bound, choice.simOptions(task))
		if err == nil {
			return c, diagnostics, plan.Backend(), nil
		}
		whole.Severity, whole.Message = "error", err.Error()
		return nil, append(diagnostics, whole), backend.Name, ctx.Err()
	}
	return c, diagnostics, backend.Name, ctx.Err()
}
