package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// A deviceName says whose calibration is meant. Empty means the simulated device.
type deviceName string

const (
	simulatedDevice  deviceName = "simulated"
	instrumentDevice deviceName = "instrument"
)

const calibrationChanged = "calibration_changed"

// deviceArg is an argument of the tools of the calibration group.
type deviceArg struct {
	Device deviceName `json:"device" enum:"simulated,instrument"`
}

func (d deviceName) calibrations() store.Calibrations {
	if d == instrumentDevice {
		return store.Instrument
	}
	return store.Simulated
}

// setupOf reads the calibration in force on a device.
func (l *Lab) setupOf(ctx context.Context, device deviceName) (setup, error) {
	if device != instrumentDevice {
		return l.setup(ctx)
	}
	latest, err := l.store.Versions(ctx, store.Instrument, 1)
	if err != nil || len(latest) == 0 {
		return l.instrumentSetup(store.Version{}, cmp.Or(err, store.ErrNotFound))
	}
	return l.instrumentSetup(latest[0], nil)
}

// instrumentSetup decodes the result of reading the instrument's latest version.
// An instrument starts at version 0, with no values, and its values age by the real clock.
func (l *Lab) instrumentSetup(latest store.Version, err error) (s setup, _ error) {
	if err == nil {
		s, err = decodeSetup(latest.Setup)
	} else if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	s.Calibration, s.Device.Hours = s.Calibration.WithoutBlanks(), max(s.Device.Hours, clockHours(l.now()))
	return s, err
}

func clockHours(t time.Time) float64 { return float64(t.Unix()) / 3600 }

// addCalibration puts a version in force. Only a new lab's first has no author.
func (l *Lab) addCalibration(tx *store.Tx, device deviceName, s experiments.Setup, author, reason string) (int64, error) {
	version, err := tx.AddCalibration(device.calibrations(), store.Version{
		Setup:   store.Setup{Device: mustEncode(s.Device), Calibration: mustEncode(s.Calibration)},
		Created: l.now().UnixMicro(), Reason: reason, Author: author,
	})
	if err != nil || reason == newLabReason {
		return version, err
	}
	return version, l.audit(tx, author, calibrationChanged, string(cmp.Or(device, simulatedDevice)), fmt.Sprintf("version %d: %s", version, reason))
}

// reviseInstrument is revise for the instrument, which gains a qubit or a pair
// when the first value of it is set.
func (l *Lab) reviseInstrument(tx *store.Tx, author string, change revision) (before, after setup, err error) {
	if before, err = l.instrumentSetup(tx.LatestVersion(store.Instrument)); err != nil {
		return before, after, err
	}
	after = before
	if after.Calibration, err = asArgumentError(before.Calibration.Extended(change.targets...)); err != nil {
		return before, after, err
	}
	update, err := change.update(after)
	if err != nil {
		return before, after, err
	}
	if !change.whole {
		update = after.Calibration.With(update)
	}
	after.Calibration = update.WithoutBlanks()
	if change.repeats(before, after) {
		return before, before, nil
	}
	after.version, err = l.addCalibration(tx, instrumentDevice, after.Setup, author, change.reason)
	return before, after, err
}

// targetsIn lists the qubits and pairs that set_calibration's values name.
func targetsIn(values map[string]any) (targets []string) {
	for key, value := range values {
		if inner, nested := value.(map[string]any); nested && (key == "qubits" || key == "pairs") {
			targets = append(targets, targetsIn(inner)...)
		} else {
			target, _, _ := strings.Cut(key, ".")
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return targets
}

// markImported finds the values that an earlier release took from fit_data,
// which it stored without an origin.
func (l *Lab) markImported(ctx context.Context, review map[string]map[string]experiments.Standing) error {
	var ids []string
	for _, values := range review {
		for _, v := range values {
			if v.ExperimentID != "" && v.Origin == experiments.Simulated {
				ids = append(ids, v.ExperimentID)
			}
		}
	}
	imported, err := l.store.MadeBy(ctx, fitDataTool, ids)
	for _, values := range review {
		for name, v := range values {
			if slices.Contains(imported, v.ExperimentID) {
				v.Origin = experiments.Imported
				values[name] = v
			}
		}
	}
	return err
}
