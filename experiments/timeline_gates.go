package experiments

import (
	"fmt"
	"math"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/native"
	"github.com/qlab/qlab/sim/circuit"
)

// How a timeline turns gates into pulses, and routes them along the line.

func (t *timeline) gate(op *circuit.Op) error {
	if op.Gate.Name == "id" {
		t.reserve(device.PulseWidth, op.Qubits[0])
		return nil
	}
	gates, err := native.Decompose(op)
	if err != nil {
		return fmt.Errorf("line %d: %w", op.Line, err)
	}
	t.playNative(gates)
	return nil
}

func (t *timeline) playNative(gates []native.Gate) {
	for _, g := range gates {
		if g.Matrix != nil {
			t.pulse(g.Matrix, g.A)
		} else {
			t.route(g.A, g.B)
			t.cz(min(t.siteOf(g.A), t.siteOf(g.B)))
		}
	}
}

// play returns what the qubit's calibrated pulse makes of a one-qubit gate, and
// that pulse. A turn about z takes none: it only changes the phase of later pulses.
func (q drivenQubit) play(m circuit.Matrix) (actual circuit.Matrix, pulse *device.Pulse) {
	before, turn, after := native.Euler(m)
	if turn == 0 {
		return m, nil
	}
	pulse = new(q.pulse(turn/math.Pi, math.Pi/2))
	return native.Product(native.Phase(after), native.Product(q.Unitary(*pulse), native.Phase(before))), pulse
}

func (t *timeline) pulse(m circuit.Matrix, qubit int) {
	s := &t.sites[t.siteOf(qubit)]
	actual, pulse := s.play(m)
	if pulse != nil {
		t.reserve(device.PulseWidth, qubit)
		s.precessed, s.leaked = s.free, s.LeakChance(*pulse) // the pulse's matrix holds its detuning
	}
	t.emit(unitaryOp(actual, qubit))
}

// cz acts on a site and the next.
func (t *timeline) cz(first int) {
	high, low := highAndLow(t.first + first)
	qubits, cz := []int{t.sites[high-t.first].qubit, t.sites[low-t.first].qubit}, t.czs[first]
	t.reserve(cz.duration, qubits...)
	t.emit(circuit.Op{Gate: cz.gate, Qubits: qubits})
	t.emit(circuit.Op{Kind: circuit.Noise, Qubits: qubits, Block: cz.leakage})
	t.changeCoupling(first, func(c *coupling) []circuit.Op {
		c.until[first] += cz.duration // the flux pulse's matrix holds the pair's ZZ
		return nil
	})
}

// route moves one qubit along the line until it is beside another.
func (t *timeline) route(moving, fixed int) {
	for {
		from, to := t.siteOf(moving), t.siteOf(fixed)
		if from-to == 1 || to-from == 1 {
			return
		}
		if to < from {
			from--
		}
		t.swap(from)
		t.swaps = append(t.swaps, from)
	}
}

// swap exchanges the qubits of a site and the next by three noisy CXs. A
// perfect swap then gives each its own number back.
func (t *timeline) swap(first int) {
	a, b := &t.sites[first], &t.sites[first+1]
	hadamard := circuit.Lookup("h").Matrix(nil)
	for _, target := range []int{a.qubit, b.qubit, a.qubit} {
		t.pulse(hadamard, target)
		t.cz(first)
		t.pulse(hadamard, target)
	}
	t.emit(circuit.Op{Gate: circuit.Lookup("swap"), Qubits: []int{a.qubit, b.qubit}})
	a.qubit, b.qubit = b.qubit, a.qubit
	t.changeCoupling(first, func(c *coupling) []circuit.Op {
		c.qubits[first], c.qubits[first+1] = c.qubits[first+1], c.qubits[first]
		return nil
	})
}
