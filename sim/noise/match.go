package noise

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/qlab/qlab/sim/circuit"
)

// A matcher is a rule that has been checked against a circuit.
type matcher struct {
	Rule
	channel *channel
	// names has the gates and classes of gate that match, and qubits the engine's
	// qubits. Either is nil to match all.
	names  map[string]bool
	qubits map[int]bool
	// blocks holds the channel for each width, shared by all the operations. Steps
	// add noise while shots run, on any goroutine.
	blocks        [maxChannelQubits + 1]func() *circuit.Block
	onMeasurement func() *circuit.Block
	matched       atomic.Bool
}

func newMatcher(r Rule, c *circuit.Circuit) (m *matcher, err error) {
	m = &matcher{Rule: r}
	if m.channel, err = r.check(); err != nil {
		return nil, err
	}
	if m.names, err = gateNames(r); err != nil {
		return nil, err
	}
	if r.Qubits != nil {
		m.qubits = map[int]bool{}
		find := c.QubitFinder()
		for _, number := range r.Qubits {
			// A rule may describe a whole device, of which the program uses a part.
			if q, ok := find(number); ok {
				m.qubits[q] = true
			} else if number < 0 {
				return nil, fmt.Errorf("qubit %d is out of range", number)
			}
		}
	}
	for width := range m.blocks {
		m.blocks[width] = sync.OnceValue(func() *circuit.Block { return &circuit.Block{Kraus: m.operators(width)} })
	}
	m.onMeasurement = sync.OnceValue(func() *circuit.Block { return &circuit.Block{Kraus: m.operators(1), OnMeasurement: true} })
	return m, nil
}

var classes = []string{"1q", "2q", "3q", measure, reset}

func gateNames(r Rule) (map[string]bool, error) {
	if r.Gates == nil && r.Channel != readout {
		return nil, nil
	}
	names := map[string]bool{}
	for _, given := range r.Gates {
		name := strings.ToLower(strings.TrimSpace(given))
		gate := circuit.Lookup(given)
		if gate == nil {
			gate = circuit.Lookup(strings.Replace(name, "cnot", "cx", 1))
		}
		switch {
		case r.Channel == readout && name != measure:
			return nil, errors.New("it acts on measurements only, so leave gates out")
		case slices.Contains(classes, name):
			names[name] = true
		case gate != nil:
			names[gate.Name] = true
		default:
			known := slices.Clone(classes)
			for _, g := range circuit.Gates() {
				known = append(known, g.Name)
			}
			return nil, fmt.Errorf("%w. A program's own gates are expanded first", unknown("gate", given, known))
		}
	}
	if r.Channel == readout {
		names[measure] = true
	}
	return names, nil
}

// matches is given all of an operation's qubits.
func (m *matcher) matches(op *circuit.Op, qubits []int) bool {
	if m.qubits != nil && slices.ContainsFunc(qubits, func(q int) bool { return !m.qubits[q] }) {
		return false
	}
	switch width := len(qubits); {
	case m.Channel == kraus && m.krausQubits() > 1 && m.krausQubits() != width:
		return false
	case op.Kind == circuit.Measure:
		return m.names[measure]
	case op.Kind == circuit.Reset:
		return m.names[reset]
	case m.names == nil, width <= 3 && m.names[classes[width-1]]:
		return true
	}
	return m.names[nameOf(op, len(qubits))]
}

// nameOf returns the built-in gate that an operation is: "ctrl @ x" is cx.
func nameOf(op *circuit.Op, width int) string {
	controls := width - len(op.Qubits)
	if controls == 0 {
		return op.Gate.Name
	}
	if _, zeros := op.ControlQubits(); len(zeros) == 0 {
		if gate := circuit.Lookup(strings.Repeat("c", controls) + op.Gate.Name); gate != nil {
			return gate.Name
		}
	}
	return ""
}

// together reports whether the channel acts on all of a gate's qubits at once.
func (m *matcher) together() bool {
	return m.Channel == depolarizing || m.Channel == kraus && m.krausQubits() > 1
}

func (m *matcher) operators(width int) []circuit.Matrix {
	switch m.Channel {
	case depolarizing:
		return depolarize(m.Values["p"], width)
	case kraus:
		return m.Matrices
	}
	return m.channel.onOne(m.Values)
}

func (m *matcher) readout() circuit.Readout {
	if p, ok := m.Values["p"]; ok {
		return circuit.Readout{OneGivenZero: p, ZeroGivenOne: p}
	}
	return circuit.Readout{OneGivenZero: m.Values["p1_given_0"], ZeroGivenOne: m.Values["p0_given_1"]}
}
