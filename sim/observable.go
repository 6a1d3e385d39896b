package sim

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// An Observable is a weighted sum of Pauli strings.
type Observable struct {
	text  string
	terms []weightedPauli
}

type weightedPauli struct {
	weight float64
	pauli
}

// A pauli has X on the qubits in x alone, Z on those in z alone, and Y on those
// in both.
type pauli struct{ x, z uint64 }

// phase is the factor by which the string differs from all its Zs followed by
// all its Xs: Y is iXZ.
func (p pauli) phase() complex128 {
	return [4]complex128{1, 1i, -1, -1i}[bits.OnesCount64(p.x&p.z)%4]
}

func (p *pauli) set(letter byte, qubit int) {
	if letter == 'X' || letter == 'Y' {
		p.x |= 1 << qubit
	}
	if letter == 'Z' || letter == 'Y' {
		p.z |= 1 << qubit
	}
}

// String returns the text that the observable was parsed from.
func (o Observable) String() string { return o.text }

// qubits is the size of the smallest circuit that o fits.
func (o Observable) qubits() (n int) {
	for _, term := range o.terms {
		n = max(n, bits.Len64(term.x|term.z))
	}
	return n
}

var (
	signPattern    = regexp.MustCompile(`^(?:[+-]\s*)*`)
	weightPattern  = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)\s*(\*\s*)?`)
	indexedPattern = regexp.MustCompile(`^([IXYZ])(?:_?(\d+)|\((\d+)\)|\[(\d+)\])\s*(\*\s*)?`)
	lettersPattern = regexp.MustCompile(`^([IXYZ]+)\s*`)
)

// ParseObservable reads a sum of Pauli strings for a circuit of so many qubits.
// A string has a letter for every qubit, qubit 0 rightmost ("ZZI"), or numbers
// its qubits ("Z0 Z3"), and may have a weight: "0.5*XX - 1.2 ZI + 3".
func ParseObservable(text string, qubits int) (Observable, error) {
	o := Observable{text: text}
	s := pauliScanner{qubits: qubits}
	s.rest = strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, "−", "-")), " "))
	for len(o.terms) == 0 || s.rest != "" {
		term, err := s.term(len(o.terms) == 0)
		if err != nil {
			return Observable{}, fmt.Errorf("observable %.60q: %w", text, err)
		}
		o.terms = append(o.terms, term)
	}
	return o, nil
}

type pauliScanner struct {
	rest   string
	qubits int
	// total is the sum of the weights' sizes, which bounds the expectation.
	total float64
}

// take consumes a match of the pattern and returns its groups, or nil.
func (s *pauliScanner) take(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(s.rest)
	if match != nil {
		s.rest = s.rest[len(match[0]):]
	}
	return match
}

func (s *pauliScanner) unexpected() error {
	const want = `write Pauli strings of I, X, Y and Z, such as "ZZI", "Z0 Z2" or "0.5*XX - 1.2*ZI"`
	if s.rest == "" {
		return errors.New("a Pauli string is missing; " + want)
	}
	return fmt.Errorf("unexpected %.12q; %s", s.rest, want)
}

func (s *pauliScanner) term(first bool) (term weightedPauli, err error) {
	signs := s.take(signPattern)[0]
	if signs == "" && !first {
		return term, s.unexpected()
	}
	term.weight = 1
	number := s.take(weightPattern)
	if number != nil {
		term.weight, err = strconv.ParseFloat(number[1], 64)
		if s.total += term.weight; err != nil || s.total > math.MaxFloat64/2 {
			return term, fmt.Errorf("the weight %.20s is too large", number[1])
		}
	}
	if strings.Count(signs, "-")%2 == 1 {
		term.weight = -term.weight
	}
	switch {
	case indexedPattern.MatchString(s.rest):
		term.pauli, err = s.indexed()
	case lettersPattern.MatchString(s.rest):
		term.pauli, err = s.letters()
	case number == nil || number[2] != "":
		err = s.unexpected()
	}
	return term, err
}

func (s *pauliScanner) indexed() (p pauli, err error) {
	var seen uint64
	for more := false; ; {
		match := s.take(indexedPattern)
		if match == nil && more {
			return p, s.unexpected()
		}
		if match == nil {
			return p, nil
		}
		digits := match[2] + match[3] + match[4]
		qubit, err := strconv.Atoi(digits)
		if err != nil || qubit >= min(s.qubits, maxQubits) {
			return p, fmt.Errorf("qubit %.20s is out of range for %d qubits", digits, s.qubits)
		}
		if seen>>qubit&1 == 1 {
			return p, fmt.Errorf("qubit %d appears twice in one Pauli string", qubit)
		}
		seen |= 1 << qubit
		p.set(match[1][0], qubit)
		more = match[5] != ""
	}
}

func (s *pauliScanner) letters() (p pauli, err error) {
	letters := s.take(lettersPattern)[1]
	if s.rest != "" && s.rest[0] != '+' && s.rest[0] != '-' {
		return p, s.unexpected()
	}
	if letters != "I" && len(letters) != s.qubits {
		return p, fmt.Errorf(`%.60q has length %d and the circuit has %d qubits; `+
			`give a letter for each, qubit 0 rightmost, or number them as in "Z0 Z2"`, letters, len(letters), s.qubits)
	}
	for i := range len(letters) {
		p.set(letters[i], len(letters)-1-i)
	}
	return p, nil
}
