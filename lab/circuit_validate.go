package lab

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
)

// typeQASM is the type of a record whose circuit came as text.
const typeQASM = "qasm"

// program is the arguments that give a circuit as text.
type program struct {
	Circuit string `json:"circuit" required:"true" help:"The OpenQASM 2 or 3 source text."`
	inputValues
}

type inputValues struct {
	Inputs map[string]any `json:"inputs,omitempty" help:"Values of the program's input declarations, by name."`
}

// validationParams is the params of a validation's record.
type validationParams struct {
	inputValues
	compute.Choice
}

type validateCircuitArgs struct {
	program
	backendArgument
	labels
}

// A CircuitVerdict says whether a program is valid, and how large it is.
type CircuitVerdict struct {
	IsValid       bool              `json:"is_valid"`
	Diagnostics   []qasm.Diagnostic `json:"diagnostics"`
	NumQubits     int               `json:"num_qubits"`
	NumGates      int               `json:"num_gates"`
	Depth         int               `json:"depth"`
	GateCounts    map[string]int    `json:"gate_counts"`
	TwoQubitGates int               `json:"two_qubit_gates"`
	// Backend is the one that would run the circuit, or "auto" if only a run can tell.
	Backend string `json:"backend"`
}

// ValidationReply is the reply of validate_circuit.
type ValidationReply struct {
	Receipt
	CircuitVerdict
	Truncation
}

// CheckCircuit is validate_circuit without a record, for an editor that asks
// at every keystroke.
func (l *Lab) CheckCircuit(source string, inputs map[string]any) CircuitVerdict {
	verdict, _ := l.checkCircuit(context.Background(), source, validationParams{inputValues{inputs}, l.choose(compute.Auto)}) // a diagnostic gives the same reason
	return verdict
}

func (l *Lab) checkCircuit(ctx context.Context, source string, params validationParams) (CircuitVerdict, error) {
	task := compute.Task{Source: source, MaxQubits: l.config.MaxQubits, MaxMemory: l.memory.Capacity()}
	c, diagnostics, backend, err := compute.Validate(ctx, task, params.Choice, params.Inputs)
	verdict := CircuitVerdict{IsValid: c != nil, Diagnostics: append([]qasm.Diagnostic{}, diagnostics...), GateCounts: map[string]int{}, Backend: backend}
	if verdict.IsValid {
		verdict.NumQubits, verdict.NumGates, verdict.Depth = c.NumQubits, c.NumGates(), c.Depth()
		verdict.GateCounts, verdict.TwoQubitGates = c.GateCounts()
	}
	return verdict, err
}

func (l *Lab) validateCircuit(ctx context.Context, args validateCircuitArgs) (*ValidationReply, error) {
	r := l.newRecord(ctx, typeQASM, "", args.labels)
	params := validationParams{args.inputValues, l.choose(args.Backend)}
	if compute.BackendOf(args.Backend).OnDevice {
		current, err := l.setup(ctx)
		if err != nil {
			return nil, err
		}
		params.MaxQubits = current.Device.Qubits
	}
	r.Source, r.Params = args.Circuit, mustEncode(params)
	if err := l.run(ctx, r, deliveryOptions{}); err != nil {
		return nil, err
	}
	reply := &ValidationReply{Receipt: l.receipt(r)}
	err := decode(r.Results, &reply.CircuitVerdict)
	if few := fewDiagnostics(reply.Diagnostics); len(few) < len(reply.Diagnostics) {
		reply.cut(fmt.Sprintf("qca_history_show with a larger limit gives all %d diagnostics", len(reply.Diagnostics)))
		reply.Diagnostics = few
	}
	return reply, err
}

func (l *Lab) prepareCircuitCheck(ctx context.Context, r *store.Record) (*job, error) {
	var params validationParams
	if err := decode(r.Params, &params); err != nil {
		return nil, err
	}
	verdict, err := l.checkCircuit(ctx, r.Source, params)
	if err != nil {
		return nil, err
	}
	summary := "valid: " + wording.Count(verdict.NumQubits, "qubit") + ", " + wording.Count(verdict.NumGates, "gate")
	if !verdict.IsValid {
		summary = "invalid: " + compute.Invalid(verdict.Diagnostics).Message
	}
	return finishedJob(compute.Result{Summary: summary, Failed: !verdict.IsValid, Results: mustEncode(verdict)}), nil
}

// fewDiagnostics keeps as many as fit in a reply, errors before warnings.
func fewDiagnostics(all []qasm.Diagnostic) []qasm.Diagnostic {
	const budget = replyBudget - maxMessageSize
	if shorten.Size(all) <= budget {
		return all
	}
	var few []qasm.Diagnostic
	size := 0
	for _, severity := range []string{"error", "warning"} {
		for _, d := range all {
			if d.Severity == severity && size+shorten.Size(d) < budget {
				few, size = append(few, d), size+shorten.Size(d)+1
			}
		}
	}
	return few
}
