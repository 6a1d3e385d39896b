package lab

import (
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/store"
)

func TestARecordWithoutABackendVersionRunsOnTheFirst(t *testing.T) {
	l := openLab(t, Config{})
	const ladders = `OPENQASM 3; include "stdgates.inc"; qubit[12] q; ry(1) q;
		for int i in [0:9] { cx q[i], q[i+1]; cx q[i+1], q[i+2]; rz(i) q[i+2]; cx q[i+1], q[i+2]; cx q[i], q[i+1]; rx(2) q; }`
	id := ask[Receipt](t, l, runCircuitTool, object{"circuit": ladders, "backend": "local_simulator"}).ExperimentID
	latest, err := l.record(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	first := *latest
	first.ID, first.Seq, first.Params = "first", 0, store.JSON(strings.Replace(string(latest.Params), `"backend_version":2,`, "", 1))
	if err := l.store.Enqueue(&first, false); err != nil {
		t.Fatal(err)
	}
	l.startQueue()
	awaitRecord(t, l, first.ID, store.Success, "")
	ran, err := l.record(t.Context(), first.ID)
	if err != nil {
		t.Fatal(err)
	}
	differences, err := l.differingResults(t.Context(), latest, ran)
	if got := strings.Join(differences, " "); err != nil || got != "arrays.statevector results.backend_version" {
		t.Errorf("the versions differ in %q (%v), want the last bits of the state and the same counts", got, err)
	}
}
