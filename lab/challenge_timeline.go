package lab

import (
	"context"
	"maps"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/challenge"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

// An AttemptReport is an attempt as a person reviews it. No tool gives it.
type AttemptReport struct {
	AttemptEntry
	Title         string                `json:"title"`
	Goal          string                `json:"goal"`
	BudgetSeconds float64               `json:"budget_seconds"`
	Criteria      []challenge.Criterion `json:"criteria"`
	Diagnosis     string                `json:"diagnosis"`
	// Steps are the runs on the device, and then the end if it was finished.
	Steps []AttemptStep `json:"steps"`
	// Truth is nil while this attempt, or another on the same device, is under way.
	Truth *AttemptTruth `json:"truth"`
}

// An AttemptTruth is what was hidden from an attempt.
type AttemptTruth struct {
	Seed   uint64              `json:"seed"`
	Answer string              `json:"diagnosis"`
	Faults []experiments.Fault `json:"faults"`
	// Values are the last calibration's, beside the truth at that time.
	Values []ValueAndTruth `json:"values"`
}

// An AttemptStep is one run, and what was stored since the one before.
type AttemptStep struct {
	// Entry is empty for the end of the attempt.
	Entry
	StartSeconds float64         `json:"start_seconds"`
	Stored       []ValueAndTruth `json:"stored"`
	Fitted       []ValueAndTruth `json:"fitted"`
	// Errors are what the calibration achieved when the step began, as in [experiments.Setup.Errors].
	Errors map[string]map[string]float64 `json:"errors,omitempty"`
}

// A ValueAndTruth is a stored or fitted value. Truth is nil where it is hidden, or there is none.
type ValueAndTruth struct {
	Target string   `json:"target"`
	Name   string   `json:"name"`
	Unit   string   `json:"unit"`
	Value  float64  `json:"value"`
	Truth  *float64 `json:"truth"`
}

// changedValues leaves out the values that were only measured again.
func changedValues(before, after experiments.Calibration) []experiments.Change {
	return slices.DeleteFunc(after.Since(before), func(c experiments.Change) bool { return c.Old == c.New })
}

// AttemptReport reads an attempt's record and its steps.
func (l *Lab) AttemptReport(ctx context.Context, id string) (*AttemptReport, error) {
	r, err := l.record(ctx, id)
	if err != nil {
		return nil, err
	}
	in, frozen, err := instanceOf(r)
	if err != nil {
		return nil, err
	}
	report := &AttemptReport{Title: in.Title, Goal: in.Goal, BudgetSeconds: in.BudgetSeconds}
	report.AttemptEntry, err = attemptEntryOf(r)
	if err != nil {
		return nil, err
	}
	inUse, err := l.isUnderWay(ctx, r.Target, frozen.Seed)
	if err != nil {
		return nil, err
	}
	t := timeline{start: frozen.Setup, last: frozen.Setup, revealed: r.Finished() && !inUse}
	if err := l.addSteps(ctx, &t, r.ID); err != nil {
		return nil, err
	}
	if r.Status == store.Success {
		var results challenge.Results
		if err := decode(r.Results, &results); err != nil {
			return nil, err
		}
		report.Criteria, report.Diagnosis = results.Criteria, results.Diagnosis
		t.add(Entry{}, results.Final(frozen.Setup), nil)
	}
	report.Steps = t.steps
	if t.revealed {
		report.Truth = &AttemptTruth{Seed: frozen.Seed, Answer: in.Answer(), Faults: in.Start.Device.Scenario.Faults}
		report.Truth.Values = besideTruth(t.last.Calibration.Since(experiments.Calibration{}), challenge.Truth(t.last.Device))
	}
	return report, nil
}

// isUnderWay reports whether an attempt on that instance is running.
func (l *Lab) isUnderWay(ctx context.Context, challengeID string, seed uint64) (bool, error) {
	for page, err := range l.store.FrozenPages(ctx, store.Filter{Type: attemptType, Target: challengeID, Status: store.Running}) {
		if err != nil {
			return false, err
		}
		for _, r := range page {
			var frozen attemptSetup
			if decode([]byte(r.Setup), &frozen) == nil && frozen.Seed == seed {
				return true, nil
			}
		}
	}
	return false, nil
}

type timeline struct {
	start, last experiments.Setup
	revealed    bool
	steps       []AttemptStep
}

func (l *Lab) addSteps(ctx context.Context, t *timeline, attemptID string) error {
	for page, err := range l.store.FrozenPages(ctx, store.Filter{ParentID: attemptID}) {
		if err != nil {
			return err
		}
		for _, step := range page {
			if step.Replay || !ranOnDevice(&step) {
				continue
			}
			under, err := frozenSetup(&step)
			if err != nil {
				return err
			}
			t.add(entryOf(step.Header), under, kind.Of(step.Kind, step.Type).Values(&step))
		}
	}
	return nil
}

func (t *timeline) add(entry Entry, under experiments.Setup, results map[string]experiments.Estimate) {
	step := AttemptStep{Entry: entry, StartSeconds: secondsBetween(t.start.Device.Hours, under.Device.Hours)}
	var truth map[string]map[string]float64
	if t.revealed {
		truth = challenge.Truth(under.Device)
		step.Errors, _ = under.Errors()
	}
	var fitted []experiments.Change
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if _, isStored := under.Calibration.Values[entry.Target][name]; isStored && results[name].Usable {
			fitted = append(fitted, experiments.Change{Target: entry.Target, Name: name, New: results[name].Value, Unit: results[name].Unit})
		}
	}
	step.Stored, step.Fitted = besideTruth(changedValues(t.last.Calibration, under.Calibration), truth), besideTruth(fitted, truth)
	t.steps, t.last = append(t.steps, step), under
}

func besideTruth(values []experiments.Change, truth map[string]map[string]float64) []ValueAndTruth {
	paired := make([]ValueAndTruth, len(values))
	for i, v := range values {
		paired[i] = ValueAndTruth{Target: v.Target, Name: v.Name, Unit: v.Unit, Value: v.New}
		if x, known := truth[v.Target][v.Name]; known {
			paired[i].Truth = &x
		}
	}
	return paired
}
