package challenge

import (
	"reflect"
	"slices"
	"testing"

	"github.com/qlab/qlab/experiments"
)

func instance(t *testing.T, c *Challenge, seed uint64) *Instance {
	t.Helper()
	in, err := c.Draw(seed, false)
	if err != nil {
		t.Fatal(c.ID, err)
	}
	return in
}

// perfect is the submission of an agent that is told the truth.
func perfect(t *testing.T, in *Instance) Submission {
	s := Submission{Measured: in.Start.QubitNames(), Diagnosis: in.Answer()}
	ideal, err := in.Start.Device.Setup(true)
	if err != nil {
		t.Fatal(err)
	}
	truth := Truth(in.Start.Device)
	for _, c := range ideal.Calibration.Since(in.Start.Calibration) {
		if c.Name == "t1_time" { // the factory's error is too large for a short one
			c.New = truth[c.Target][c.Name]
		}
		if in.diagnosis == "" || in.diagnosis != healthy && c.Target == qubitName(in.chosen) {
			s.Changes = append(s.Changes, c)
		}
	}
	return s
}

func TestTheTruthScores100AndDoingNothingLittle(t *testing.T) {
	const seeds = 20
	if len(All()) < 12 {
		t.Errorf("there are %d challenges", len(All()))
	}
	for _, c := range All() {
		nothing := 0.0
		for seed := range uint64(seeds) {
			in := instance(t, c, seed+1)
			nothing += in.Score(Submission{}).Score / seeds
			if seed > 3 {
				continue
			}
			if score := in.Score(perfect(t, in)); score.Score != 100 {
				t.Errorf("%s, seed %d: the truth scores %+v", c.ID, seed+1, score)
			}
		}
		if nothing >= 15 {
			t.Errorf("%s: doing nothing averages %.1f", c.ID, nothing)
		}
	}
}

func TestASeedDecidesItsInstance(t *testing.T) {
	devices := map[uint64]bool{}
	for _, c := range All() {
		first := instance(t, c, 1)
		if !reflect.DeepEqual(first, instance(t, c, 1)) {
			t.Errorf("%s differs between two draws", c.ID)
		}
		devices[first.Start.Device.Seed], devices[instance(t, c, 2).Start.Device.Seed] = true, true
	}
	if len(devices) != 2*len(All()) {
		t.Error("two instances share a device")
	}
}

func TestChallengesThatAskForADiagnosisLookAlike(t *testing.T) {
	visible := func(c *Challenge) []any {
		return []any{c.Goal, c.Qubits, c.BudgetSeconds, c.StartHours, c.Calibrated, c.Forget, c.Mistakes}
	}
	for _, c := range All() {
		if len(c.Diagnoses) > 0 && !reflect.DeepEqual(visible(c), visible(Find("false_alarm"))) {
			t.Errorf("an agent can tell %s from false_alarm without measuring", c.ID)
		}
	}
}

func TestGuessesAndNeedlessChangesEarnLittle(t *testing.T) {
	dead, fine := instance(t, Find("dead_qubit"), 1), instance(t, Find("false_alarm"), 1)
	all := fine.Start.QubitNames()
	for name, c := range map[string]struct {
		in   *Instance
		s    Submission
		want float64
	}{
		"right, but not measured": {dead, Submission{Diagnosis: dead.Answer()}, 0},
		"every qubit blamed":      {dead, Submission{Diagnosis: "Q0 Q1 Q2 Q3 Q4 dead", Measured: all}, 0},
		"two faults offered":      {dead, Submission{Diagnosis: dead.Answer() + "; " + qubitName(dead.chosen) + " drive", Measured: all}, 0},
		"no fault, not measured":  {fine, Submission{Diagnosis: "none"}, 0},
		"no fault, one measured":  {fine, Submission{Diagnosis: "none", Measured: all[:1]}, 20},
		"all the time spent":      {fine, Submission{Diagnosis: "none", Measured: all, SpentSeconds: fine.BudgetSeconds}, 85},
		"a value changed": {fine, Submission{
			Diagnosis: "none", Measured: all, Changes: []experiments.Change{{Target: "Q0", Name: "drag_beta", New: 0.5}},
		}, 60},
	} {
		if score := c.in.Score(c.s); score.Score != c.want {
			t.Errorf("%s: got %+v, want %g", name, score, c.want)
		}
	}
}

func TestADiagnosisIsReadAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string][]string{
		"Q2: dead":                            {"Q2: dead"},
		"q2 is DEAD. The others are fine.":    {"Q2: dead"},
		"Q1's frequency fell 0.5 MHz: a TLS":  {"Q1: defect"},
		"resonator_freq of Q3 moved":          {"Q3: readout"},
		"Q0: drive; Q4: beating; Q0: drive":   {"Q0: drive", "Q4: beating"},
		"Q0 and Q1 are fine, Q2 is dead":      {"Q2: dead"},
		"Q2, frequency":                       {"Q2: frequency"},
		"Q4: drive. Its frequency is fine.":   {"Q4: drive"},
		"Q4: drive, not frequency or readout": {"Q4: drive"},
		"None":                                {"none"},
		"none: Q0 to Q4 keep their frequency": {"none"},
		"nothing is wrong":                    {"none"},
		"Q2 looks odd":                        nil,
	} {
		if got := claimsIn(text); !slices.Equal(got, want) {
			t.Errorf("%q is read as %q, want %q", text, got, want)
		}
	}
}
