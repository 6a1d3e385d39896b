package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/mps"
	"github.com/qlab/qlab/sim/internal/sparsewide"
	"github.com/qlab/qlab/sim/internal/stabilizer"
	"github.com/qlab/qlab/sim/internal/statevector"
)

// The backends that this package's own choices name.
const (
	// Auto is the statevector for a circuit without noise that is within
	// Options.MaxQubits, and otherwise the fastest backend that is exact.
	Auto = "auto"
	// Statevector is what the empty name means.
	Statevector = "local_simulator"

	stabilizerName, sparseName, mpsName = "stabilizer", "sparse", "mps"
)

// A Backend is one way to simulate.
type Backend struct {
	Name, Description, SimulationType, Notes string
	MaxQubits                                int
	// Version rises whenever a circuit and a seed may give other numbers.
	Version int

	// method is nil for the statevector, whose form depends on the run.
	method method.Method
}

var backends = []Backend{{
	Name: Statevector, SimulationType: "statevector", MaxQubits: statevector.MaxQubits, Version: 2,
	Description: "A statevector simulator, for any circuit.",
	Notes: "Mid-circuit measurement, reset and classical control are exact. Noise runs as a density matrix or as trajectories. " +
		"A state takes 16 × 2^qubits bytes in f64, and half that in f32.",
}, {
	Name: stabilizerName, SimulationType: "stabilizer", MaxQubits: stabilizer.MaxQubits, Version: 1, method: stabilizer.Method{},
	Description: "A stabilizer tableau with Pauli frames, for Clifford circuits with Pauli noise.",
	Notes: "Exact, with any classical control. A Clifford gate may be written in any way, such as rz(pi/2); " +
		"any other gate or noise is refused by name.",
}, {
	Name: sparseName, SimulationType: "sparse_statevector", MaxQubits: sparsewide.MaxQubits, Version: 1, method: sparsewide.Method{},
	Description: "A list of the nonzero amplitudes, for arithmetic, W states and others that have few.",
	Notes:       "Exact, for any gate. It stops when the list passes the memory limit. Noise runs as trajectories.",
}, {
	Name: mpsName, SimulationType: "matrix_product_state", MaxQubits: mps.MaxQubits, Version: 1, method: mps.Method{},
	Description: "A matrix product state, for wide circuits with little entanglement.",
	Notes: "Without max_bond it is exact (total discarded weight under 1e-10) or refuses. With max_bond it truncates, " +
		"and gives a fidelity estimate. Noise runs as trajectories.",
}}

// Backends lists the backends, the statevector first. Auto is not among them.
func Backends() []Backend { return slices.Clone(backends) }

func lookupBackend(name string) (*Backend, error) {
	names := []string{Auto}
	for i := range backends {
		if backends[i].Name == name || name == "" {
			return &backends[i], nil
		}
		names = append(names, backends[i].Name)
	}
	return nil, fmt.Errorf("unknown backend %q: use one of %s", name, strings.Join(names, ", "))
}

func widestBackend() (qubits int) {
	for _, b := range backends {
		qubits = max(qubits, b.MaxQubits)
	}
	return qubits
}
