package draw

import (
	"fmt"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	boxSize = 32
	gap     = 12
)

// A Diagram is a circuit's picture. The wires' names are apart from the gates,
// so that they stay in view while the gates scroll.
type Diagram struct {
	Names, Gates template.HTML
	// Shown counts the operations drawn, if the circuit was too long to draw whole.
	Shown int
	// Wires counts the qubits drawn, of Qubits. An operation on any other is left out.
	Wires, Qubits int
}

type pen struct {
	strings.Builder
	circuit *circuit.Circuit
	wires   int
	// pitch is the distance between wires, and edges are the columns' left sides.
	pitch float64
	edges []float64
}

func (p *pen) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *pen) text(class string, x, y float64, text string) {
	p.printf(`<text class="%s" x="%.0f" y="%.0f">%s</text>`, class, x, y, html.EscapeString(text))
}

func (p *pen) finish() template.HTML {
	p.WriteString(`</svg>`)
	defer p.Reset()
	return template.HTML(p.String())
}

func (p *pen) wire(qubit int) float64 { return (float64(qubit)+0.5)*p.pitch + 6 }

// Circuit draws c, or as much of its start as a reader could use. Each
// operation has data-step, its top-level operation's position from 1, and
// data-part, its place from 0 among the operations that that one holds.
func Circuit(c *circuit.Circuit) Diagram {
	l := arrange(c)
	p := &pen{circuit: c, wires: len(l.free), pitch: 48, edges: []float64{gap / 2}}
	if len(l.regions) > 0 {
		p.pitch = 60
	}
	for i, width := range l.widths {
		p.edges = append(p.edges, p.edges[i]+width+gap)
	}
	height := float64(p.wires)*p.pitch + 12
	d := Diagram{Names: p.names(height), Wires: p.wires, Qubits: c.NumQubits}
	p.printf(`<svg width="%.0f" height="%.0f" role="img" aria-label="Circuit diagram of %d qubits">`, p.edges[len(l.widths)]+gap, height, c.NumQubits)
	for q := range p.wires {
		p.printf(`<line class="wire" x2="100%%" y1="%.0f" y2="%.0[1]f"/>`, p.wire(q))
	}
	for _, r := range l.regions {
		p.region(r)
	}
	for _, s := range l.symbols {
		p.symbol(s)
	}
	d.Gates = p.finish()
	if l.full {
		d.Shown = len(l.symbols)
	}
	return d
}

func (p *pen) names(height float64) template.HTML {
	width := 0.0
	for q := range p.wires {
		width = max(width, textWidth(QubitName(p.circuit, q), largeText))
	}
	p.printf(`<svg width="%.0f" height="%.0f" aria-hidden="true">`, width+10, height)
	for q := range p.wires {
		p.text("wire-name", width+2, p.wire(q), QubitName(p.circuit, q))
	}
	return p.finish()
}

func (p *pen) region(r region) {
	x, y := p.edges[r.first]+2, p.wire(r.top)-boxSize/2-4
	p.printf(`<g class="region" data-tip="%s"><rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="8"/>`,
		html.EscapeString(clip(r.caption, 200)), x, y, p.edges[r.last+1]-2-x, p.wire(r.bottom)+boxSize/2+4-y)
	p.text("small", (p.edges[r.first]+p.edges[r.last+1])/2, y-7, clip(r.caption, maxCaption))
	p.WriteString(`</g>`)
}

func symbolWidth(op *circuit.Op) float64 {
	switch op.Kind {
	case circuit.Barrier:
		return 4
	case circuit.Apply:
		width := boxWidth(gateText(op))
		if op.Gate.Qubits-op.Gate.Controls > 1 && target(op.Gate) != "swap" {
			width += 16 // for the operands' numbers
		}
		return width
	case circuit.Compute:
		title, angles, _ := stepText(op)
		return boxWidth(title, angles)
	}
	return boxSize
}

func boxWidth(title, angles string) float64 {
	return max(boxSize, textWidth(title, largeText)+8, textWidth(angles, smallText)+8)
}

func (p *pen) symbol(s symbol) {
	class, tip := "other", Describe(p.circuit, s.op)
	var title, angles string
	switch s.op.Kind {
	case circuit.Apply:
		class = family(s.op.Gate)
	case circuit.Compute:
		title, angles, class = stepText(s.op)
	}
	if s.op.Line > 0 {
		tip += fmt.Sprintf("\nLine %d", s.op.Line)
	}
	p.printf(`<g class="op %s" transform="translate(%.0f)" data-step="%d" data-part="%d" data-tip="%s">`,
		class, (p.edges[s.column]+p.edges[s.column+1])/2, s.step, s.part, html.EscapeString(tip))
	top, bottom := p.wire(s.top), p.wire(s.bottom)
	switch s.op.Kind {
	case circuit.Apply:
		p.gate(s.op, top, bottom)
	case circuit.Measure:
		p.box(boxSize, top, top, "", "")
		p.printf(`<path class="link" d="M-9 %.0fa9 9 0 0 1 18 0m-9 1l7-12"/>`, top+1)
		p.text("small", 0, top+9, clip(strings.NewReplacer("[", "", "]", "").Replace(memberName(p.circuit.BitRegisters, s.op.Bit)), 5))
	case circuit.Reset:
		p.box(boxSize, top, top, "|0⟩", "")
	case circuit.Barrier:
		for _, q := range s.op.Qubits {
			if q < p.wires {
				p.printf(`<path class="barrier" d="M0 %.0fv%.0f"/>`, p.wire(q)-p.pitch/2, p.pitch)
			}
		}
	default:
		p.box(symbolWidth(s.op), top, bottom, title, angles)
	}
	p.WriteString(`</g>`)
}

func (p *pen) gate(op *circuit.Op, top, bottom float64) {
	if top != bottom {
		p.printf(`<path class="link" d="M0 %.0fV%.0f"/>`, top, bottom)
	}
	_, targets, ones, zeros := op.Action()
	name := target(op.Gate)
	title, angles := gateText(op)
	switch {
	case len(targets) == 0: // a controlled phase: the controls are all there is
		p.text("small", 0, bottom+14, angles)
	case name == "x" && ones|zeros != 0:
		p.printf(`<circle class="solid" cy="%.0f" r="12"/><path class="plus" d="M-7 %.0[1]fh14m-7-7v14"/>`, p.wire(targets[0]))
	case name == "z" && ones|zeros != 0:
		ones |= 1 << targets[0]
	case name == "swap":
		for _, q := range targets {
			p.printf(`<path class="link" d="M-7 %.0fl14 14m0-14l-14 14"/>`, p.wire(q)-7)
		}
	default:
		width := symbolWidth(op)
		p.box(width, p.wire(slices.Min(targets)), p.wire(slices.Max(targets)), title, angles)
		for i := 0; i < len(targets) && len(targets) > 1; i++ {
			p.text("small", 7-width/2, p.wire(targets[i]), strconv.Itoa(i))
		}
	}
	for q := range p.wires {
		if ones>>q&1 == 1 {
			p.printf(`<circle class="solid" cy="%.0f" r="5"/>`, p.wire(q))
		} else if zeros>>q&1 == 1 {
			p.printf(`<circle class="hollow" cy="%.0f" r="4.5"/>`, p.wire(q))
		}
	}
}

func (p *pen) box(width, top, bottom float64, title, angles string) {
	p.printf(`<rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="6"/>`, -width/2, top-boxSize/2, width, bottom-top+boxSize)
	centre := (top + bottom) / 2
	if angles != "" {
		p.text("small", 0, centre+8, angles)
		centre -= 6
	}
	if title != "" {
		p.text("name", 0, centre, title)
	}
}
