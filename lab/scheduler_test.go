package lab

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
)

// longProgram takes minutes to run, and slowToCompile a good part of a second to compile.
const (
	longProgram   = qasmHeader + "qubit[21] q;\nfor int i in [1:5000] { rx(0.1) q; for int j in [0:19] { cx q[j], q[j + 1]; } }\n"
	slowToCompile = qasmHeader + "input float theta;\nqubit q;\nfloat x = 0;\nfor int i in [1:1000000] { x += 1 / theta; }\nrx(x) q;\n"
)

// blockRuns makes circuits with the tag "endless" run until they are stopped, using no processor.
func blockRuns(l *Lab) {
	tool := l.tools[runCircuitTool]
	prepare := tool.prepare
	tool.prepare = func(l *Lab, ctx context.Context, r *store.Record) (*job, error) {
		if len(r.Tags) == 0 {
			return prepare(l, ctx, r)
		}
		return &job{run: func(ctx context.Context, _ func(float64)) (*runResult, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}, nil
	}
}

func TestShortWorkGetsItsTurnBehindEndlessWork(t *testing.T) {
	t.Parallel()
	l := openLab(t, Config{})
	blockRuns(l)
	var endless []string
	for range max(4, runtime.GOMAXPROCS(0)) + 1 {
		endless = append(endless, enqueue(t, l, runCircuitTool, object{"circuit": bellProgram, "tags": "endless"}).ExperimentID)
	}
	short := enqueue(t, l, runCircuitTool, object{"circuit": bellProgram}).ExperimentID
	awaitRecord(t, l, short, store.Queued, "qlab serve")
	l.startQueue()
	if r := recordOf(t, l, short); strings.Contains(r.Summary, "qlab serve") {
		t.Errorf("with a server running, the summary is %q", r.Summary)
	}
	awaitRecord(t, l, short, store.Success, "")
	for _, id := range endless {
		awaitRecord(t, l, id, store.Running, "")
	}
}

func TestTimeLimitEndsRunsButNotWaits(t *testing.T) {
	t.Parallel()
	const limit = 2 * time.Second
	l := openLab(t, Config{MaxTime: limit, MaxMemory: 256 << 20})
	blockRuns(l)
	l.startQueue()
	release, err := l.memory.Reserve(t.Context(), 150<<20, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	// Compiling counts against the limit, so this program is wide and short.
	const wide = qasmHeader + "qubit[22] q;\nrx(0.1) q;\nfor int j in [0:20] { cx q[j], q[j + 1]; }\n"
	waiting := enqueue(t, l, runCircuitTool, object{"circuit": wide, "backend": "local_simulator"}).ExperimentID
	awaitRecord(t, l, waiting, store.Queued, "of memory")

	background := enqueue(t, l, runCircuitTool, object{"circuit": bellProgram, "tags": "endless"}).ExperimentID
	refusal := refusalOf(t, l, runCircuitTool, object{"circuit": bellProgram, "tags": "endless"})
	if refusal.Code != codeTimeLimit {
		t.Errorf("got %s: %s", refusal.Code, refusal.Message)
	}
	for _, id := range []string{refusal.ExperimentID, background} {
		awaitRecord(t, l, id, store.Failed, "time limit of 2s set by --max-time")
	}
	awaitRecord(t, l, waiting, store.Queued, "of memory")
}

func TestBackgroundSweepIsCheckedAfterItsReply(t *testing.T) {
	t.Parallel()
	l := openLab(t, Config{})
	// Checking every point would take hours.
	id := enqueue(t, l, sweepTool, circuitSweep(object{"circuit": slowToCompile},
		object{"theta": []any{object{"start": 1, "stop": 2, "points": 100_000}}})).ExperimentID
	l.startQueue()
	awaitRecord(t, l, id, store.Running, "")
	ask[Receipt](t, l, "cancel_run", object{"experiment_id": id})

	valid := ask[Receipt](t, l, sweepTool, circuitSweep(object{"circuit": rotations}, object{"theta": []int{1}, "phi": []int{1, 2}}))
	r, err := l.record(t.Context(), valid.ExperimentID)
	if err != nil {
		t.Fatal(err)
	}
	r.ID, r.Params = "unchecked", store.JSON(strings.Replace(string(r.Params), "[1,2]", `[1,"x y"]`, 1))
	if err := l.store.Enqueue(r, false); err != nil {
		t.Fatal(err)
	}
	awaitRecord(t, l, r.ID, store.Failed, "is invalid")
}

func TestCompilingStopsWithItsCall(t *testing.T) {
	l := openLab(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := &store.Record{Source: slowToCompile, Params: store.JSON(`{"shots":1,"inputs":{"theta":1}}`), Seed: new(int64(1))}
	for _, r.Tool = range []string{runCircuitTool, "validate_circuit"} {
		if _, err := l.prepare(ctx, r); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", r.Tool, err)
		}
	}
}

func TestCompilingKeepsToTheMemoryLimit(t *testing.T) {
	t.Parallel()
	l := openLab(t, Config{MaxMemory: 16 << 20})
	large := qasmHeader + "qubit[2] q;\nfor int i in [1:200000] { rx(i) q[0]; cx q[0], q[1]; }\n"
	// The state fits and so does the circuit, but not both.
	both := openLab(t, Config{MaxMemory: 256 << 20})
	const wide = qasmHeader + "qubit[21] q;\nh q;\nt q;\n"
	ask[Receipt](t, both, runCircuitTool, object{"circuit": wide})
	if refusal := refusalOf(t, both, runCircuitTool, object{"circuit": wide + "for int i in [1:1200000] { rx(i) q[0]; }"}); refusal.Code != codeOutOfMemory {
		t.Errorf("got %s: %s", refusal.Code, refusal.Message)
	}
	for _, tool := range []string{runCircuitTool, "validate_circuit"} {
		if refusal := refusalOf(t, l, tool, object{"circuit": large}); refusal.Code != codeOutOfMemory {
			t.Errorf("%s: got %s: %s", tool, refusal.Code, refusal.Message)
		}
	}
}
