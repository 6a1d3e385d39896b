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
	register(Kind{Name: Validation, Type: Equivalence, HasProgram: true, title: title, summarise: summariseEquivalence})
	// The type of a refused call's record is its tool.
	register(Kind{Name: Validation, Type: "check_equivalence", HasProgram: true, title: title})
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
	r.Cautions = found.Warnings
	if json.Unmarshal(shown.Params, &params) == nil {
		r.Listings = append(r.Listings, Fact{"The other circuit", params.Other})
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
	r.Listings = append(r.Listings, Fact{"A program that prepares the counterexample", example.Preparation})
	return nil
}
