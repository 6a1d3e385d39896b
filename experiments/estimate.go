package experiments

import (
	"fmt"
	"math"
	"strings"
)

// An Estimate is a fitted value. Its numbers are always finite.
type Estimate struct {
	Value  float64 `json:"value"`
	Stderr float64 `json:"stderr"`
	Unit   string  `json:"unit"`
	// Usable says that the value can be trusted within its error. A bad fit may
	// still have usable results, and a good one may leave a minor result loose.
	Usable bool `json:"usable"`
}

// String gives the error to two digits and the value to the same place, as in
// "52.31 ± 0.74 µs".
func (e Estimate) String() string {
	text := fmt.Sprintf("%.7g", e.Value)
	if e.Stderr > 0 {
		if decimals := 1 - int(math.Floor(math.Log10(e.Stderr))); decimals > 12 || max(math.Abs(e.Value), e.Stderr) >= 1e9 {
			text += fmt.Sprintf(" ± %.2g", e.Stderr)
		} else {
			text = fmt.Sprintf("%.*f ± %.[1]*[3]f", max(decimals, 0), e.Value, e.Stderr)
		}
	}
	return strings.TrimSpace(text + " " + e.Unit)
}
