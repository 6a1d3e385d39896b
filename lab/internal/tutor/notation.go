package tutor

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"regexp"
	"strconv"
	"strings"
)

// maxQubits bounds an exercise, whose every input may be tried.
const maxQubits = 10

var (
	typography = strings.NewReplacer("−", "-", "–", "-", "⟩", ">", "〉", ">", "π", "pi", "√", "sqrt", "·", "*", "×", "*", "⊗", "*",
		" ", "", "\t", "")
	number    = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)`)
	functions = map[string]func(complex128) complex128{
		"sqrt": cmplx.Sqrt, "exp": cmplx.Exp, "e^": cmplx.Exp, "cos": cmplx.Cos, "sin": cmplx.Sin,
	}
	namedKets = map[string]vector{
		"0": {1, 0}, "1": {0, 1}, "+": {1 / math.Sqrt2, 1 / math.Sqrt2}, "-": {1 / math.Sqrt2, -1 / math.Sqrt2},
		"i": {1 / math.Sqrt2, 1i / math.Sqrt2}, "+i": {1 / math.Sqrt2, 1i / math.Sqrt2}, "-i": {1 / math.Sqrt2, -1i / math.Sqrt2},
	}
)

// parseKet reads a state as it is written on paper, such as
// (|00⟩ + e^(iπ/4)|11⟩)/√2. It does not normalise it.
func parseKet(text string) (vector, error) {
	v, err := evaluate(text)
	switch {
	case err != nil:
		return nil, err
	case len(v) == 1:
		return nil, fmt.Errorf("%q is a number, not a state such as |01⟩", text)
	case !(v.norm() > 1e-9) || math.IsInf(v.norm(), 0):
		return nil, fmt.Errorf("%q is not a state: its length is %v", text, v.norm())
	}
	return v, nil
}

// parseProbability reads 0.25, 1/4, 25% and the like.
func parseProbability(text string) (float64, error) {
	v, err := evaluate(text)
	if err != nil {
		return 0, err
	}
	p := real(v[0])
	if len(v) == 1 && p >= 0 && p <= 1+1e-9 {
		return p, nil
	}
	return 0, fmt.Errorf("%q is not a probability from 0 to 1", strings.TrimSpace(text))
}

// A formula is text being evaluated. A number is a vector of length one, so
// that one product serves for numbers, scaling and tensor products.
type formula struct {
	rest string
	err  error
}

func evaluate(text string) (vector, error) {
	f := formula{rest: typography.Replace(text)}
	v := f.sum()
	if f.rest != "" {
		f.fail(fmt.Errorf("%q is unexpected", f.rest))
	}
	if f.err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", strings.TrimSpace(text), f.err)
	}
	return v, nil
}

// fail keeps the first error, and empties the text so that every loop ends.
func (f *formula) fail(err error) vector {
	if f.err == nil {
		f.err = err
	}
	f.rest = ""
	return vector{1}
}

func (f *formula) take(token string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, token)
	return found
}

func (f *formula) sum() vector {
	total := f.term()
	for f.rest != "" && f.rest[0] != ')' {
		term := f.term()
		if len(term) != len(total) {
			return f.fail(errors.New("its terms have different numbers of qubits"))
		}
		for i := range total {
			total[i] += term[i]
		}
	}
	return total
}

func (f *formula) term() vector {
	product := vector{1}
	if !f.take("+") && f.take("-") {
		product = vector{-1}
	}
	product = f.times(product, f.factor())
	for f.rest != "" && !strings.ContainsAny(f.rest[:1], "+-)") {
		if f.take("/") {
			product = product.scaled(1 / f.scalar())
		} else {
			f.take("*")
			product = f.times(product, f.factor())
		}
	}
	return product
}

func (f *formula) times(high, low vector) vector {
	if len(high)*len(low) > 1<<maxQubits {
		return f.fail(fmt.Errorf("it has more than %d qubits", maxQubits))
	}
	var product vector
	for _, a := range high {
		product = append(product, low.scaled(a)...)
	}
	return product
}

func (f *formula) scalar() complex128 {
	v := f.factor()
	if len(v) != 1 {
		f.fail(errors.New("a state stands where a number is needed"))
	}
	return v[0]
}

func (f *formula) factor() vector {
	digits := number.FindString(f.rest)
	if digits != "" {
		f.take(digits)
		x, _ := strconv.ParseFloat(digits, 64) // the pattern admits only numbers
		if f.take("%") {
			x /= 100
		}
		return vector{complex(x, 0)}
	}
	for name, function := range functions {
		if f.take(name) {
			return vector{function(f.scalar())}
		}
	}
	switch {
	case f.take("pi"):
		return vector{math.Pi}
	case f.take("i"):
		return vector{1i}
	case f.take("|"):
		return f.ket()
	case f.take("("):
		v := f.sum()
		if !f.take(")") {
			return f.fail(errors.New("a ) is missing"))
		}
		return v
	case f.rest == "":
		return f.fail(errors.New("it ends too soon"))
	}
	return f.fail(fmt.Errorf("%q is unexpected", f.rest))
}

func (f *formula) ket() vector {
	label, rest, closed := strings.Cut(f.rest, ">")
	if !closed || label == "" {
		return f.fail(errors.New("a ket is written |01⟩ or |01>"))
	}
	f.rest = rest
	v, ok := namedKets[label]
	if ok {
		return v
	}
	v = vector{1}
	for _, symbol := range label {
		if !strings.ContainsRune("01+-", symbol) {
			return f.fail(errors.New("a ket holds only 0, 1, + and -, or is |i⟩ or |-i⟩"))
		}
		v = f.times(v, namedKets[string(symbol)])
	}
	return v
}
