package lab

import (
	"context"
	"fmt"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

const codeBadFit = "BAD_FIT"

type setCalibrationArgs struct {
	ExperimentID   string         `json:"experiment_id" help:"A record of qca_run_dry_run or fit_data, whose usable results to take."`
	Values         map[string]any `json:"values" help:"Numbers by qubit or pair and then by name, in get_calibration's units: {\"Q0\": {\"qubit_freq\": 4.9}}."`
	RestoreVersion *int64         `json:"restore_version" min:"1" help:"An earlier version to put back in force, as a new one."`
	Force          bool           `json:"force" help:"Take a fit that is bad, or was measured before the device was reset. Its values are marked stale."`
	Notes          string         `json:"notes" help:"A few words on why, kept with the version."`
	deviceArg
}

type setCalibrationReply struct {
	Version         int64                `json:"version"`
	PreviousVersion int64                `json:"previous_version"`
	Changed         []experiments.Change `json:"changed"`
	// NowStale names values such as Q0.pi_amplitude, which this change made stale.
	NowStale []string `json:"now_stale"`
	// NotUsable names the results of a fit that were left as they were.
	NotUsable []string `json:"not_usable,omitempty"`
	Truncation
}

// A revision is a change to the calibration. It makes its update from the setup
// that is in force when it commits, which another process may just have changed.
type revision struct {
	reason string
	update func(current setup) (experiments.Calibration, error)
	// skipIfSame makes no new version if no value would change.
	skipIfSame bool
	// unusable names the results of a fit that it leaves out.
	unusable []string
	// targets are the qubits and pairs that it names, and whole says that its
	// update is the entire calibration. Only the instrument needs these.
	targets []string
	whole   bool
}

func (r revision) repeats(before, after setup) bool {
	return r.skipIfSame && len(after.Calibration.Since(before.Calibration)) == 0
}

func (l *Lab) setCalibration(ctx context.Context, args setCalibrationArgs) (*setCalibrationReply, error) {
	change, err := l.revisionOf(ctx, args)
	if err != nil {
		return nil, err
	}
	if notes := strings.TrimSpace(args.Notes); notes != "" {
		change.reason += ": " + wording.Clip(notes, 500)
	}
	var before, after setup
	err = l.store.Write(func(tx *store.Tx) (err error) {
		before, after, err = l.revise(tx, args.Device, PersonOf(ctx).Name, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	changed, stale := after.Calibration.Since(before.Calibration), newlyStale(before, after)
	return within(limited{}, func(limit int) (*setCalibrationReply, error) {
		reply := &setCalibrationReply{
			Version: after.version, PreviousVersion: before.version, Changed: wording.First(changed, limit), NowStale: wording.First(stale, limit),
			NotUsable: change.unusable,
		}
		if max(len(changed), len(stale)) > limit {
			reply.cut(fmt.Sprintf("%d values changed; get_calibration gives both versions", len(changed)))
		}
		return reply, nil
	})
}

func (l *Lab) revise(tx *store.Tx, device deviceName, author string, change revision) (before, after setup, err error) {
	if device == instrumentDevice {
		return l.reviseInstrument(tx, author, change)
	}
	if before, err = l.setupIn(tx); err != nil {
		return before, after, err
	}
	update, err := change.update(before)
	if err != nil {
		return before, after, err
	}
	after.Device, after.Calibration = before.Device, before.Calibration.With(update)
	if change.repeats(before, after) {
		return before, before, nil
	}
	after.version, err = l.addCalibration(tx, device, after.Setup, author, change.reason)
	return before, after, err
}

func newlyStale(before, after setup) (names []string) {
	was, is := before.Calibration.Review(before.Device.Hours), after.Calibration.Review(after.Device.Hours)
	for _, target := range after.Calibration.Targets() {
		for _, q := range experiments.Quantities() {
			if is[target][q.Name].Stale && !was[target][q.Name].Stale {
				names = append(names, target+"."+q.Name)
			}
		}
	}
	return names
}

func (l *Lab) revisionOf(ctx context.Context, args setCalibrationArgs) (revision, error) {
	fit, hand, restore := args.ExperimentID != "", len(args.Values) > 0, args.RestoreVersion != nil
	switch {
	case fit && !hand && !restore:
		return l.revisionFromFit(ctx, args.Device, args.ExperimentID, args.Force)
	case hand && !fit && !restore:
		return revision{reason: "set by hand", targets: targetsIn(args.Values), update: func(current setup) (experiments.Calibration, error) {
			return asArgumentError(current.Calibration.ByHand(args.Values, current.Device.Hours))
		}}, nil
	case restore && !fit && !hand:
		return l.revisionFromVersion(ctx, args.Device, *args.RestoreVersion)
	}
	return revision{}, refuse(codeInvalidArgument, "give exactly one of experiment_id, values and restore_version")
}

func asArgumentError(update experiments.Calibration, err error) (experiments.Calibration, error) {
	if err != nil {
		return update, refuse(codeInvalidArgument, "%v", err)
	}
	return update, nil
}

const beforeReset = "from before the device was reset"

func (l *Lab) revisionFromVersion(ctx context.Context, device deviceName, number int64) (revision, error) {
	if _, err := l.setup(ctx); err != nil { // a new lab has no version yet
		return revision{}, err
	}
	_, then, err := l.version(ctx, device, number)
	return revision{reason: fmt.Sprintf("restored version %d", number), whole: true, update: func(current setup) (experiments.Calibration, error) {
		if device != instrumentDevice && !current.Device.Follows(then.Device) {
			return then.Calibration.Doubted(beforeReset), nil
		}
		return then.Calibration, nil
	}}, err
}
