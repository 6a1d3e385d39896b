package lab

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestHistoryIsFilteredByTime(t *testing.T) {
	l := openLab(t, Config{})
	for day := 1; day <= 3; day++ {
		l.now = func() time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }
		ask[Receipt](t, l, "validate_circuit", object{"circuit": bellProgram})
	}
	for _, test := range []struct {
		since, until string
		days         []int
	}{
		{"2026-03-02", "", []int{3, 2}},
		{"", "2026-03-02", []int{2, 1}},
		{"2026-03-02T13:00:00+01:00", "2026-03-02T12:00:00Z", []int{2}},
		{"2026-03-02 12:01", "", []int{3}},
		{"36h", "", []int{3, 2}},
		{"", "2d", []int{1}},
		{"", "1969-01-01", nil},
	} {
		var days []int
		for _, r := range ask[HistoryPage](t, l, "history_list", object{"since": test.since, "until": test.until}).Records {
			days = append(days, r.Timestamp.Day())
		}
		if !slices.Equal(days, test.days) {
			t.Errorf("since %q until %q: days %v, want %v", test.since, test.until, days, test.days)
		}
	}
	for _, bad := range []object{{"since": "yesterday"}, {"cursor": "x"}, {"kind": "circuits"}} {
		if code := refusalOf(t, l, "history_list", bad).Code; code != codeInvalidArgument {
			t.Errorf("%v: %s", bad, code)
		}
	}
}

func TestCompareMeasuresWhatDiffers(t *testing.T) {
	l := openLab(t, Config{})
	compare := func(tool string, a, b object) Comparison {
		ids := []string{ask[Receipt](t, l, tool, a).ExperimentID, ask[Receipt](t, l, tool, b).ExperimentID}
		return ask[Comparison](t, l, "history_compare", object{"experiment_ids": ids})
	}
	turned := func(theta float64) object {
		return object{"circuit": qasmHeader + "input float theta;\nqubit q;\nry(theta) q;", "inputs": object{"theta": theta}, "seed": 1, "shots": 10_000}
	}
	circuits := compare("run_circuit", turned(0), turned(math.Pi/3))
	if pair := circuits.Pairs[0]; math.Abs(*pair.StateFidelity-0.75) > 1e-12 || math.Abs(*pair.TotalVariationDistance-0.25) > 0.02 || len(circuits.Differences) != 1 {
		t.Errorf("fidelity %v, distance %v, differences %v", *pair.StateFidelity, *pair.TotalVariationDistance, circuits.Differences)
	}

	t1 := func(seed int) object { return object{"experiment_name": "t1_measurement", "seed": seed} }
	a, b := ask[ExperimentReply](t, l, dryRunTool, t1(1)).Results["t1_time"], ask[ExperimentReply](t, l, dryRunTool, t1(2)).Results["t1_time"]
	want := math.Abs(a.Value-b.Value) / math.Hypot(a.Stderr, b.Stderr)
	if shift := compare(dryRunTool, t1(1), t1(2)).Pairs[0].Results["t1_time"]; math.Abs(*shift.Sigmas-want) > 1e-6 {
		t.Errorf("%v sigmas, want %v", *shift.Sigmas, want)
	}
}

func TestAReplayOfARefusedCallChangesNothing(t *testing.T) {
	l := openLab(t, Config{})
	reset := func(qubits int) int64 {
		version, err := l.ResetDevice(1, qubits, true)
		if err != nil {
			t.Fatal(err)
		}
		return version
	}
	reset(1)
	unknownQubit := refusalOf(t, l, "tune_up", object{"qubits": []string{"Q1"}})
	notAnObject := refusalOf(t, l, "tune_up", []string{"Q0"})
	version := reset(2) // the first call would now be accepted
	for id, identical := range map[string]bool{unknownQubit.ExperimentID: false, notAnObject.ExperimentID: true} {
		replay := ask[replayReply](t, l, "history_replay", object{"experiment_id": id, "notes": "again"})
		shown := ask[Record](t, l, "qca_history_show", object{"experiment_id": replay.ExperimentID})
		if *replay.Identical != identical || !shown.Replay || shown.ParentID != id || shown.Notes != "again" {
			t.Errorf("the replay of %s differs in %v, and has the parent %q and the notes %q", id, replay.Differences, shown.ParentID, shown.Notes)
		}
		if now := calibrationOf(t, l).Version; now != version {
			t.Errorf("the replay of %s moved the calibration from version %d to %d", id, version, now)
		}
	}
}
