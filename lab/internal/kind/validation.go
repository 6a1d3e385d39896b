package kind

import (
	"encoding/json"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/qasm"
)

func init() {
	register(Kind{Name: Validation, HasProgram: true, title: validationTitle, summarise: typed(summariseVerdict), form: validationForm})
}

func validationTitle(recordType, _ string) string {
	switch {
	case recordType == "qasm":
		return "circuit check"
	case strings.Contains(recordType, "validate"): // a refused call's type is its tool
		return recordType
	}
	return recordType + "_check"
}

// A verdict is the results of checking a circuit or an experiment's parameters.
type verdict struct {
	Diagnostics      []qasm.Diagnostic
	NumQubits        int `json:"num_qubits"`
	NumGates         int `json:"num_gates"`
	Depth            int
	TwoQubitGates    *int `json:"two_qubit_gates"`
	Errors, Warnings []experiments.Problem
}

func summariseVerdict(r *Report, v verdict) {
	r.Diagnostics, r.Errors, r.Cautions = v.Diagnostics, messages(v.Errors), messages(v.Warnings)
	if v.NumQubits > 0 {
		r.addSize(v.NumQubits, v.NumGates, v.Depth)
		if v.TwoQubitGates != nil {
			r.addCount("Two-qubit gates", *v.TwoQubitGates)
		}
	}
}

func validationForm(r Shown) Form { return experimentOrCircuit(r.Type, r.Params) }

func experimentOrCircuit(name string, params json.RawMessage) Form {
	if _, known := experiments.Lookup(name); known {
		return Form{Experiment: name, Params: params}
	}
	return Form{Circuit: true, Params: params}
}
