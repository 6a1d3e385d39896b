package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// A circuitObject is a circuit as a list of gates. It runs as the OpenQASM that
// it prints to, so its record is like any other.
type circuitObject struct {
	NumQubits  *int         `json:"num_qubits,omitempty"`
	Gates      []gateObject `json:"gates"`
	MeasureAll bool         `json:"measure_all" default:"true"`

	// The rest is here so that quantum_create_circuit's reply is accepted as it
	// stands. When its gates were truncated, its qasm has them all.
	NumGates     int            `json:"num_gates"`
	Measurements map[string]int `json:"measurements"`
	QASM         string         `json:"qasm"`
	Truncation
}

type gateObject struct {
	GateType   string    `json:"gate_type" required:"true" help:"A built-in gate, such as H, X, RZ, CNOT or SWAP."`
	Target     int       `json:"target" required:"true"`
	Control    *int      `json:"control,omitempty" help:"Makes a gate controlled; for SWAP, the other qubit."`
	Controls   []int     `json:"controls,omitempty" help:"Several control qubits."`
	Parameter  *float64  `json:"parameter,omitempty" help:"The angle, in radians."`
	Parameters []float64 `json:"parameters,omitempty" help:"Several angles."`
}

type createCircuitArgs struct {
	Template   string       `json:"template" enum:"bell,ghz,qft" code:"UNKNOWN_TEMPLATE"`
	NumQubits  *int         `json:"num_qubits" help:"Needed without a template. bell has 2 by default, and ghz and qft 3."`
	Gates      []gateObject `json:"gates" code:"INVALID_GATE"`
	MeasureAll bool         `json:"measure_all" default:"true" help:"End by measuring every qubit."`
	limited
}

func (l *Lab) createCircuit(ctx context.Context, args createCircuitArgs) (*circuitObject, error) {
	object := circuitObject{NumQubits: args.NumQubits, MeasureAll: args.MeasureAll, Measurements: map[string]int{}}
	if shape, ok := templates[args.Template]; ok {
		if object.NumQubits == nil {
			object.NumQubits = &shape.qubits
		}
		if err := l.checkWidth(object.NumQubits); err != nil {
			return nil, err
		}
		object.Gates = shape.gates(*object.NumQubits)
	}
	object.Gates = append(object.Gates, args.Gates...)
	c, err := l.build(ctx, object)
	if err != nil {
		return nil, err
	}
	if args.MeasureAll {
		for _, q := range measure(c, nil) {
			object.Measurements[strconv.Itoa(q)] = q
		}
	}
	object.NumGates, object.QASM = len(object.Gates), qasm.Print(c)
	if args.Limit == nil && shorten.Size(object) <= replyBudget {
		return &object, nil
	}
	return within(args.limited, func(limit int) (*circuitObject, error) {
		part := object
		part.Gates = wording.First(object.Gates, limit)
		if limit < object.NumGates {
			part.cut("qasm has all the gates, and is what runs")
		}
		return &part, nil
	})
}

type simulateArgs struct {
	Circuit circuitObject `json:"circuit" required:"true" code:"INVALID_CIRCUIT" help:"num_qubits and gates, or quantum_create_circuit's reply."`
	Shots   int           `json:"shots" default:"1024" min:"1" max:"100000"`
	sampling
}

type measureArgs struct {
	simulateArgs
	Qubits []int `json:"qubits" help:"The qubits to measure; all by default."`
}

func (l *Lab) simulateObject(ctx context.Context, args simulateArgs) (*CircuitReply, error) {
	return l.measureObject(ctx, measureArgs{simulateArgs: args})
}

func (l *Lab) measureObject(ctx context.Context, args measureArgs) (*CircuitReply, error) {
	c, err := l.build(ctx, args.Circuit)
	if err != nil {
		return nil, err
	}
	if err := checkQubits("qubits", args.Qubits, c.NumQubits, codeInvalidArgument); err != nil {
		return nil, err
	}
	params := l.circuitParams(args.Shots, args.sampling)
	params.MeasuredQubits = measure(c, args.Qubits)
	r := l.newRecord(ctx, "gates", compute.Simulator, args.labels)
	r.Source, r.Params, r.Seed = qasm.Print(c), mustEncode(params), drawSeed(args.Seed)
	return l.sample(ctx, r, args.sampling, false)
}

// measure ends c by measuring the qubits, or all if there are none, and
// returns those that it measured.
func measure(c *circuit.Circuit, qubits []int) []int {
	if len(qubits) == 0 {
		for q := range c.NumQubits {
			qubits = append(qubits, q)
		}
	}
	c.NumBits, c.BitRegisters = len(qubits), []circuit.Register{{Name: "c", Size: len(qubits)}}
	for bit, q := range qubits {
		c.Measure(q, bit)
	}
	return qubits
}

// build returns an object's gates as a circuit that measures nothing.
func (l *Lab) build(ctx context.Context, object circuitObject) (*circuit.Circuit, error) {
	if object.Truncated {
		return l.buildFromText(ctx, object.QASM)
	}
	if err := l.checkWidth(object.NumQubits); err != nil {
		return nil, err
	}
	c := circuit.New(*object.NumQubits, 0)
	for i, gate := range object.Gates {
		op, err := gate.op(fmt.Sprintf("gates[%d]", i), c.NumQubits)
		if err != nil {
			return nil, err
		}
		c.Ops = append(c.Ops, op)
	}
	return c, nil
}

func (l *Lab) buildFromText(ctx context.Context, source string) (*circuit.Circuit, error) {
	written, _, err := compute.Compile(ctx, source, l.compileOptions(nil))
	if err != nil {
		return nil, err
	}
	c := circuit.New(written.NumQubits, 0)
	c.Ops = written.Ops
	for len(c.Ops) > 0 && c.Ops[len(c.Ops)-1].Kind == circuit.Measure {
		c.Ops = c.Ops[:len(c.Ops)-1]
	}
	if slices.ContainsFunc(c.Ops, func(op circuit.Op) bool { return op.Kind != circuit.Apply }) {
		return nil, refuse(codeInvalidCircuit, "a circuit object holds only gates: give this qasm to run_circuit")
	}
	return c, nil
}

func (l *Lab) checkWidth(qubits *int) error {
	switch {
	case qubits == nil:
		return refuse(codeMissingNumQubits, "num_qubits is missing: say how many qubits the circuit has")
	case *qubits < 1:
		return refuse(codeInvalidCircuit, "num_qubits must be at least 1, not %d", *qubits)
	case *qubits > l.config.MaxQubits:
		return refuse(codeInvalidCircuit, "a circuit of %d qubits exceeds the limit of %d", *qubits, l.config.MaxQubits)
	}
	return nil
}

// checkQubits refuses a qubit that does not exist, and one named twice.
func checkQubits(where string, qubits []int, width int, repeatCode string) error {
	for i, q := range qubits {
		if q < 0 || q >= width {
			return refuse(codeQubitOutOfRange, "%s: qubit %d is out of range: the circuit has qubits 0 to %d", where, q, width-1)
		}
		if slices.Contains(qubits[:i], q) {
			return refuse(repeatCode, "%s: qubit %d is named twice", where, q)
		}
	}
	return nil
}

func (g gateObject) op(where string, width int) (circuit.Op, error) {
	name := strings.ToLower(strings.TrimSpace(g.GateType))
	gate := circuit.Lookup(name)
	if gate == nil {
		hint := ""
		if nearest := circuit.Nearest(name, gateNames()); nearest != "" {
			hint = fmt.Sprintf("; did you mean '%s'?", nearest)
		}
		return circuit.Op{}, refuse(codeInvalidGate, "%s: gate '%.60s' is not supported%s Supported gates: %s",
			where, g.GateType, cmp.Or(hint, "."), strings.Join(gateNames(), ", "))
	}
	qubits, params := slices.Concat(optional(g.Control), g.Controls, []int{g.Target}), slices.Concat(optional(g.Parameter), g.Parameters)
	if err := checkQubits(where, qubits, width, codeInvalidGate); err != nil {
		return circuit.Op{}, err
	}
	if len(qubits) < gate.Qubits {
		return circuit.Op{}, refuse(codeInvalidGate, "%s: %s acts on %d qubits, but has %d: name the others in control or controls",
			where, g.GateType, gate.Qubits, len(qubits))
	}
	if len(params) != len(gate.Params) {
		return circuit.Op{}, refuse(codeInvalidGate, "%s: %s takes %s in parameter or parameters, but has %d",
			where, g.GateType, wording.Count(len(gate.Params), "angle"), len(params))
	}
	extra := len(qubits) - gate.Qubits
	op := circuit.Op{Gate: gate, Params: params, Qubits: qubits[extra:]}
	for _, q := range qubits[:min(extra, len(qubits)-1)] {
		op.Controls |= 1 << q
	}
	return op, nil
}

func optional[T any](value *T) []T {
	if value == nil {
		return nil
	}
	return []T{*value}
}
