package kind

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

// addDerived lists a run's gradients, and the values of its result pragmas.
func (r *Report) addDerived(d compute.Derived) {
	const maxGradients = 4
	for _, key := range wording.First(slices.Sorted(maps.Keys(d.Gradients)), maxGradients) {
		table := fmt.Sprintf("Gradient of %s, by %s", wording.Clip(key, 40), strings.ReplaceAll(d.GradientMethod, "_", " "))
		r.addNumbers(table, "", d.Gradients[key])
		var stderrs Report
		stderrs.addNumbers(table, "", d.GradientErrors[key])
		for i, stderr := range wording.First(stderrs.Tables[table], maxListed) {
			r.Tables[table][i].Value += " ± " + stderr.Value
		}
	}
	for _, result := range wording.First(d.ResultTypes, maxListed) {
		value, _ := json.Marshal(result.Value) // it came from JSON
		text := wording.Clip(string(value), 300)
		if result.Value == nil {
			text = "in the array " + result.Array
		}
		if result.StandardError > 0 {
			text += fmt.Sprintf(" ± %.2g", result.StandardError)
		}
		r.addFact("Result pragmas", result.Text, text)
	}
}
