package lab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	fitDataTool = "fit_data"
	measureTool = "run_experiment"
)

func calibrationTools() []Tool {
	return []Tool{{
		Name: "get_calibration", Title: "Get the calibration", ReadOnly: true, Idempotent: true,
		Description: "Get what the lab believes about each qubit and pair. " +
			"Every experiment, and the device backend, makes its pulses from these values. " +
			"Each names the record that measured it, and is stale if it was never measured, is too old, or relies on a value that has changed.",
		method: typed((*Lab).Calibration),
	}, {
		Name: "set_calibration", Title: "Change the calibration",
		Description: "Add a version of the calibration and put it in force. Give one of: experiment_id, to take that record's fit; " +
			"values, to set numbers by hand; or restore_version. Earlier versions are kept. A bad fit is refused without force.",
		method: typed((*Lab).setCalibration),
	}, {
		Name: "tune_up", Title: "Tune up the device", kind: kindWorkflow,
		Description: "Calibrate qubits, and the pairs among them, from any state: run every experiment in the order of their needs, " +
			"retry each bad fit as it suggests, and store the good fits as one new version. Each step is a record. It takes a few seconds.",
		method: typed((*Lab).tuneUp), prepare: (*Lab).prepareTuneUp,
	}, {
		Name: fitDataTool, Title: "Fit measured data", kind: kindExperiment,
		Description: "Fit data measured elsewhere, such as on real hardware, with an experiment's model, and keep it as a record. " +
			"Give csv, file, or x and y. Check each result's usable, fit.findings and warnings.",
		method: typed((*Lab).fitData), prepare: (*Lab).prepareFit,
	}}
}

// A CalibrationQuery is the arguments of get_calibration.
type CalibrationQuery struct {
	Qubit   string `json:"qubit" help:"Only this qubit, such as Q0, and its pairs."`
	Version *int64 `json:"version" min:"1" help:"An earlier version, judged as of when it was made. By default the one in force."`
	Limit   *int   `json:"limit" min:"0" help:"Most values in the reply. By default as many as fit in 20 KB, the main ones first."`
	// Device is "simulated", which is the default, or "instrument".
	Device string `json:"device" enum:"simulated,instrument"`
}

// A CalibrationVersion says when and why a version was made.
type CalibrationVersion struct {
	Version   int64     `json:"version"`
	Timestamp time.Time `json:"timestamp"`
	Reason    string    `json:"reason"`
	// Author made it. A new lab's first version has none, and nor have older ones.
	Author string `json:"author,omitempty"`
}

func versionOf(v store.Version) CalibrationVersion {
	return CalibrationVersion{v.Version, time.UnixMicro(v.Created).UTC(), v.Reason, v.Author}
}

// A CalibrationReport is the reply of get_calibration.
type CalibrationReport struct {
	CalibrationVersion
	LatestVersion int64 `json:"latest_version"`
	// Hours is the device's clock, by which values age.
	Hours float64 `json:"device_hours"`
	// Qubits (Q0) and Pairs (Q0-Q1) hold values by name.
	Qubits map[string]map[string]experiments.Standing `json:"qubits"`
	Pairs  map[string]map[string]experiments.Standing `json:"pairs"`
	Truncation
}

// Calibration is get_calibration.
func (l *Lab) Calibration(ctx context.Context, query CalibrationQuery) (*CalibrationReport, error) {
	device := deviceName(query.Device)
	current, err := l.setupOf(ctx, device)
	if err != nil {
		return nil, err
	}
	number := current.version
	if query.Version != nil {
		number = *query.Version
	}
	version := CalibrationVersion{Timestamp: l.now().UTC(), Reason: "nothing has been measured yet"}
	var shown setup
	if number != 0 || device != instrumentDevice {
		version, shown, err = l.version(ctx, device, number)
	} else {
		shown, err = l.instrumentSetup(store.Version{}, store.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	if number == current.version {
		shown = current
	}
	review := shown.Calibration.Review(shown.Device.Hours)
	if err := l.markImported(ctx, review); err != nil {
		return nil, err
	}
	if query.Qubit != "" && device == instrumentDevice { // it may have no values yet
		if shown.Calibration, err = asArgumentError(shown.Calibration.Extended(query.Qubit)); err != nil {
			return nil, err
		}
	}
	chosen := ""
	if query.Qubit != "" {
		if chosen, err = shown.Calibration.Target(query.Qubit); err != nil {
			return nil, refuse(codeInvalidArgument, "%v", err)
		}
	}
	report := &CalibrationReport{
		CalibrationVersion: version, LatestVersion: current.version, Hours: shown.Device.Hours,
		Qubits: map[string]map[string]experiments.Standing{}, Pairs: map[string]map[string]experiments.Standing{},
	}
	for target, values := range review {
		switch qubits := strings.Split(target, "-"); {
		case chosen != "" && target != chosen && !slices.Contains(qubits, chosen):
		case len(qubits) == 1:
			report.Qubits[target] = values
		default:
			report.Pairs[target] = values
		}
	}
	report.shorten(query.Limit)
	return report, nil
}

// version reads a calibration, with the device as it was then.
func (l *Lab) version(ctx context.Context, device deviceName, number int64) (CalibrationVersion, setup, error) {
	stored, err := l.store.Version(ctx, device.calibrations(), number)
	if errors.Is(err, store.ErrNotFound) {
		err = refuse(codeNotFound, "calibration version %d not found: get_calibration gives the latest, and they count from 1", number)
	}
	if err != nil {
		return CalibrationVersion{}, setup{}, err
	}
	then, err := decodeSetup(stored.Setup)
	return versionOf(stored), then, err
}

// dropOrder is the order in which a long report drops values. It keeps every
// qubit, since the values that matter most are the same for all.
var dropOrder = []string{
	"two_qubit_error", "zz_rate", "pi_half_ratio", "readout_amplitude",
	"conditional_phase", "cz_phase", "t2_echo", "drag_beta", "error_per_clifford", "cz_duration", "cz_amplitude",
	"readout_fidelity", "t2_star", "t1_time", "resonator_freq", "pi_amplitude", "qubit_freq",
}

func (r *CalibrationReport) shorten(limit *int) {
	targets := slices.Concat(slices.Collect(maps.Values(r.Qubits)), slices.Collect(maps.Values(r.Pairs)))
	for n, name := range dropOrder {
		count := 0
		for _, values := range targets {
			count += len(values)
		}
		if limit != nil && count <= *limit || limit == nil && shorten.Size(r) <= replyBudget {
			return
		}
		for _, values := range targets {
			delete(values, name)
		}
		r.Truncation = Truncation{true, "qubit, or a larger limit, gives what was left out: " + strings.Join(dropOrder[:n+1], ", ")}
	}
}
