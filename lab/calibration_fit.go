package lab

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/store"
)

func (l *Lab) revisionFromFit(ctx context.Context, device deviceName, id string, force bool) (revision, error) {
	r, err := l.record(ctx, id)
	if err != nil {
		return revision{}, err
	}
	m, err := measurementOf(r)
	if err != nil {
		return revision{}, err
	}
	usable, skipped, ok := m.UsablePart()
	switch {
	case force:
		skipped = nil
	case !ok:
		return revision{}, refuse(codeBadFit, "the fit of %s is bad, so it was not applied: %s. Measure again, or pass force", r.ID, m.Fit.Reason)
	default:
		m = usable
	}
	origin := originOf(r)
	m.ForInstrument = device == instrumentDevice
	switch fromInstrument := origin == experiments.Measured || m.Params[deviceKey] == string(instrumentDevice); {
	case fromInstrument && device == "":
		return revision{}, refuse(codeInvalidArgument, "record %s is from the instrument: say whose calibration to change, with device instrument or simulated", r.ID)
	case origin == experiments.Simulated && device == instrumentDevice && !force:
		return revision{}, refuse(codeConflict, "record %s is simulated, so it says nothing about the instrument: measure with run_experiment, or pass force", r.ID)
	}
	// ranOnIt is false for data from elsewhere, which counts as measured now.
	ranOnIt := r.Setup != "" && (origin == experiments.Measured) == (device == instrumentDevice)
	reason := fmt.Sprintf("%s on %s, record %s", r.Type, r.Target, r.ID)
	return revision{reason: reason, skipIfSame: true, unusable: skipped, targets: []string{m.Target}, update: func(current setup) (update experiments.Calibration, err error) {
		under := current.Setup
		if ranOnIt {
			if under, err = frozenSetup(r); err != nil {
				return update, err
			}
		}
		if _, err := current.Calibration.Target(m.Target); err != nil {
			return asArgumentError(update, err)
		}
		if device == instrumentDevice {
			under.Calibration, _ = under.Calibration.Extended(m.Target) // it is a target of the current one
		}
		update, err = asArgumentError(under.Calibration.Measured(m, under.Device.Hours))
		if origin != experiments.Simulated {
			update = update.From(origin)
		} else if device == instrumentDevice {
			update = update.Doubted("taken by force from a simulation")
		}
		switch sameDevice := device == instrumentDevice || current.Device.Follows(under.Device); {
		case !sameDevice && !force:
			return update, refuse(codeConflict, "record %s is %s, so it was not applied. Measure again, or pass force", r.ID, beforeReset)
		case !sameDevice:
			update = update.Doubted(beforeReset)
		case !m.Fit.Good() && force:
			update = update.Doubted("taken by force from a bad fit")
		}
		return update, err
	}}, nil
}

func originOf(r *store.Record) string {
	switch r.Tool {
	case measureTool:
		return experiments.Measured
	case fitDataTool:
		return experiments.Imported
	}
	return experiments.Simulated
}

// measurementOf reads the fit in a record.
func measurementOf(r *store.Record) (experiments.Measurement, error) {
	m := experiments.Measurement{ID: r.ID, Experiment: r.Type, Target: r.Target}
	switch {
	case r.Kind != kindExperiment:
		return m, refuse(codeInvalidArgument, "record %s is a %s and has no fit: give a record of %s or fit_data", r.ID, r.Kind, dryRunTool)
	case !r.Finished():
		return m, refuse(codeConflict, "record %s is still %s: apply it when it has finished", r.ID, r.Status)
	case r.ErrorCode != "":
		return m, refuse(codeInvalidArgument, "record %s has no fit: %s", r.ID, r.Error)
	}
	var results compute.ExperimentResults
	if err := json.Unmarshal(r.Results, &results); err != nil {
		return m, err
	}
	if details := script.DetailsIn(r.Results); details != nil {
		if results.Verdict() == nil {
			return m, refuse(codeInvalidArgument, "record %s has no fit of qlab's: give its numbers in values", r.ID)
		}
		if r.Target == "" {
			return m, refuse(codeInvalidArgument, "record %s does not say which qubit it measured, since its script has no parameter qubit: give its numbers in values", r.ID)
		}
		m.Experiment = details.Fit
	}
	m.Results, m.Fit = results.Estimates, results.Fit
	return m, decode(r.Params, &m.Params)
}
