package kind

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

// Equivalence is the type of check_equivalence's records.
const Equivalence = "equivalence"

func init() {
	title := func(_, _ string) string { return "equivalence check" }
	form := func(r Shown) Form { return Form{Circuit: true, Equivalence: true, Params: r.Params} }
	register(Kind{Name: Validation, Type: Equivalence, HasProgram: true, HasAnswer: true, title: title, form: form, summarise: summariseEquivalence})
	// The type of a refused call's record is its tool.
	register(Kind{Name: Validation, Type: "check_equivalence", HasProgram: true, title: title, form: form})
}

func summariseEquivalence(r *Report, shown Shown) error {
	var found compute.EquivalenceResults
	var params compute.EquivalenceParams
	if err := json.Unmarshal(shown.JSON, &found); err != nil {
		return err
	}
	verdict := found.Verdict()
	r.Stats = append(r.Stats, Stat{Name: "Verdict", Value: strings.ToUpper(verdict[:1]) + verdict[1:]}, Stat{Name: "Method", Value: strings.ReplaceAll(found.Method, "_", " ")})
	r.addCount("Qubits", found.NumQubits)
	if found.GlobalPhase != nil {
		r.Stats = append(r.Stats, Stat{"Global phase", compute.ExpectationText(*found.GlobalPhase, 0, 6), "rad"})
	}
	r.Answer, r.Cautions = new(found.Equivalent != nil && *found.Equivalent), found.Warnings
	if json.Unmarshal(shown.Params, &params) == nil {
		r.Other = params.Other
	}
	example := found.Counterexample
	if example == nil {
		return nil
	}
	if example.Input != "" {
		r.addFact("Counterexample", "Input", wording.Clip(example.Input, 200))
	}
	if example.Distance != nil {
		r.addFact("Counterexample", "Trace distance", fmt.Sprintf("%.3g", *example.Distance))
	}
	r.Preparation = example.Preparation
	return nil
}
