package qasm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/sim/circuit"
)

// Diagram draws a circuit as text: a wire for each qubit, with time running to
// the right. It folds the wires to fit a width in columns; 0 means no folding.
func Diagram(c *circuit.Circuit, width int) string {
	if c.NumQubits == 0 {
		return ""
	}
	d := &drawing{names: newNames(c), next: make([]int, c.NumQubits), maxLayers: min(maxLayers, max(maxCells/c.NumQubits, 1))}
	d.add(c.Ops)
	names, margin := make([]string, c.NumQubits), 0
	for q := range names {
		names[q] = shorten(d.names.qubit(q)) + ": "
		margin = max(margin, columns(names[q]))
	}
	var pages []string
	for rest := d.layers; len(rest) > 0 || pages == nil; {
		fit := len(rest)
		if width > 0 {
			fit = layersThatFit(rest, width-margin-len("->"))
		}
		pages = append(pages, drawPage(names, margin, rest[:fit], fit < len(rest)))
		rest = rest[fit:]
	}
	if d.omitted > 0 {
		pages = append(pages, fmt.Sprintf("… and %d more operations\n", d.omitted))
	}
	return strings.Join(pages, "\n")
}

const (
	maxLayers = 2000
	// maxCells bounds wires times layers, so that a wide circuit shows fewer layers.
	maxCells = 200_000
	maxLabel = 32
)

// A layer is a column of the diagram. Its rows alternate between wires and the
// gaps below them.
type layer struct {
	marks []string
	width int
}

type drawing struct {
	names     names
	maxLayers int
	layers    []layer
	// next has the first free layer of each wire.
	next    []int
	omitted int
}

func (d *drawing) add(ops []circuit.Op) {
	for i := range ops {
		if d.omitted > 0 {
			d.omitted += len(ops) - i
			return
		}
		switch op := &ops[i]; op.Kind {
		case circuit.Apply:
			d.put(gateMarks(op), "│", "┼")
		case circuit.Measure:
			d.put(map[int]string{op.Qubits[0]: strings.TrimSuffix("M→"+shorten(d.names.bit(op.Bit)), "→")}, "", "")
		case circuit.Reset:
			d.putOn(operands(op), "|0⟩", "")
		case circuit.Barrier:
			if len(op.Params) > 0 {
				d.putOn(operands(op), delay(op), "")
			} else {
				d.putOn(operands(op), "░", "░")
			}
		case circuit.Noise:
			d.putOn(operands(op), "noise", "│")
		case circuit.If, circuit.While:
			d.addBlock(op)
		case circuit.Compute:
			d.addStep(op)
		default:
			d.putAcross(nil, keywords[op.Kind])
		}
	}
}

// operands lists the qubits of an operation in rising order.
func operands(op *circuit.Op) []int { return slices.Compact(slices.Sorted(op.Operands())) }

func (d *drawing) addStep(op *circuit.Op) {
	label, qubits := strings.TrimSuffix(op.Block.Step.String(), ";"), operands(op)
	if step, ok := op.Block.Step.(*expand.Step); ok {
		call := step.Call
		call.Qubits, qubits = nil, step.Qubits()
		label = strings.TrimSuffix(call.Format(func(g *expand.Gate) string { return g.Name }, nil), ";")
	}
	if len(qubits) == 0 {
		d.putAcross(nil, "["+shorten(label)+"]")
		return
	}
	d.put(numbered(qubits, shorten(label)), "│", "┼")
}

// addBlock draws a branch or a loop between braces that span its wires.
func (d *drawing) addBlock(op *circuit.Op) {
	qubits := operands(op)
	d.putAcross(qubits, fmt.Sprintf("%s (%s) {", keywords[op.Kind], shorten(op.Block.Condition.String())))
	d.add(op.Block.Body)
	if len(op.Block.Else) > 0 {
		d.putAcross(qubits, "} else {")
		d.add(op.Block.Else)
	}
	d.putAcross(qubits, "}")
}

// putAcross draws classical work in a layer of its own, on the given wires or
// else on the first.
func (d *drawing) putAcross(qubits []int, label string) {
	if len(qubits) == 0 {
		qubits = []int{0}
	}
	d.align()
	marks := map[int]string{}
	for _, q := range qubits {
		marks[q], label = label, "┆"
	}
	d.put(marks, "┆", "")
	d.align()
}

func (d *drawing) align() {
	for q := range d.next {
		d.next[q] = len(d.layers)
	}
}

func (d *drawing) putOn(qubits []int, label, link string) {
	marks := map[int]string{}
	for _, q := range qubits {
		marks[q] = label
	}
	d.put(marks, link, "")
}

// put draws marks on wires in the first layer that is free. Between the
// outermost, link fills the gaps and crossing marks the other wires.
func (d *drawing) put(marks map[int]string, link, crossing string) {
	if len(marks) == 0 {
		return
	}
	wires := slices.Sorted(maps.Keys(marks))
	top, bottom := wires[0], wires[len(wires)-1]
	at := slices.Max(d.next[top : bottom+1])
	if at == d.maxLayers || d.omitted > 0 {
		d.omitted++
		return
	}
	if at == len(d.layers) {
		d.layers = append(d.layers, layer{marks: make([]string, 2*len(d.next))})
	}
	l := &d.layers[at]
	for q := top; q <= bottom; q++ {
		l.marks[2*q], d.next[q] = cmp.Or(marks[q], crossing), at+1
		l.width = max(l.width, columns(l.marks[2*q]))
		if q < bottom {
			l.marks[2*q+1] = link
		}
	}
}

func layersThatFit(layers []layer, available int) (n int) {
	for n < len(layers) && (n == 0 || layers[n].width+1 <= available) {
		available -= layers[n].width + 1
		n++
	}
	return n
}

func drawPage(names []string, margin int, layers []layer, continues bool) string {
	var page strings.Builder
	for row := range 2*len(names) - 1 {
		name, fill, end := "", " ", ""
		if row%2 == 0 {
			name, fill = names[row/2], "─"
			if continues {
				end = "»"
			}
		}
		var line strings.Builder
		line.WriteString(strings.Repeat(" ", margin-columns(name)) + name + fill)
		for _, l := range layers {
			spare := l.width - columns(l.marks[row])
			line.WriteString(strings.Repeat(fill, spare/2) + l.marks[row] + strings.Repeat(fill, spare-spare/2+1))
		}
		page.WriteString(strings.TrimRight(line.String()+end, " ") + "\n")
	}
	return page.String()
}
