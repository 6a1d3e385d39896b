package lab

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

func TestLargeRefusedRequestIsKeptAsAnExcerpt(t *testing.T) {
	t.Parallel()
	l := openLab(t, Config{})
	const invalid = qasmHeader + "qubit q;\nhh q; "
	large := invalid + "//" + strings.Repeat("é", maxRefusedSource)
	for _, id := range []string{
		refusalOf(t, l, runCircuitTool, object{"circuit": large}).ExperimentID,
		refusalOf(t, l, runCircuitTool, object{"circuit": large, "shots": -1, "notes": large}).ExperimentID,
		ask[Receipt](t, l, "validate_circuit", object{"circuit": large}).ExperimentID,
	} {
		r, err := l.record(t.Context(), id)
		want := fmt.Sprintf(`"source":{"bytes":%d,"sha256":"%x"}`, len(large), sha256.Sum256([]byte(large)))
		size := len(r.Source) + len(r.Params) + len(r.Results) + len(r.Notes)
		if err != nil || size > 4*excerptSize || !strings.HasPrefix(r.Source, invalid) || !strings.Contains(string(r.Results), want) {
			t.Errorf("the record takes %d bytes, with the results %.300s (%v)", size, r.Results, err)
		}
		recordOf(t, l, id)
		if refusal := refusalOf(t, l, "history_replay", object{"experiment_id": id}); !strings.Contains(refusal.Message, "excerpt") {
			t.Errorf("its replay: %s", refusal.Message)
		}
	}
	ordinary := invalid + "//" + strings.Repeat("x", 500<<10)
	if r, err := l.record(t.Context(), refusalOf(t, l, runCircuitTool, object{"circuit": ordinary}).ExperimentID); err != nil || r.Source != ordinary {
		t.Errorf("an ordinary invalid program was not kept whole (%v)", err)
	}
}
