package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
)

func resetDevice(t testing.TB, l *Lab, seed uint64, qubits int, calibrated bool) {
	t.Helper()
	if _, err := l.ResetDevice(seed, qubits, calibrated); err != nil {
		t.Fatal(err)
	}
}

func dryRunOf(t *testing.T, l *Lab, name string, params object) ExperimentReply {
	t.Helper()
	return ask[ExperimentReply](t, l, dryRunTool, object{"experiment_name": name, "params": params})
}

func calibrationOf(t *testing.T, l *Lab) CalibrationReport {
	t.Helper()
	return ask[CalibrationReport](t, l, "get_calibration", object{})
}

func expectRefusal(t *testing.T, l *Lab, tool string, arguments object, code, words string) {
	t.Helper()
	if got := refusalOf(t, l, tool, arguments); got.Code != code || !strings.Contains(got.Message, words) {
		t.Errorf("%s %v: got %s: %s; want %s with %q", tool, arguments, got.Code, got.Message, code, words)
	}
}

func TestAFitBecomesAVersionThatCanBeUndone(t *testing.T) {
	l := openLab(t, Config{})
	first := calibrationOf(t, l)
	t1 := dryRunOf(t, l, "t1_measurement", object{"qubit": 2})
	set := ask[setCalibrationReply](t, l, "set_calibration", object{"experiment_id": t1.ExperimentID})
	want := experiments.Change{Target: "Q2", Name: "t1_time", Old: first.Qubits["Q2"]["t1_time"].Value, New: t1.Results["t1_time"].Value, Unit: "us"}
	if set.Version != 2 || !slices.Equal(set.Changed, []experiments.Change{want}) {
		t.Errorf("got %+v", set)
	}
	if got := calibrationOf(t, l).Qubits["Q2"]["t1_time"]; got.ExperimentID != t1.ExperimentID || got.Stderr != t1.Results["t1_time"].Stderr {
		t.Errorf("the value is %+v", got)
	}
	set = ask[setCalibrationReply](t, l, "set_calibration", object{"values": object{"Q0": object{"qubit_freq": 4.5}}})
	if !slices.Contains(set.NowStale, "Q0.pi_amplitude") || slices.Contains(set.NowStale, "Q1.pi_amplitude") {
		t.Errorf("now stale: %v", set.NowStale)
	}
	ask[object](t, l, "set_calibration", object{"restore_version": 1})
	if now := calibrationOf(t, l); now.Version != 4 || !reflect.DeepEqual(now.Qubits, first.Qubits) {
		t.Errorf("restoring gave version %d: %v", now.Version, now.Qubits)
	}
	history, err := l.CalibrationHistory(t.Context(), 10)
	if err != nil || len(history.Versions) != 4 || len(history.Trends["Q2"]["t1_time"]) != 3 || len(history.Trends["Q3"]["t1_time"]) != 1 {
		t.Errorf("the history is %+v, %v", history, err)
	}
}

func TestWhatIsNotAppliedWithoutForce(t *testing.T) {
	l := openLab(t, Config{})
	bad, old := dryRunOf(t, l, "rabi_oscillation", object{"max_amplitude": 0.3}), dryRunOf(t, l, "t1_measurement", nil)
	expectRefusal(t, l, "set_calibration", object{"experiment_id": bad.ExperimentID}, codeBadFit, "too few periods")
	ask[object](t, l, "set_calibration", object{"experiment_id": bad.ExperimentID, "force": true})
	if got := calibrationOf(t, l).Qubits["Q0"]["pi_amplitude"]; !got.Stale || got.ExperimentID != bad.ExperimentID {
		t.Errorf("the forced value is %+v", got)
	}
	resetDevice(t, l, 2, 2, true)
	expectRefusal(t, l, "set_calibration", object{"experiment_id": old.ExperimentID}, codeConflict, beforeReset)
	ask[object](t, l, "set_calibration", object{"restore_version": 1})
	if now := calibrationOf(t, l); len(now.Qubits) != 2 || now.Qubits["Q1"]["t1_time"].Reason != beforeReset {
		t.Errorf("another device's version gave %v", now.Qubits)
	}
	check := ask[Receipt](t, l, "qca_validate_params", object{"experiment_name": "t1_measurement"})
	expectRefusal(t, l, "set_calibration", object{"experiment_id": check.ExperimentID, "force": true}, codeInvalidArgument, "has no fit")
	expectRefusal(t, l, "set_calibration", object{"experiment_id": old.ExperimentID, "restore_version": 1}, codeInvalidArgument, "exactly one")
	expectRefusal(t, l, "set_calibration", object{"restore_version": 99}, codeNotFound, "version 99")
}

func TestAnOldRecordKeepsItsCalibration(t *testing.T) {
	l := openLab(t, Config{})
	first, rabi := calibrationOf(t, l), dryRunOf(t, l, "rabi_oscillation", nil)
	ask[object](t, l, "set_calibration", object{"values": object{"Q0.qubit_freq": 4.5}})
	if _, err := l.DriftDevice(100); err != nil {
		t.Fatal(err)
	}
	resetDevice(t, l, 9, 1, false)

	record := ask[Record](t, l, "qca_history_show", object{"experiment_id": rabi.ExperimentID})
	var frozen experiments.Calibration
	if err := json.Unmarshal(record.Calibration, &frozen); err != nil || *record.CalibrationVersion != 1 || !reflect.DeepEqual(frozen.Review(0)["Q0"], first.Qubits["Q0"]) {
		t.Errorf("the record shows %s, %v", record.Calibration, err)
	}
	if then := ask[CalibrationReport](t, l, "get_calibration", object{"version": 1}); !reflect.DeepEqual(then.Qubits, first.Qubits) {
		t.Errorf("version 1 has become %v", then.Qubits)
	}
	if replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": rabi.ExperimentID}); !*replay.Identical {
		t.Errorf("the replay differs in %v", replay.Differences)
	}
}

func TestRacingChangesAreAllKept(t *testing.T) {
	const writers, rounds = 5, 8
	config := Config{DataDir: t.TempDir()}
	var racing sync.WaitGroup
	for q := range writers {
		l := openLab(t, config)
		racing.Go(func() {
			for round := range rounds {
				_, err := l.DriftDevice(0.25)
				if err = errors.Join(err, Ask(t.Context(), l, "set_calibration", object{"values": object{fmt.Sprint(q, ".t1_time"): 1 + round}}, new(object))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	racing.Wait()
	now := calibrationOf(t, openLab(t, config))
	for qubit, values := range now.Qubits {
		if values["t1_time"].Value != rounds || now.Version != 1+writers*rounds || now.Hours != 0.25*writers*rounds {
			t.Errorf("version %d at %g h has %v for %s", now.Version, now.Hours, values["t1_time"], qubit)
		}
	}
}

func TestTheLargestDeviceFitsInAReply(t *testing.T) {
	l := openLab(t, Config{})
	resetDevice(t, l, 1, 20, false)
	if report := calibrationOf(t, l); shorten.Size(report) > replyBudget || !report.Truncated || report.Qubits["Q19"]["t2_star"].Value == 0 {
		t.Errorf("%d bytes, with Q19 as %v", shorten.Size(report), report.Qubits["Q19"])
	}
	if one := ask[CalibrationReport](t, l, "get_calibration", object{"qubit": 1}); one.Truncated || len(one.Qubits) != 1 || len(one.Pairs) != 2 {
		t.Errorf("one qubit's report is %+v", one)
	}
}

func TestTuneUpRecordsItsStepsAndReplaysWithoutApplying(t *testing.T) {
	l := openLab(t, Config{})
	resetDevice(t, l, 7, 3, false)
	tuned := ask[TuneUpReply](t, l, "tune_up", object{"qubits": []any{0, "q1"}})
	steps := ask[HistoryPage](t, l, "history_list", object{"parent_id": tuned.ExperimentID, "limit": 1000})
	if tuned.Status != store.Success || !slices.Equal(tuned.Tuned, []string{"Q0", "Q1", "Q0-Q1"}) || len(steps.Records) != len(tuned.Steps) {
		t.Fatalf("%d records for %+v", len(steps.Records), tuned)
	}
	now := calibrationOf(t, l)
	source := now.Qubits["Q1"]["qubit_freq"].ExperimentID
	if now.Version != tuned.AppliedVersion || !now.Qubits["Q2"]["qubit_freq"].Stale || !slices.ContainsFunc(tuned.Steps, func(s TuneUpStep) bool { return s.ExperimentID == source }) {
		t.Errorf("the calibration is %+v", now)
	}
	for _, id := range []string{tuned.ExperimentID, source} {
		if replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": id}); !*replay.Identical || calibrationOf(t, l).Version != now.Version {
			t.Errorf("the replay of %s differs in %v, or changed the calibration", id, replay.Differences)
		}
	}
	if figure, err := l.drawRecord(t.Context(), tuned.ExperimentID); err != nil || len(figure.Panels) != 3 || len(figure.Panels[0].Bars.Groups[0].Values) != 2 {
		t.Errorf("the figure is %+v, %v", figure, err)
	}
	expectRefusal(t, l, "tune_up", object{"qubits": "Q3"}, codeInvalidArgument, "unknown qubit")
}

// tuneUpAround freezes a tune-up, lets something else happen, and then runs it.
func tuneUpAround(ctx context.Context, t *testing.T, l *Lab, meanwhile func()) error {
	current, err := l.setup(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := l.newRecordOf(ctx, "tune_up", "tune_up", "Q0", labels{})
	r.Params, r.Seed = mustEncode(tuneUpParams{[]string{"Q0"}}), new(int64(1))
	current.freeze(r)
	meanwhile()
	return l.run(ctx, r, deliveryOptions{})
}

func TestTuneUpRespectsWhatHappensMeanwhile(t *testing.T) {
	l := openLab(t, Config{})
	err := tuneUpAround(t.Context(), t, l, func() { ask[object](t, l, "set_calibration", object{"values": object{"Q1.t1_time": 12}}) })
	if now := calibrationOf(t, l); err != nil || now.Qubits["Q1"]["t1_time"].Value != 12 || now.Qubits["Q0"]["t1_time"].Source != "fit" {
		t.Errorf("a change was lost: %v, %v", now.Qubits, err)
	}
	err = tuneUpAround(t.Context(), t, l, func() { resetDevice(t, l, 2, 5, false) })
	if err == nil || AsError(err).Code != codeConflict {
		t.Errorf("a tune-up of the last device gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	err = tuneUpAround(ctx, t, l, cancel)
	if err == nil || calibrationOf(t, l).Qubits["Q0"]["t1_time"].Source != "design" {
		t.Errorf("a tune-up that could not finish changed the calibration: %v", err)
	}
}

func TestFitDataIsARecordLikeAnyOther(t *testing.T) {
	l := openLab(t, Config{})
	var x, y []float64
	for i := range 30 {
		x, y = append(x, 5000*float64(i)), append(y, math.Exp(-5*float64(i)/33)+0.001*math.Sin(float64(i*i)))
	}
	fitted := ask[ExperimentReply](t, l, "fit_data", object{"experiment_name": "t1_measurement", "x": x, "y": y, "x_unit": "ns", "qubit": 1})
	if t1 := fitted.Results["t1_time"]; fitted.Status != store.Success || math.Abs(t1.Value-33) > 0.2 {
		t.Fatalf("got %+v", fitted)
	}
	if replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": fitted.ExperimentID}); !*replay.Identical {
		t.Errorf("the replay differs in %v", replay.Differences)
	}
	ask[object](t, l, "set_calibration", object{"experiment_id": fitted.ExperimentID})
	if got := calibrationOf(t, l).Qubits["Q1"]["t1_time"]; got.Value != fitted.Results["t1_time"].Value || got.Stale {
		t.Errorf("the calibration has %+v", got)
	}
	expectRefusal(t, l, "fit_data", object{"experiment_name": "t1_measurement", "x": x, "y": y[1:]}, codeInvalidData, "same length")
	expectRefusal(t, l, "fit_data", object{"experiment_name": "t1_measurement", "csv": "nothing here"}, codeInvalidData, "no two columns")
	expectRefusal(t, l, "fit_data", object{"experiment_name": "t1_measurement"}, codeInvalidArgument, "either as csv")
}

func BenchmarkTuneUp(b *testing.B) {
	l := openLab(b, Config{})
	for seed := uint64(0); b.Loop(); seed++ {
		resetDevice(b, l, seed, 5, false)
		if reply := ask[TuneUpReply](b, l, "tune_up", object{}); reply.Status != store.Success {
			b.Fatal(reply.Summary)
		}
	}
}
