package qasm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/sim/circuit"
)

// Print writes a circuit as OpenQASM 3 that compiles to the same state, global
// phase included. Noise, and a gate that is only a matrix, are written as Amazon
// Braket's pragmas. Readout errors and results are not written.
func Print(c *circuit.Circuit) string {
	p := &printer{circuit: withPortableNames(c), gateNames: map[any]string{}, taken: map[string]bool{}}
	p.names = newNames(p.circuit)
	declarations := p.declarations()
	var body strings.Builder
	p.operations(&body, c.Ops, p.names.qubit, "")
	return "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n" + p.definitions.String() + declarations + body.String()
}

type printer struct {
	circuit     *circuit.Circuit
	names       names
	definitions strings.Builder
	// gateNames has the gates that are defined so far, and taken all global names.
	gateNames map[any]string
	taken     map[string]bool
}

// withPortableNames renames the registers that version 3 would refuse.
func withPortableNames(c *circuit.Circuit) *circuit.Circuit {
	renamed := *c
	renamed.QubitRegisters, renamed.BitRegisters = slices.Clone(c.QubitRegisters), slices.Clone(c.BitRegisters)
	for _, registers := range [][]circuit.Register{renamed.QubitRegisters, renamed.BitRegisters} {
		for i := range registers {
			registers[i].Name = compile.Portable(registers[i].Name)
		}
	}
	return &renamed
}

func (p *printer) declarations() string {
	var text strings.Builder
	outputs := map[string]bool{}
	for _, o := range p.circuit.Outputs {
		outputs[compile.Portable(o.Name)] = true
	}
	declare := func(r circuit.Register, declaration string) {
		p.taken[r.Name] = true
		if outputs[r.Name] {
			text.WriteString("output ")
		}
		text.WriteString(declaration + "\n")
	}
	for _, r := range p.circuit.QubitRegisters {
		if r.Size > 0 && r.Name[0] != '$' {
			declare(r, registerDeclaration("qubit", r))
		}
	}
	for _, r := range p.circuit.BitRegisters {
		declare(r, registerDeclaration("bit", r))
	}
	for _, v := range p.circuit.Variables {
		declare(v.Register, v.Declaration)
	}
	return text.String()
}

func registerDeclaration(keyword string, r circuit.Register) string {
	if r.Scalar {
		return fmt.Sprintf("%s %s;", keyword, r.Name)
	}
	return fmt.Sprintf("%s[%d] %s;", keyword, r.Size, r.Name)
}

func (p *printer) operations(out *strings.Builder, ops []circuit.Op, qubit func(int) string, indent string) {
	for i := range ops {
		out.WriteString(indent)
		switch op := &ops[i]; op.Kind {
		case circuit.If, circuit.While:
			p.control(out, op, indent)
		default:
			out.WriteString(p.operation(op, qubit))
		}
		out.WriteByte('\n')
	}
}

func (p *printer) control(out *strings.Builder, op *circuit.Op, indent string) {
	block := func(ops []circuit.Op) {
		out.WriteString("{\n")
		p.operations(out, ops, p.names.qubit, indent+"  ")
		out.WriteString(indent + "}")
	}
	fmt.Fprintf(out, "%s (%s) ", keywords[op.Kind], op.Block.Condition)
	block(op.Block.Body)
	if otherwise := op.Block.Else; len(otherwise) > 0 {
		out.WriteString(" else ")
		if len(otherwise) == 1 && otherwise[0].Kind == circuit.If {
			p.control(out, &otherwise[0], indent)
		} else {
			block(otherwise)
		}
	}
}

var keywords = map[circuit.Kind]string{
	circuit.Reset: "reset", circuit.Barrier: "barrier", circuit.If: "if", circuit.While: "while",
	circuit.Break: "break", circuit.Continue: "continue", circuit.End: "end",
}

func (p *printer) operation(op *circuit.Op, qubit func(int) string) string {
	switch op.Kind {
	case circuit.Apply:
		return p.application(op, qubit)
	case circuit.Measure:
		if bit := p.names.bit(op.Bit); bit != "" {
			return bit + " = measure " + qubit(op.Qubits[0]) + ";"
		}
		return "measure " + qubit(op.Qubits[0]) + ";"
	case circuit.Barrier:
		if len(op.Params) > 0 {
			return statement(delay(op), op.Qubits, qubit)
		}
	case circuit.Noise:
		return pragma("noise kraus", op.Block.Kraus, op.Qubits, qubit)
	case circuit.Compute:
		if step, ok := op.Block.Step.(*expand.Step); ok {
			return step.Call.Format(p.defineOwn, qubit)
		}
		return op.Block.Step.String()
	}
	return statement(keywords[op.Kind], op.Qubits, qubit)
}

// pragma writes matrices on qubits, which Braket lists from the highest bit down.
func pragma(head string, matrices []circuit.Matrix, qubits []int, name func(int) string) string {
	entry := func(z complex128) string { return fmt.Sprintf("%g%+gim", real(z), imag(z)) }
	row := func(entries circuit.Matrix) string { return "[" + expand.Join(entries, entry) + "]" }
	matrix := func(m circuit.Matrix) string {
		return "[" + expand.Join(slices.Collect(slices.Chunk(m, 1<<len(qubits))), row) + "]"
	}
	highestFirst := slices.Clone(qubits)
	slices.Reverse(highestFirst)
	return "#pragma braket " + head + "(" + expand.Join(matrices, matrix) + ") " + expand.Join(highestFirst, name)
}

func delay(op *circuit.Op) string { return fmt.Sprintf("delay[%.12gus]", op.Params[0]*1e6) }

func statement(head string, qubits []int, name func(int) string) string {
	if len(qubits) == 0 {
		return head + ";"
	}
	return head + " " + expand.Join(qubits, name) + ";"
}

func (p *printer) application(op *circuit.Op, qubit func(int) string) string {
	root := op.Gate
	for root.Base != nil {
		root = root.Base
	}
	ones, zeros := op.ControlQubits()
	head := controlWords("ctrl", len(ones)) + controlWords("negctrl", len(zeros)) + strings.TrimSuffix(op.Gate.Name, root.Name) + p.define(root)
	if len(op.Params) > 0 {
		head += "(" + expand.Join(op.Params, formatAngle) + ")"
	}
	return statement(head, slices.Concat(ones, zeros, op.Qubits), qubit)
}

func controlWords(word string, n int) string {
	switch n {
	case 0:
		return ""
	case 1:
		return word + " @ "
	default:
		return fmt.Sprintf("%s(%d) @ ", word, n)
	}
}

// define returns the name to call a gate by, once any definition is written.
func (p *printer) define(g *circuit.Gate) string {
	if name, ok := p.gateNames[g]; ok {
		return name
	}
	switch {
	case g.Body != nil:
		var body strings.Builder
		p.operations(&body, g.Body, expand.OperandName, "  ")
		return p.writeGate(g, g.Name, 0, g.Qubits, body.String())
	case circuit.Lookup(g.Name) == nil:
		operands := make([]int, g.Qubits)
		for i := range operands {
			operands[i] = i
		}
		return p.writeGate(g, "unitary", 0, g.Qubits, "  "+pragma("unitary", []circuit.Matrix{g.Matrix(nil)}, operands, expand.OperandName)+"\n")
	case g.Definition != "":
		renamed := *g
		renamed.Name = p.nameGate(g, g.Name)
		p.definitions.WriteString(compile.Definition(&renamed) + "\n")
		return renamed.Name
	}
	return g.Name
}

// defineOwn is define for a gate whose angles are not known before the run.
func (p *printer) defineOwn(g *expand.Gate) string {
	if g.Builtin != nil {
		return p.define(g.Builtin)
	}
	if name, ok := p.gateNames[g]; ok {
		return name
	}
	var body strings.Builder
	for i := range g.Body {
		body.WriteString("  " + g.Body[i].Format(p.defineOwn, expand.OperandName) + "\n")
	}
	return p.writeGate(g, g.Name, len(g.Params), g.Qubits, body.String())
}

func (p *printer) writeGate(g any, wanted string, params, qubits int, body string) string {
	name := p.nameGate(g, compile.Portable(wanted))
	fmt.Fprintf(&p.definitions, "%s {\n%s}\n", expand.Heading(name, expand.ParamNames(params), qubits), body)
	return name
}

func (p *printer) nameGate(g any, wanted string) string {
	name := wanted
	for n := 2; p.taken[name] || compile.Provides("stdgates.inc", name); n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	p.gateNames[g], p.taken[name] = name, true
	return name
}
