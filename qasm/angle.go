package qasm

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// formatAngle writes an angle so that it reads back exactly, with pi if it can.
func formatAngle(x float64) string {
	if text, ok := multipleOfPi(x, "pi", "*", 0); ok {
		return text
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

var denominators = func() []float64 {
	list := []float64{1, 2, 3, 4, 5, 6}
	for power := 3; power <= 30; power++ {
		list = append(list, math.Ldexp(1, power))
	}
	return list
}()

// multipleOfPi writes x as a simple fraction of π, if it is within tolerance of one.
func multipleOfPi(x float64, pi, times string, tolerance float64) (string, bool) {
	const maxNumerator = 32
	for _, below := range denominators {
		above := math.Round(x * below / math.Pi)
		if math.Abs(above) > maxNumerator {
			break
		}
		if above == 0 || math.Abs(above*math.Pi/below-x) > tolerance*math.Abs(x) {
			continue
		}
		text := fmt.Sprintf("%.0f%s%s", above, times, pi)
		if math.Abs(above) == 1 {
			text = strings.Replace(text, "1"+times, "", 1)
		}
		if below > 1 {
			text += fmt.Sprintf("/%.0f", below)
		}
		return text, true
	}
	return "", false
}
