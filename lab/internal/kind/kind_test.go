package kind

import (
	"encoding/json"
	"testing"
)

func TestOnlyTheCountsOfARunAreEmptied(t *testing.T) {
	for given, want := range map[string]string{
		`{"counts":{"00":3,"11":4},"depth":2}`:                     `{"counts":{},"depth":2}`,
		`{"outputs":{"counts":{"1":2}}, "counts": {"}":1},"a":[]}`: `{"outputs":{"counts":{"1":2}},"counts":{},"a":[]}`,
		`{"refused":true}`: `{"refused":true}`,
	} {
		if got := withoutCounts(json.RawMessage(given)); string(got) != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestARecordOfALaterVersionGetsDefaults(t *testing.T) {
	k := Of("tomography", "state")
	report, err := k.Report(Shown{Finished: true, Results: Results{JSON: json.RawMessage(`{"rho":[1]}`)}})
	if err != nil || report.HasProgram || k.Title("state", "Q0") != "state" {
		t.Errorf("%+v, %v", report, err)
	}
}
