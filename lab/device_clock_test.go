package lab

import (
	"math"
	"testing"

	"github.com/qlab/qlab/experiments"
)

func TestRunsOnARealisticDeviceTakeTimeAndReplaysNone(t *testing.T) {
	l := openLab(t, Config{})
	seconds := func() float64 { return 3600 * ask[CalibrationReport](t, l, "get_calibration", nil).Hours }
	t1 := object{"experiment_name": "t1_measurement", "params": object{"max_delay": 298, "num_points": 25, "num_averages": 1000}}
	ask[object](t, l, dryRunTool, t1)
	if seconds() != 0 {
		t.Errorf("the default model's clock reads %g s", seconds())
	}
	if _, err := l.ReplaceDevice(t.Context(), experiments.Device{Seed: 1, Qubits: 1, Model: experiments.Realistic}, true); err != nil {
		t.Fatal(err)
	}
	const each = 1 + 25*1000*(149+0.04+1+250)*1e-6
	for _, c := range []struct {
		tool        string
		arguments   object
		least, most float64
	}{
		{dryRunTool, t1, each, each},
		{sweepTool, object{"tool": dryRunTool, "arguments": t1, "sweep": object{"qubit": []int{0, 0, 0}}}, 3 * each, 3 * each},
		{"tune_up", nil, 150, 1500},
	} {
		start := seconds()
		id := ask[object](t, l, c.tool, c.arguments)["experiment_id"]
		replay := ask[object](t, l, "history_replay", object{"experiment_id": id})
		took := math.Round(1000*(seconds()-start)) / 1000
		if took < c.least-0.002 || took > c.most+0.002 || replay["identical"] != true {
			t.Errorf("%s and its replay took %g s, want %g to %g; the replay gave %v", c.tool, took, c.least, c.most, replay)
		}
	}
}
