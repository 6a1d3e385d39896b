package lab

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	l := openLab(t, Config{})
	add := func(notes, tag string) string {
		return ask[Receipt](t, l, "validate_circuit", object{"circuit": bellProgram, "notes": notes, "tags": []string{tag}}).ExperimentID
	}
	expect := func(filter object, want ...string) {
		t.Helper()
		var got []string
		for _, r := range slices.Backward(ask[HistoryPage](t, l, "history_list", filter).Records) {
			got = append(got, r.ExperimentID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", filter, got, want)
		}
	}
	plural := add("three cooldowns, 4000 shots", "Étalon")
	expect(object{"text": "cooldown"}, plural)
	expect(object{"tag": "étalon"}, plural)
	exact := add("one cooldown, 400 shots", "étalON")
	other := add("repeats "+plural, "étalons")
	expect(object{"text": "cooldown"}, plural, exact)
	expect(object{"text": "400"}, exact)
	expect(object{"text": " " + exact + " "}, exact)
	expect(object{"text": exact[:len(exact)-3]}, exact)
	expect(object{"text": plural}, plural, other)
	expect(object{"text": plural, "tag": "ÉTALON"}, plural)
	expect(object{"text": plural, "kind": "circuit"})
	expect(object{"tag": "ÉTALON"}, plural, exact)
	expect(object{"tag": "ÉTALON", "kind": "validation"}, plural, exact)
	expect(object{"tag": "étal"})

	for _, filter := range []Filter{{Tag: "étalON"}, {Text: "cooldown"}} {
		pruned, err := l.Prune(t.Context(), PruneRequest{Filter: filter, DryRun: true})
		if err != nil || pruned.Records != 1 {
			t.Errorf("pruning by %+v should take only the exact match: %+v, %v", filter, pruned, err)
		}
	}
}

func comparePairOf(t *testing.T, l *Lab, a, b string) Pair {
	return ask[Comparison](t, l, "history_compare", object{"experiment_ids": []string{a, b}}).Pairs[0]
}

func TestRecordsWithoutResultsAreNotIdentical(t *testing.T) {
	l := openLab(t, Config{})
	queued := func() string {
		return ask[Receipt](t, l, "run_circuit", object{"circuit": bellProgram, "background": true}).ExperimentID
	}
	for status, record := range map[string]func() string{
		"queued":    queued,
		"cancelled": func() string { id := queued(); ask[object](t, l, "cancel_run", object{"experiment_id": id}); return id },
		"failed":    func() string { return refusalOf(t, l, "run_circuit", object{"circuit": "nonsense"}).ExperimentID },
	} {
		pair := comparePairOf(t, l, record(), record())
		if pair.Identical || len(pair.Notes) != 2 || !strings.Contains(pair.Notes[0], status) {
			t.Errorf("%s: %+v", status, pair)
		}
	}
}

const gatesHeader = `OPENQASM 3.0; include "stdgates.inc"; `

func TestFidelitySaysThatItComparesFinalStates(t *testing.T) {
	l := openLab(t, Config{})
	run := func(gates string) string {
		return ask[Receipt](t, l, "run_circuit", object{"circuit": gatesHeader + "qubit[2] q; " + gates}).ExperimentID
	}
	pair := comparePairOf(t, l, run("h q[1]; cp(pi/2) q[0], q[1]; h q[0]; swap q[0], q[1];"), run("h q;"))
	if *pair.StateFidelity != 1 || !strings.Contains(strings.Join(pair.Notes, ""), "only the final states") {
		t.Errorf("%+v", pair)
	}
}

func TestSweepsAreComparedAtTheirCommonPoints(t *testing.T) {
	l := openLab(t, Config{})
	sweep := func(angle string, values ...any) string {
		arguments := object{"circuit": gatesHeader + "input float theta; qubit q; ry(" + angle + ") q;", "observables": []string{"Z"}}
		return ask[Receipt](t, l, "run_sweep", object{"tool": "run_circuit", "arguments": arguments, "sweep": object{"theta": values}}).ExperimentID
	}
	a := sweep("theta", object{"start": "-pi/2", "stop": "π", "points": 4})
	b := sweep("2 * theta", math.Pi/2, 0, 7)
	got := comparePairOf(t, l, a, b).Sweep
	if got == nil || got.CommonPoints != 2 || math.Abs(got.LargestDifferences["Expectation of Z"]-1) > 1e-9 {
		t.Errorf("%+v", got)
	}
	overlay, err := l.ViewOverlay(t.Context(), []string{a, b})
	if err != nil || overlay.Charts[0].Title != "Expectation values, Z" {
		t.Errorf("%.300v, %v", overlay.Charts, err)
	}
}

func TestAnEditKeepsWhatOthersSavedMeanwhile(t *testing.T) {
	l := openLab(t, Config{})
	id := ask[Receipt](t, l, "validate_circuit", object{"circuit": bellProgram, "notes": "base\r\nline", "tags": []string{"a", "b"}}).ExperimentID
	previous := object{"notes": "base\nline", "tags": []string{"a", "b"}}
	first := ask[annotation](t, l, "history_annotate", object{"experiment_id": id, "notes": "first", "tags": []string{"b", "c"}, "previous": previous})
	second := ask[annotation](t, l, "history_annotate", object{"experiment_id": id, "notes": "base\nline two", "tags": []string{"a", "d"}, "previous": previous})
	if first.Merged || !second.Merged || second.Notes != "first\n\ntwo" || !slices.Equal(second.Tags, []string{"d", "c"}) {
		t.Errorf("%+v, then %+v", first, second)
	}
}
