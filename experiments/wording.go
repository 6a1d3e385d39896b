package experiments

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// plain writes a number to ten digits, which hides the noise of arithmetic.
func plain(x float64) string { return strconv.FormatFloat(x, 'g', 10, 64) }

// round keeps that many significant digits.
func round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// quote shows a user's value in a message.
func quote(value any) string { return strconv.Quote(clip(fmt.Sprint(value))) }

func clip(text string) string {
	if start := fmt.Sprintf("%.40s", text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

func inUnit(unit string) string {
	if unit == "" {
		return ""
	}
	return " in " + unit
}

// choices ends a message about an unknown name with the nearest known one, and
// all the others.
func choices(unknown string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	list := "choose from " + strings.Join(known, ", ")
	if nearest := circuit.Nearest(unknown, known); nearest != "" {
		return fmt.Sprintf("did you mean %s? If not, %s", nearest, list)
	}
	return list
}
