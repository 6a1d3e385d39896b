package pauli

import (
	"fmt"
	"regexp"
	"strings"
)

// Parse reads a sum of Pauli strings as people type it, or as other tools print it.
func Parse(text string, numbering Numbering) (Sum, error) {
	s := newScanner(text, numbering)
	if listStart.MatchString(s.rest) {
		return s.list()
	}
	var sum Sum
	for len(sum) == 0 || s.rest != "" {
		term, err := s.term(len(sum) == 0)
		if err != nil {
			return nil, err
		}
		sum = append(sum, term)
	}
	return sum, nil
}

var (
	signs = regexp.MustCompile(`^(?:[+-] ?)*`)
	// Z0, Z_0, Z(0) and Z[0]; PennyLane's PauliZ(wires=[0]); Cirq's Z(q(0)); and Z$0.
	numbered = regexp.MustCompile(`^(?:QML\.)?(?:PAULI)?([IXYZ])(?:[_$]?(\d+)|\((?:WIRES=)?(\d+)\)|\[(\d+)\]|\((?:WIRES=|Q)?[(\[](\d+)[)\]]\))`)
	lettered = regexp.MustCompile(`^[IXYZ]+`)
)

func (s *scanner) term(first bool) (Term, error) {
	sign := s.take(signs)[0]
	if sign == "" && !first {
		return Term{}, s.unexpected()
	}
	weight, weighted, err := s.weight(wrappedNumber, plainNumber)
	if err != nil {
		return Term{}, err
	}
	if strings.Count(sign, "-")%2 == 1 {
		weight = -weight
	}
	times, b := weighted && s.skip("*"), builder{scanner: s}
	closing := ""
	if s.skip("[") { // OpenFermion
		closing = "]"
	} else if s.skip("(") {
		closing = ")"
	}
	switch {
	case numbered.MatchString(s.rest):
		err = b.readNumbered()
	case lettered.MatchString(s.rest):
		text := s.take(lettered)[0]
		if s.rest != "" && !strings.ContainsAny(s.rest[:1], "+-"+closing) {
			return Term{}, s.unexpected()
		}
		err = b.addLetters(text)
	case closing != "]" && (!weighted || times):
		err = s.unexpected()
	}
	if err == nil && !s.skip(closing) {
		err = s.unexpected()
	}
	return b.term(weight), err
}

func (b *builder) readNumbered() error {
	for more := false; ; more = b.skip("*") || b.skip("@") {
		match := b.take(numbered)
		switch {
		case match == nil && more:
			return b.unexpected()
		case match == nil:
			return nil
		}
		if err := b.addNumbered(match[1][0], strings.Join(match[2:], "")); err != nil {
			return err
		}
	}
}

var (
	listStart = regexp.MustCompile(`^(?:SPARSEPAULIOP|[\[({ ]+['"])`)
	// The punctuation of a Python or JSON list says nothing that the order does not.
	punctuation = regexp.MustCompile(`^(?:SPARSEPAULIOP(?:\.FROM_(?:SPARSE_)?LIST)?|COEFFS ?=|NUM_QUBITS ?= ?\d+|[\[\](){},: ])*`)
	quoted      = regexp.MustCompile(`^['"]([IXYZ]*)['"]`)
	qubitList   = regexp.MustCompile(`^, ?\[([\d, ]*)\] ?,`)
	separator   = regexp.MustCompile(`^[,:]`)
)

// list reads Qiskit's forms: pairs such as [("ZZ", 0.5)], triples such as
// [("ZZ", [0, 3], 0.5)], and SparsePauliOp(['ZZ', 'XX'], coeffs=[0.5+0.j, 1.+0.j]).
func (s *scanner) list() (Sum, error) {
	var labels []builder
	var weights []float64
	for {
		weight, found, err := s.weight(wrappedNumber, bareNumber)
		switch {
		case err != nil:
			return nil, err
		case found:
			weights = append(weights, weight)
		case quoted.MatchString(s.rest):
			b := builder{scanner: s}
			if err := b.readLabel(); err != nil {
				return nil, err
			}
			labels = append(labels, b)
		case s.take(separator) != nil || s.take(punctuation)[0] != "":
		case s.rest != "" || labels == nil:
			return nil, s.unexpected()
		default:
			return join(labels, weights)
		}
	}
}

func (b *builder) readLabel() error {
	text := b.take(quoted)[1]
	qubits := b.take(qubitList)
	if qubits == nil {
		return b.addLetters(text)
	}
	numbers := strings.Fields(strings.ReplaceAll(qubits[1], ",", " "))
	if len(numbers) != len(text) {
		return fmt.Errorf("%.60q has %d letters, and its list has %d qubits", text, len(text), len(numbers))
	}
	for i, number := range numbers {
		if err := b.addNumbered(text[i], number); err != nil {
			return err
		}
	}
	return nil
}

func join(labels []builder, weights []float64) (sum Sum, _ error) {
	if weights != nil && len(weights) != len(labels) {
		return nil, fmt.Errorf("the list has %d Pauli strings and %d weights", len(labels), len(weights))
	}
	for i := range labels {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		sum = append(sum, labels[i].term(weight))
	}
	return sum, nil
}
