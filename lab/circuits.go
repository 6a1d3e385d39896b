package lab

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/sim/circuit"
)

const bitOrder = "In a counts key the first declared bit is rightmost, as in Qiskit."

func circuitTools() []Tool {
	return []Tool{{
		Name: "list_backends", Title: "List backends", ReadOnly: true, Idempotent: true,
		Description: "List the backends that run_circuit can use, with their limits and gates.",
		method:      typed((*Lab).listBackends),
	}, {
		Name: "validate_circuit", Title: "Validate a circuit", kind: kindValidation,
		Description: "Check an OpenQASM 2 or 3 program without running it. Gives every error and warning with its line and column, " +
			"and the circuit's size.",
		method: typed((*Lab).validateCircuit), prepare: (*Lab).prepareCircuitCheck,
	}, {
		Name: runCircuitTool, Title: "Run a circuit", kind: kindCircuit,
		Description: "Run an OpenQASM 2 or 3 program and count its outcomes, with or without noise. " +
			bitOrder + " A program that never measures has all its qubits measured. " +
			"Thousands of qubits run if the circuit is Clifford, sparse or little entangled. Use background for long runs.",
		method: typed((*Lab).runCircuit), prepare: (*Lab).prepareTask,
	}, optimizeTool(), equivalenceTool(), {
		Name: "quantum_create_circuit", Title: "Build a circuit", ReadOnly: true, Idempotent: true,
		Description: "Build a circuit object from a template, a list of gates, or a template followed by gates. " +
			"Pass the reply as it stands to quantum_simulate or quantum_measure, or its qasm to run_circuit.",
		method: typed((*Lab).createCircuit),
	}, {
		Name: "quantum_simulate", Title: "Simulate a circuit object", kind: kindCircuit,
		Description: "Run a circuit object and measure all its qubits. In a counts key qubit 0 is rightmost.",
		method:      typed((*Lab).simulateObject), prepare: (*Lab).prepareTask,
	}, {
		Name: "quantum_measure", Title: "Measure a circuit object", kind: kindCircuit,
		Description: "Run a circuit object and measure the chosen qubits. In a counts key qubits[0] is rightmost.",
		method:      typed((*Lab).measureObject), prepare: (*Lab).prepareTask,
	}}
}

type backendList struct {
	Backends []backend `json:"backends"`
}

type backend struct {
	Name           string   `json:"name"`
	Description    string   `json:"description"`
	MaxQubits      int      `json:"max_qubits"`
	SupportedGates []string `json:"supported_gates"`
	SimulationType string   `json:"simulation_type"`
	Notes          string   `json:"notes"`
}

func (l *Lab) listBackends(ctx context.Context, _ noArguments) (*backendList, error) {
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	list := &backendList{}
	for _, b := range compute.Backends() {
		entry := backend{b.Name, b.Description, b.Limit(l.config.MaxQubits), gateNames(), b.SimulationType, b.Notes}
		if b.OnDevice {
			entry.MaxQubits = min(entry.MaxQubits, current.Device.Qubits)
			entry.Notes += fmt.Sprintf(" The calibration is version %d.", current.version)
		}
		list.Backends = append(list.Backends, entry)
	}
	return list, nil
}

// Backends names the backends, the default first.
func Backends() []string {
	names := []string{compute.Auto}
	for _, b := range compute.Backends() {
		if b.Name != compute.Auto {
			names = append(names, b.Name)
		}
	}
	return names
}

func gateNames() []string {
	var names []string
	for _, gate := range circuit.Gates() {
		names = append(names, gate.Name)
	}
	return names
}
