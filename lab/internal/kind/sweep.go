package kind

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

func init() {
	register(Kind{
		Name: Workflow, Type: "sweep", HasProgram: true, Partial: true,
		summarise: typed(summariseSweep), form: sweepForm, columns: sweepColumns, draw: figure.Sweep, overlay: (*figure.Overlay).AddSweep,
	})
	// The type of a refused call's record is its tool.
	register(Kind{Name: Workflow, Type: "run_sweep", HasProgram: true})
}

func summariseSweep(r *Report, swept compute.SweepResults) {
	const maxFailures = 5
	r.addCount("Points", swept.Points)
	r.addCount("Succeeded", swept.Succeeded)
	r.addCount("Failed", swept.Failed)
	r.Cautions = slices.Clone(swept.Warnings)
	for _, failure := range wording.First(swept.Failures, maxFailures) {
		r.Cautions = append(r.Cautions, fmt.Sprintf("Point %d: %s", failure.Point, failure.Message))
	}
}

func sweepForm(r Shown) Form {
	var swept struct {
		Arguments, Sweep json.RawMessage
		Zip              bool
	}
	if json.Unmarshal(r.Params, &swept) != nil {
		swept.Arguments = r.Params
	}
	form := experimentOrCircuit(r.Target, swept.Arguments)
	if !swept.Zip { // a form would run every combination
		form.Sweep = swept.Sweep
	}
	return form
}

func sweepColumns(r *store.Record) map[string][]string {
	var swept compute.SweepResults
	_ = json.Unmarshal(r.Results, &swept) // without results there are no arrays
	var errors []string
	for _, key := range swept.Observables {
		errors = append(errors, key+"_stderr")
	}
	return map[string][]string{compute.ExpectationsArray: swept.Observables, compute.ErrorsArray: errors}
}
