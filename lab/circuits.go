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
		Description: "Run an OpenQASM 2 or 3 program and count its outcomes, on the ideal simulator or the noisy simulated device. " +
			bitOrder + " A program that never measures has all its qubits measured. " +
			"Above about 26 qubits, or with very many gates, use background.",
		method: typed((*Lab).runCircuit), prepare: (*Lab).prepareTask,
	}, {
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
	return &backendList{[]backend{{
		Name: compute.Simulator, Description: "An ideal statevector simulator.",
		MaxQubits: l.config.MaxQubits, SupportedGates: gateNames(), SimulationType: "statevector",
		Notes: "Mid-circuit measurement, reset and classical control are exact. " +
			"A state takes 16 × 2^qubits bytes in f64, and half that in f32.",
	}, {
		Name: compute.Device, Description: "The simulated device: transmons in a line, driven by the stored calibration.",
		MaxQubits: min(current.Device.Qubits, l.config.MaxQubits), SupportedGates: gateNames(), SimulationType: "noisy",
		Notes: fmt.Sprintf("Qubit i is Qi, and gates between distant qubits are routed along the line. It has relaxation, dephasing, "+
			"readout error and the coherent errors of calibration version %d. It gives counts only: no statevector or observables.",
			current.version),
	}}}, nil
}

func gateNames() []string {
	var names []string
	for _, gate := range circuit.Gates() {
		names = append(names, gate.Name)
	}
	return names
}
