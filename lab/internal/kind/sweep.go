package kind

import (
	"encoding/json"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/wording"
)

func init() {
	register(Kind{
		Name: Workflow, Type: "sweep", HasProgram: true, Partial: true,
		summarise: typed(summariseSweep), form: sweepForm, draw: figure.Sweep, overlay: (*figure.Overlay).AddSweep,
	})
	// The type of a refused call's record is its tool.
	register(Kind{Name: Workflow, Type: "run_sweep", HasProgram: true})
}

func summariseSweep(r *Report, swept compute.SweepResults) {
	const maxFailures = 5
	r.addCount("Points", swept.Points)
	r.addCount("Succeeded", swept.Succeeded)
	r.addCount("Failed", swept.Failed)
	for _, failure := range wording.First(swept.Failures, maxFailures) {
		r.Cautions = append(r.Cautions, fmt.Sprintf("Point %d: %s", failure.Point, failure.Message))
	}
}

func sweepForm(r Shown) Form {
	var swept struct{ Arguments, Sweep json.RawMessage }
	if json.Unmarshal(r.Params, &swept) != nil {
		swept.Arguments = r.Params
	}
	form := experimentOrCircuit(r.Target, swept.Arguments)
	form.Sweep = swept.Sweep
	return form
}
