package sim

import (
	"fmt"
	"regexp"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// An Observable is a weighted sum of Pauli strings.
type Observable struct {
	text  string
	terms pauli.Sum
}

// String returns the text that the observable was parsed from.
func (o Observable) String() string { return o.text }

// qubits is the size of the smallest circuit that o fits.
func (o Observable) qubits() (n int) {
	for _, term := range o.terms {
		if last := len(term.String) - 1; last >= 0 {
			n = max(n, term.String[last].Qubit+1)
		}
	}
	return n
}

var namePattern = regexp.MustCompile(`^\s*([\pL_][\pL\pN_.-]{0,63})\s*=`)

// ObservableName returns the NAME of a text "NAME = EXPRESSION", and otherwise "".
func ObservableName(text string) string {
	if match := namePattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// ParseObservable reads a sum of Pauli strings for a circuit of so many qubits.
// A string has a letter for every qubit, qubit 0 rightmost ("ZZI"), or numbers
// its qubits ("Z0 Z3"), and may have a weight: "0.5*XX - 1.2 ZI + 3". It also reads
// what Qiskit, OpenFermion, PennyLane and Cirq print, and "NAME = " before any form.
func ParseObservable(text string, qubits int) (Observable, error) {
	return parseObservable(text, pauli.Numbering{Qubits: qubits})
}

// ParseObservableFor is [ParseObservable] in the circuit's own numbering, which
// differs from the engine's where the program names physical qubits such as $100.
func ParseObservableFor(text string, c *circuit.Circuit) (Observable, error) {
	return parseObservable(text, pauli.Numbering{Qubits: c.NumQubits, Numbers: c.QubitNumbers()})
}

func parseObservable(text string, numbering pauli.Numbering) (Observable, error) {
	terms, err := pauli.Parse(text[len(namePattern.FindString(text)):], numbering)
	if err != nil {
		return Observable{}, fmt.Errorf("observable %.60q: %w", text, err)
	}
	return Observable{text, terms}, nil
}
