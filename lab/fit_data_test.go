package lab

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"
)

func sampleData(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("../testdata/fits/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestABinaryFileIsKeptAsTextAndReplays(t *testing.T) {
	l := openLab(t, Config{})
	file := base64.StdEncoding.EncodeToString(sampleData(t, "t1.npz"))
	fitted := ask[ExperimentReply](t, l, "fit_data", object{"experiment_name": "t1_measurement", "file": file})
	if t1 := fitted.Results["t1_time"]; !t1.Usable || t1.Value < 24.99 || t1.Value > 25.01 {
		t.Errorf("T1 is %+v, want 25", t1)
	}
	id := object{"experiment_id": fitted.ExperimentID}
	if source := ask[Record](t, l, "qca_history_show", id).Source; !strings.HasPrefix(source, "delay,signal\n") {
		t.Errorf("the source is %.40q", source)
	}
	if replay := ask[replayReply](t, l, "history_replay", id); !*replay.Identical {
		t.Errorf("the replay differs in %v", replay.Differences)
	}
	expectRefusal(t, l, "fit_data", object{"experiment_name": "t1_measurement", "file": "t1.npz"}, codeInvalidArgument, "not its path")
	expectRefusal(t, l, "fit_data", object{"experiment_name": "t1_measurement", "file": file[:400]}, codeInvalidData, "damaged")
}

func TestSetCalibrationTakesWhatIsUsable(t *testing.T) {
	l := openLab(t, Config{})
	fitted := ask[ExperimentReply](t, l, "fit_data", object{
		"experiment_name": "ramsey_measurement", "csv": string(sampleData(t, "ramsey_short_window.csv")),
		"params": object{"artificial_detuning": 2, "drive_freq": 5},
	})
	if fitted.Fit.Good() || fitted.Results["t2_star"].Usable || !fitted.Results["qubit_freq"].Usable {
		t.Fatalf("%+v: %s", fitted.Results, fitted.Fit.Reason)
	}
	reply := ask[setCalibrationReply](t, l, "set_calibration", object{"experiment_id": fitted.ExperimentID})
	if len(reply.Changed) != 1 || reply.Changed[0].New != fitted.Results["qubit_freq"].Value {
		t.Errorf("it changed %v, want qubit_freq alone", reply.Changed)
	}
	if !slices.Equal(reply.NotUsable, []string{"t2_star"}) || slices.Contains(reply.NowStale, "Q0.qubit_freq") {
		t.Errorf("not usable: %v; stale: %v", reply.NotUsable, reply.NowStale)
	}
}
