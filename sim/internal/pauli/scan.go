package pauli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Numbering says which qubits a text may name.
type Numbering struct {
	Qubits int
	// Numbers, unless nil, has the text's number for each qubit. A lower number that
	// it lacks is a qubit that nothing acts on, and so is |0⟩.
	Numbers []int
}

// A scanner reads text that is in upper case, with single spaces.
type scanner struct {
	rest string
	Numbering
	// width is one more than the highest number, and index is the inverse of Numbers.
	width int
	index map[int]int
	// total is the sum of the weights' sizes, which bounds the expectation.
	total float64
}

func newScanner(text string, numbering Numbering) *scanner {
	s := &scanner{Numbering: numbering, width: numbering.Qubits}
	s.rest = strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, "−", "-")), " "))
	if numbering.Numbers != nil {
		s.index = map[int]int{}
		for qubit, number := range numbering.Numbers {
			s.index[number], s.width = qubit, max(s.width, number+1)
		}
	}
	return s
}

// take consumes a match of the pattern and the space after it, and returns the
// match's groups, or nil.
func (s *scanner) take(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(s.rest)
	if match != nil {
		s.rest = strings.TrimPrefix(s.rest[len(match[0]):], " ")
	}
	return match
}

// skip consumes a prefix and the space after it, and reports whether it was there.
func (s *scanner) skip(prefix string) bool {
	rest, ok := strings.CutPrefix(s.rest, prefix)
	if ok {
		s.rest = strings.TrimPrefix(rest, " ")
	}
	return ok
}

func (s *scanner) unexpected() error {
	const want = `write Pauli strings of I, X, Y and Z, such as "ZZI", "Z0 Z2" or "0.5*XX - 1.2*ZI"`
	if s.rest == "" {
		return errors.New("a Pauli string is missing; " + want)
	}
	return fmt.Errorf("unexpected %.12q; %s", s.rest, want)
}

const decimal = `(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?`

var (
	// A complex number is in parentheses, except in a list. NumPy names its type.
	plainNumber   = regexp.MustCompile(`^(` + decimal + `)(J)?`)
	complexNumber = `([+-]? ?` + decimal + `)(J)?(?: ?([+-] ?` + decimal + `)[JI])?`
	bareNumber    = regexp.MustCompile(`^` + complexNumber)
	wrappedNumber = regexp.MustCompile(`^(?:NP\.(?:COMPLEX|FLOAT)\d+)?\( ?` + complexNumber + ` ?\)`)
)

// weight reads a number in one of the forms given, and reports whether there was one.
func (s *scanner) weight(forms ...*regexp.Regexp) (weight float64, found bool, err error) {
	for _, form := range forms {
		match := s.take(form)
		if match == nil {
			continue
		}
		parse := func(text string) float64 {
			value, _ := strconv.ParseFloat(strings.ReplaceAll(text, " ", ""), 64)
			return value
		}
		weight, imaginary := parse(match[1]), 0.0
		if match[2] != "" {
			weight, imaginary = 0, weight
		}
		if len(match) > 3 {
			imaginary += parse(match[3])
		}
		s.total += math.Abs(weight)
		switch {
		case s.total > math.MaxFloat64/2:
			return 0, true, fmt.Errorf("the weight %.20s is too large", match[1])
		case math.Abs(imaginary) > 1e-12*max(math.Abs(weight), 1e-3): // more than rounding leaves
			return 0, true, fmt.Errorf("the weight %.40s is not real, so the observable is not Hermitian", strings.ToLower(match[0]))
		}
		return weight, true, nil
	}
	return 1, false, nil
}

// A builder collects a string's letters by the text's own numbers.
type builder struct {
	*scanner
	factors String
	seen    map[int]bool
	// zero says that X or Y acts on a qubit that stays |0⟩.
	zero bool
}

var letters = map[byte]Letter{'X': X, 'Y': Y, 'Z': Z}

func (b *builder) addNumbered(letter byte, digits string) error {
	number, err := strconv.Atoi(digits)
	switch {
	case err != nil || number >= b.width:
		return fmt.Errorf("qubit %.20s is out of range for %d qubits", digits, b.width)
	case b.seen[number]:
		return fmt.Errorf("qubit %d appears twice in one Pauli string", number)
	case b.seen == nil:
		b.seen = map[int]bool{}
	}
	b.seen[number] = true
	b.add(letter, number)
	return nil
}

func (b *builder) add(letter byte, number int) {
	qubit, used := b.index[number]
	switch {
	case letter == 'I':
	case b.index == nil:
		b.factors = append(b.factors, Factor{number, letters[letter]})
	case used:
		b.factors = append(b.factors, Factor{qubit, letters[letter]})
	default:
		b.zero = b.zero || letter != 'Z'
	}
}

// addLetters takes a letter for each number, or for each qubit in use.
func (b *builder) addLetters(text string) error {
	if text != "I" && len(text) != b.width && len(text) != b.Qubits {
		return fmt.Errorf(`%.60q has length %d and the circuit has %d qubits; `+
			`give a letter for each, qubit 0 rightmost, or number them as in "Z0 Z2"`, text, len(text), b.width)
	}
	for i := range len(text) {
		number := i
		if len(text) != b.width && text != "I" {
			number = b.Numbers[i]
		}
		b.add(text[len(text)-1-i], number)
	}
	return nil
}

func (b *builder) term(weight float64) Term {
	if b.zero {
		return Term{}
	}
	slices.SortFunc(b.factors, func(a, b Factor) int { return a.Qubit - b.Qubit })
	return Term{weight, b.factors}
}
