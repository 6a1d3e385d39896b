package compute

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
)

// A pointJob is a point that has been checked and is ready to run.
type pointJob interface {
	memory() int64
	seconds() float64
	measure(ctx context.Context, progress func(float64)) (row, error)
}

// pointMaker reads what a sweep's points share, once for all of them.
func pointMaker(task Task) (func(Point) (pointJob, error), error) {
	var setup experiments.Setup
	if len(task.Setup) > 0 {
		if err := json.Unmarshal(task.Setup, &setup); err != nil {
			return nil, err
		}
	}
	if task.Experiment != "" {
		return experimentPoints(task, setup)
	}
	var params CircuitParams
	err := Decode(task.Params, &params)
	if params.StoreStatevector == nil {
		params.StoreStatevector = new(false)
	}
	shared := newProgram(task, params)
	return func(p Point) (pointJob, error) {
		j, own := &circuitJob{params: params, program: shared}, task
		j.params.Inputs, own.Seed = overlay(params.Inputs, p.Values), pointSeed(task.Seed, p.Index)
		if task.PointSeconds > 0 {
			var err error
			own.Setup, err = json.Marshal(setupAt(setup, task, p))
			if err != nil {
				return nil, err
			}
		}
		if err := j.compile(own); err != nil {
			return nil, err
		}
		if params.wantsState() && j.written.NumQubits > keptQubits {
			return nil, badArgument("a sweep keeps statevectors up to %d qubits, and %d exceeds that: ask for observables, or use run_circuit",
				keptQubits, j.written.NumQubits)
		}
		return j, nil
	}, err
}

// setupAt is the setup when a point starts.
func setupAt(setup experiments.Setup, task Task, p Point) experiments.Setup {
	setup.Device = setup.Device.After(float64(p.Index) * task.PointSeconds)
	return setup
}

func overlay(fixed, swept map[string]any) map[string]any {
	all := make(map[string]any, len(fixed)+len(swept))
	maps.Copy(all, fixed)
	maps.Copy(all, swept)
	return all
}

func (j *circuitJob) seconds() float64 { return j.deviceSeconds }

func (j *circuitJob) measure(ctx context.Context, progress func(float64)) (row, error) {
	found, err := j.find(ctx, progress)
	if err != nil {
		return row{}, err
	}
	ran := found.Result
	defer ran.State.Release()
	r := row{Counts: packRows(ran.Packed, ran.Counts), Backend: j.target(ran.Parts[0].Backend), Warnings: found.warnings}
	var arrays []array.Array
	if len(ran.Expectations) > 0 {
		arrays = append(arrays, array.Floats(ExpectationsArray, "", ran.Expectations), array.Floats(ErrorsArray, "", ran.ExpectationErrors))
	}
	if ran.Chain != nil && j.params.MaxBond > 0 {
		arrays = append(arrays, scalar("fidelity_estimate", "", ran.Chain.Fidelity))
	}
	if ran.Shots != nil && ran.Shots.Width() > 0 {
		arrays = append(arrays, packedArray(ShotsArray, ran.Shots))
	}
	if ran.State != nil {
		arrays = append(arrays, statevector(ran.State, j.options.Precision))
	}
	return r, r.add(append(arrays, found.arrays...)...)
}

type experimentPoint struct {
	setup         experiments.Setup
	name          string
	params        map[string]any
	seed          uint64
	deviceSeconds float64
}

func experimentPoints(task Task, setup experiments.Setup) (func(Point) (pointJob, error), error) {
	var fixed map[string]any
	err := Decode(task.Params, &fixed)
	return func(p Point) (pointJob, error) {
		checked := setup.Validate(task.Experiment, overlay(fixed, p.Values))
		if len(checked.Errors) > 0 {
			return nil, &Refusal{Code: "INVALID_PARAMS", Message: Problems(checked.Errors)}
		}
		return experimentPoint{setupAt(setup, task, p), task.Experiment, checked.Params, pointSeed(task.Seed, p.Index), checked.DeviceSeconds}, nil
	}, err
}

func (experimentPoint) memory() int64      { return 0 }
func (p experimentPoint) seconds() float64 { return p.deviceSeconds }

// measure keeps a bad fit's data but not its unusable values, which a plot would
// show as if they were measurements.
func (p experimentPoint) measure(ctx context.Context, _ func(float64)) (row, error) {
	outcome, err := p.setup.Run(ctx, p.name, p.params, p.seed)
	if err != nil {
		return row{}, err
	}
	var r row
	if !outcome.Fit.Good() {
		r.Code, r.Failure = "BAD_FIT", outcome.Fit.Reason
	}
	var arrays []array.Array
	for _, name := range slices.Sorted(maps.Keys(outcome.Results)) {
		e := outcome.Results[name]
		if !e.Usable {
			e.Value, e.Stderr = math.NaN(), math.NaN()
		}
		arrays = append(arrays, scalar(name, e.Unit, e.Value), scalar(name+stderrSuffix, e.Unit, e.Stderr))
	}
	arrays = append(arrays, scalar("reduced_chi2", "", outcome.Fit.ReducedChi2))
	for _, a := range outcome.Arrays {
		arrays = append(arrays, array.Floats(a.Name, a.Unit, a.Values, a.Shape...))
	}
	return r, r.add(arrays...)
}

func scalar(name, unit string, value float64) array.Array {
	a := array.Floats(name, unit, []float64{value})
	a.Shape = nil
	return a
}

// contain, when deferred, keeps a fault at one point from ending the process.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v; this is a fault in qlab, not in the request", cause)
	}
}
