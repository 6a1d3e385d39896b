package lab

import (
	"context"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// A CalibrationHistory is how the calibration came to be.
type CalibrationHistory struct {
	// Versions are newest first.
	Versions []CalibrationVersion
	// Trends are keyed by a qubit or a pair, then by the value's name. Each runs
	// from old to new, and holds only what was found for the present device.
	Trends map[string]map[string][]TrendPoint
}

// A TrendPoint is a value, and the version that brought it.
type TrendPoint struct {
	CalibrationVersion
	experiments.Value
}

// CalibrationHistory looks back over at most that many versions.
func (l *Lab) CalibrationHistory(ctx context.Context, versions int) (*CalibrationHistory, error) {
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := l.store.Versions(ctx, store.Simulated, versions)
	if err != nil {
		return nil, err
	}
	history := &CalibrationHistory{Trends: map[string]map[string][]TrendPoint{}}
	var before experiments.Calibration
	for _, v := range slices.Backward(stored) {
		history.Versions = append(history.Versions, versionOf(v))
		then, err := decodeSetup(v.Setup)
		if err != nil {
			return nil, err
		}
		if !current.Device.Follows(then.Device) {
			continue
		}
		for _, change := range then.Calibration.Since(before) {
			if history.Trends[change.Target] == nil {
				history.Trends[change.Target] = map[string][]TrendPoint{}
			}
			trends := history.Trends[change.Target]
			trends[change.Name] = append(trends[change.Name], TrendPoint{versionOf(v), then.Calibration.Values[change.Target][change.Name]})
		}
		before = then.Calibration
	}
	slices.Reverse(history.Versions)
	return history, nil
}

// InstrumentVersions lists at most that many versions of the instrument's calibration, newest first.
func (l *Lab) InstrumentVersions(ctx context.Context, limit int) ([]CalibrationVersion, error) {
	stored, err := l.store.Versions(ctx, store.Instrument, limit)
	versions := make([]CalibrationVersion, len(stored))
	for i, v := range stored {
		versions[i] = versionOf(v)
	}
	return versions, err
}
