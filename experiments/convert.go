package experiments

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments/internal/sheet"
)

// Users' columns, brought into the units of the experiments.

// Beyond these sizes, the squares in a fit leave the range of a float.
const minValue, maxValue = 1e-60, 1e60

// otherUnits are those that measured columns come in. Fits take them as they
// are, but for percent and decibels.
var otherUnits = []string{"%", "db", "dbm", "v", "mv", "uv", "µv", "a.u.", "au"}

func isUnit(text string) bool {
	_, ok := findUnit(text)
	return ok || slices.Contains(otherUnits, strings.ToLower(text))
}

var bracketed = regexp.MustCompile(`[(\[]\s*([^()\[\]]*?)\s*[)\]]\s*$`)

// unitIn finds the unit in a heading such as "Delay (µs)", "delay_us" or "f / GHz".
func unitIn(heading string) string {
	for _, word := range slices.Backward(words(heading)) {
		if isUnit(word) {
			return word
		}
	}
	return ""
}

// convert reads a column in the unit that the experiment wants.
func (r *reading) convert(c sheet.Column, wanted column) ([]float64, error) {
	numbers, err := r.file.Numbers(c)
	if err != nil {
		return nil, err
	}
	stated, err := r.statedUnit(c, wanted, numbers)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		factor, err := conversion(cmp.Or(n.Unit, stated), wanted)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", c, err)
		}
		if math.Abs(n.Value) > maxValue {
			return nil, fmt.Errorf("line %d, %v: %g is too large to be a measurement", r.file.Line(i), c, n.Value)
		}
		if math.Abs(n.Value) < minValue {
			n.Value = 0
		}
		values[i] = n.Value
		if factor != 1 {
			values[i] = round(n.Value*factor, 15)
		}
	}
	return values, nil
}

// conversion is the factor from a unit, which may be empty, to a column's own.
func conversion(name string, wanted column) (float64, error) {
	to, hasUnit := findUnit(wanted.unit)
	from, _ := findUnit(name)
	switch {
	case name == "%" && !hasUnit:
		return 0.01, nil
	case name == "" || !hasUnit && (wanted.name == "" || wanted.words == signalWords || from.name == ""):
		return 1, nil
	case !hasUnit:
		return 0, fmt.Errorf("it is in %s, but %s have no unit; is this the right experiment?", from.name, wanted.name)
	case from.dimension != to.dimension:
		return 0, fmt.Errorf("%s is not a unit of %s, as %s need; is this the right experiment?", quote(name), to.dimension, wanted.name)
	}
	return round(from.size/to.size, 15), nil
}

// statedUnit is the unit of the cells that have none of their own.
func (r *reading) statedUnit(c sheet.Column, wanted column, numbers []sheet.Number) (string, error) {
	stated, given := unitIn(c.Heading), r.data.XUnit
	if wanted.unit == "" {
		return stated, nil
	}
	if given != "" {
		a, _ := findUnit(stated)
		b, _ := findUnit(given)
		if stated != "" && a != b {
			return "", fmt.Errorf("x_unit is %s, but the heading of %v says %s", quote(given), c, stated)
		}
		return given, nil
	}
	inner := bracketed.FindStringSubmatch(c.Heading)
	if inner != nil && inner[1] != "" && !isUnit(strings.TrimPrefix(inner[1], "in ")) {
		return "", fmt.Errorf("the unit of %v is unknown; give it in x_unit, such as %s", c, wanted.unit)
	}
	largest := 0.0
	for _, n := range numbers {
		if n.Unit == "" && math.Abs(n.Value) > largest {
			largest = math.Abs(n.Value)
		}
	}
	if stated == "" && largest > 0 {
		stated = likelyUnit(largest, wanted.unit)
		r.warnings = append(r.warnings, Problem{"x_unit", fmt.Sprintf("the %s state no unit, and were taken as %s; "+
			"if that is wrong, set x_unit", wanted.name, stated)})
	}
	return stated, nil
}

// likelyUnit departs from the usual one only for sizes that no qubit has.
func likelyUnit(largest float64, usual string) string {
	switch {
	case usual == "GHz" && largest > 1e8:
		return "Hz"
	case usual == "GHz" && largest > 1e5:
		return "kHz"
	case usual == "GHz" && largest > 100:
		return "MHz"
	case usual == microseconds && largest < 0.005:
		return "s"
	case usual == "rad" && largest > 45:
		return "deg"
	}
	return usual
}
