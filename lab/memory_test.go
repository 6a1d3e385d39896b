package lab

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

const wideOutcomes = qasmHeader + "qubit[12] q;\nbit[65536] c;\nh q;\nc[0:11] = measure q;\n"

func TestWhatWouldNotFitInMemoryIsRefusedBeforeItIsBuilt(t *testing.T) {
	l := openLab(t, Config{MaxMemory: 32 << 20})
	loop := qasmHeader + "input float t;\nqubit[2] q;\nfor int i in [1:70000] { rx(t) q[0]; cx q[0], q[1]; }\n"
	points := slices.Repeat([]object{{"t": 1}}, 100_000)
	ask[Receipt](t, l, runCircuitTool, object{"circuit": loop, "inputs": object{"t": 1}})
	for cause, arguments := range map[string]object{
		"with its noise":        {"circuit": loop, "inputs": object{"t": 1}, "noise": slices.Repeat([]object{{"channel": "bit_flip", "p": 0.1}}, 50)},
		"compiling the program": {"circuit": loop, "inputs": object{"t": 1}, "observables": "ZZ", "gradient": true},
		"reading the arguments": {"circuit": loop, "inputs": object{"t": points}},
		"send fewer values":     {"circuit": loop, "noise": string(mustEncode(points))},
	} {
		refusal := refusalOf(t, l, runCircuitTool, arguments)
		if refusal.Code != codeOutOfMemory || !strings.Contains(refusal.Message, cause) || refusal.ExperimentID == "" {
			t.Errorf("want %q, got %+v", cause, refusal)
		}
	}
	// Punctuation in a source is only text.
	ask[Receipt](t, l, runCircuitTool, object{"circuit": bellProgram + `// "` + strings.Repeat("{[,", 100_000)})
}

func TestWideOutcomesAreNotReadForAReplyThatCannotHoldThem(t *testing.T) {
	l := openLab(t, Config{})
	run := ask[Receipt](t, l, runCircuitTool, object{"circuit": wideOutcomes, "shots": 2000})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	record := ask[Record](t, l, "qca_history_show", object{"experiment_id": run.ExperimentID, "limit": 100_000})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 || record.Arrays["counts"] == nil || !record.Truncated {
		t.Errorf("showing it allocated %d MiB, and says %q", allocated>>20, record.More)
	}

	sweep := ask[Receipt](t, l, sweepTool, object{
		"tool": runCircuitTool, "arguments": object{"circuit": wideOutcomes + "input float t;", "shots": 400}, "sweep": object{"t": []int{1}},
	})
	refusal := refusalOf(t, l, "qca_get_array", object{"experiment_id": sweep.ExperimentID, "array_name": "outcomes"})
	if !strings.Contains(refusal.Message, "--array outcomes") {
		t.Errorf("got %s", refusal.Message)
	}
}
