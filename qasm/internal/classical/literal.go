package classical

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"strconv"
	"strings"
)

var errTooWide = fmt.Errorf("the number exceeds the limit of %d bits", MaxWidth)

// Constants are the names that every program knows.
var Constants = map[string]Value{
	"pi": OfFloat(math.Pi), "π": OfFloat(math.Pi), "tau": OfFloat(2 * math.Pi), "τ": OfFloat(2 * math.Pi),
	"euler": OfFloat(math.E), "ℇ": OfFloat(math.E), "true": OfBool(true), "false": OfBool(false),
}

// ParseInt reads an integer in any of the four bases.
func ParseInt(text string) (Value, error) {
	if len(text) == 1 && text[0]-'0' < 10 {
		return OfInt(int64(text[0] - '0')), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return OfInt(n), nil
	}
	if len(text) > 2*MaxWidth {
		return Value{}, errTooWide
	}
	base := 10 // a leading zero does not mean octal
	if strings.ContainsAny(text, "xXbBoO") {
		base = 0
	}
	n, ok := new(big.Int).SetString(strings.ReplaceAll(text, "_", ""), base)
	if !ok {
		return Value{}, errors.New("this is not a valid integer")
	}
	return checked(Type{Kind: Int}, n)
}

func checked(t Type, n *big.Int) (Value, error) {
	if n.BitLen() > MaxWidth+1 {
		return Value{}, errTooWide
	}
	return ofBig(t, n), nil
}

// ParseFloat reads a real number.
func ParseFloat(text string) (Value, error) {
	x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return Value{}, errors.New("this is not a valid number")
	}
	return finite(OfFloat(x))
}

// seconds has the length of each unit. An ideal device has no sample time, so
// dt is a nominal nanosecond.
var seconds = map[string]float64{"dt": 1e-9, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1}

// ParseDuration reads a number and its unit.
func ParseDuration(text string) (Value, error) {
	number := strings.TrimRight(text, "dtnuµμms")
	unit, ok := seconds[text[len(number):]]
	if !ok {
		return Value{}, errors.New("a duration needs a unit, as in 100ns")
	}
	v, err := ParseFloat(number)
	return Value{Type: Type{Kind: Duration}, number: v.number * unit}, err
}

// ParseBits reads a bit string, whose last digit is bit 0.
func ParseBits(text string) (Value, error) {
	digits := strings.ReplaceAll(text, "_", "")
	if digits == "" || strings.Trim(digits, "01") != "" {
		return Value{}, errors.New(`a string in quotes may hold only bits, as in "0110"`)
	}
	if len(digits) > MaxWidth {
		return Value{}, errTooWide
	}
	n, _ := new(big.Int).SetString(digits, 2)
	return ofBig(Type{Bit, int32(len(digits))}, n), nil
}

func finite(v Value) (Value, error) {
	if z := v.Complex(); cmplx.IsInf(z) || cmplx.IsNaN(z) {
		return Value{}, errors.New("the value is not finite: it is undefined, or exceeds a float's limit of 1.8e308")
	}
	return v, nil
}
