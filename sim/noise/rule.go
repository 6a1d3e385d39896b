package noise

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// A Rule adds a channel to some of a circuit's operations.
type Rule struct {
	// Channel is one of [Channels].
	Channel string
	// Gates lists built-in gates, "1q", "2q", "measure" or "reset". Nil means every gate.
	Gates []string
	// Qubits, unless nil, limits the rule to operations whose qubits are all listed,
	// in the program's own numbering.
	Qubits []int
	// Values has the channel's numbers by name, such as "p". Times are in µs.
	Values map[string]float64
	// Matrices are the operators of the channel "kraus". Those for one qubit act on
	// each of a gate's qubits, and wider ones on the gates of their width.
	Matrices []circuit.Matrix
}

const (
	depolarizing, kraus, readout = "depolarizing", "kraus", "readout"
	measure, reset               = "measure", "reset"
	// maxChannelQubits bounds a channel on several qubits, which has up to 4^n
	// operators of 4^n entries.
	maxChannelQubits = 5
)

// A channel is a row of the table of channels.
type channel struct {
	name  string
	takes []string
	// onOne gives the Kraus operators of a channel that acts on each qubit by itself.
	onOne func(v map[string]float64) []circuit.Matrix
}

var channels = []channel{
	{name: depolarizing, takes: []string{"p"}},
	{"bit_flip", []string{"p"}, func(v map[string]float64) []circuit.Matrix { return paulis(v["p"], 0, 0) }},
	{"phase_flip", []string{"p"}, func(v map[string]float64) []circuit.Matrix { return paulis(0, 0, v["p"]) }},
	{"amplitude_damping", []string{"p"}, func(v map[string]float64) []circuit.Matrix { return relax(1-v["p"], math.Sqrt(1-v["p"])) }},
	{"phase_damping", []string{"p"}, func(v map[string]float64) []circuit.Matrix { return relax(1, math.Sqrt(1-v["p"])) }},
	{"pauli", []string{"px", "py", "pz"}, func(v map[string]float64) []circuit.Matrix { return paulis(v["px"], v["py"], v["pz"]) }},
	{"thermal_relaxation", []string{"t1", "t2", "duration"}, func(v map[string]float64) []circuit.Matrix {
		return relax(math.Exp(-v["duration"]/v["t1"]), math.Exp(-v["duration"]/v["t2"]))
	}},
	{name: kraus},
	{name: readout, takes: []string{"p", "p1_given_0", "p0_given_1"}},
}

// Channels lists the names of the channels.
func Channels() (names []string) {
	for _, c := range channels {
		names = append(names, c.name)
	}
	return names
}

func paulis(x, y, z float64) []circuit.Matrix {
	return circuit.PauliChannel([]float64{1 - x - y - z, x, y, z})
}

// relax writes pure dephasing as a phase flip, whose chance a trajectory can draw
// without computing the state.
func relax(population, coherence float64) []circuit.Matrix {
	if population == 1 {
		return paulis(0, 0, (1-coherence)/2)
	}
	return slices.DeleteFunc(circuit.Relaxation(population, coherence), func(m circuit.Matrix) bool {
		return !slices.ContainsFunc(m, func(entry complex128) bool { return entry != 0 })
	})
}

func depolarize(p float64, qubits int) []circuit.Matrix {
	chances := slices.Repeat([]float64{math.Ldexp(p, -2*qubits)}, 1<<(2*qubits))
	chances[0] += 1 - p
	return circuit.PauliChannel(chances)
}

func unknown(what, name string, known []string) error {
	hint := ""
	if nearest := circuit.Nearest(name, known); nearest != "" {
		hint = fmt.Sprintf("; did you mean '%s'?", nearest)
	}
	return fmt.Errorf("unknown %s '%.60s'%s (known: %s)", what, name, hint, strings.Join(known, ", "))
}

// check returns the rule's row of the table, unless its values are wrong.
func (r Rule) check() (*channel, error) {
	i := slices.IndexFunc(channels, func(c channel) bool { return c.name == r.Channel })
	if i < 0 {
		return nil, unknown("channel", r.Channel, Channels())
	}
	c := &channels[i]
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		switch value := r.Values[name]; {
		case c.name == kraus:
			return nil, fmt.Errorf("it takes matrices, not %s", name)
		case !slices.Contains(c.takes, name):
			return nil, fmt.Errorf("it takes %s, not %s", strings.Join(c.takes, ", "), name)
		case name[0] == 'p' && !(value >= 0 && value <= 1):
			return nil, fmt.Errorf("%s is a probability, and must be from 0 to 1, not %g", name, value)
		case name[0] == 't' && !(value > 0):
			return nil, fmt.Errorf("%s must be above 0, not %g", name, value)
		case !(value >= 0):
			return nil, fmt.Errorf("%s must not be negative, and is %g", name, value)
		}
	}
	if r.Matrices != nil && c.name != kraus {
		return nil, errors.New("only the channel kraus takes matrices")
	}
	return c, r.checkTogether(c)
}

// checkTogether checks what one value cannot show.
func (r Rule) checkTogether(c *channel) error {
	v := r.Values
	_, hasP := v["p"]
	switch c.name {
	case kraus:
		if r.krausQubits() > maxChannelQubits {
			return fmt.Errorf("matrices on %d qubits exceed the limit of %d", r.krausQubits(), maxChannelQubits)
		}
		return circuit.CheckKraus(r.Matrices, r.krausQubits())
	case readout:
		if len(v) == 0 || hasP && len(v) > 1 {
			return errors.New("it needs p, or else p1_given_0 and p0_given_1")
		}
	case "pauli":
		if len(v) == 0 {
			return errors.New("it needs px, py or pz")
		}
		if sum := v["px"] + v["py"] + v["pz"]; sum > 1+1e-12 {
			return fmt.Errorf("px + py + pz is a probability, and must be at most 1, not %g", sum)
		}
	default:
		if len(v) < len(c.takes) {
			return fmt.Errorf("it needs %s", strings.Join(c.takes, ", "))
		}
		if v["t2"] > 2*v["t1"] {
			return fmt.Errorf("t2 (%g) must be at most twice t1 (%g)", v["t2"], v["t1"])
		}
	}
	return nil
}

func (r Rule) krausQubits() int {
	if len(r.Matrices) == 0 {
		return 1
	}
	return max((bits.Len(uint(len(r.Matrices[0])))-1)/2, 1)
}
