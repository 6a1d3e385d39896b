package compute

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qlab/qlab/lab/internal/array"
)

func gridOf(text string) (*Grid, error) {
	var sweep map[string][]any
	if err := Decode([]byte(text), &sweep); err != nil {
		return nil, err
	}
	return NewGrid(sweep)
}

func TestGridIsInTheOrderOfItsNames(t *testing.T) {
	g, err := gridOf(`{"b": [{"start": 0.1, "stop": 0.4, "points": 4}], "a": ["x", {"start": -1, "stop": 9, "points": 1}]}`)
	if err != nil {
		t.Fatal(err)
	}
	const want = "[point 2 (a=x, b=0.3) point 3 (a=x, b=0.4) point 4 (a=-1, b=0.1)]"
	if got := fmt.Sprint(g.Slice(2, 3)); g.Points != 8 || got != want {
		t.Errorf("got %s of %d points", got, g.Points)
	}
}

func TestWholeStepsGiveWholeNumbers(t *testing.T) {
	g, err := gridOf(`{"n": [{"start": -49, "stop": 99950, "points": 100000}]}`)
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range g.axes[0].values {
		if value != json.Number(fmt.Sprint(i-49)) {
			t.Fatalf("value %d is %v", i, value)
		}
	}
}

func TestBadGridsAreRefused(t *testing.T) {
	const thousand = `[{"start": 0, "stop": 1, "points": 1000}]`
	for text, want := range map[string]string{
		`{}`:                      "sweep is empty",
		`{"a": []}`:               "sweep.a has no values",
		`{"a": [1, null]}`:        "sweep.a has a null",
		`{"a": [{"start": 0}]}`:   "stop is required",
		`{"a": [1, {"step": 1}]}`: "an interval is {start, stop, points}",
		`{"a": [1, {"start": 0, "stop": 1, "points": 100000}]}`:                 "100001 points, which exceeds the limit of 100,000",
		`{"a": [1, {"start": 0, "stop": 1, "points": 9007199254740991}]}`:       "exceeds the limit of 100,000",
		`{"a": ` + thousand + `, "b": ` + thousand + `, "c": ` + thousand + `}`: "at least 1000000 points",
	} {
		if _, err := gridOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// The first outputs of SplitMix64 from the state 0 are well known. A change here
// would change every sweep's replay.
func TestPointSeedsAreSplitMix64(t *testing.T) {
	if a, b := pointSeed(0, 0), pointSeed(0, 1); a != 0xe220a8397b1dcdaf>>11 || b != 0x6e789e6aa1b965f4>>11 {
		t.Errorf("got %x and %x", a, b)
	}
}

// tabulated reads the arrays of rows that were saved in parts of the given sizes.
func tabulated(t rapid.TB, rows []row, size func() int) map[string][]any {
	var parts []SavedPart
	for first := 0; first < len(rows); {
		count := min(size(), len(rows)-first)
		data := encodePart(rows[first:][:count])
		parts, first = append(parts, SavedPart{First: first, Count: count, Load: func() ([]byte, error) { return data, nil }}), first+count
	}
	// The last point is left unfinished.
	g, err := gridOf(fmt.Sprintf(`{"counts": [{"start": 0, "stop": 1, "points": %d}]}`, len(rows)+1))
	if err != nil {
		t.Fatal(err)
	}
	result, err := Tabulate(Task{Params: []byte("{}")}, g, parts)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string][]any{}
	for _, a := range result.Arrays {
		raw, err := io.ReadAll(a.Data)
		if err != nil || int64(len(raw)) != a.Size() || a.Shape[0] != g.Points || values[a.Name] != nil {
			t.Fatalf("%+v has %d bytes (%v)", a.Info, len(raw), err)
		}
		values[a.Name] = a.Values(raw)
	}
	return values
}

func TestCountsSurviveAnyBatchingAndEitherLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Many points with outcomes of their own get no common columns.
		points, stride := rapid.IntRange(1, 200).Draw(t, "points"), rapid.IntRange(0, 3).Draw(t, "stride")
		rows, want := make([]row, points), make([]map[string]int64, points+1)
		for i := range rows {
			a, b := fmt.Sprintf("%010b", i*stride), fmt.Sprintf("%010b", i*stride+1+i%2)
			rows[i].Counts, want[i] = packCounts([]string{a, b}, []int{1 + i, 100_000}), map[string]int64{a: int64(1 + i), b: 100_000}
		}
		want[points] = map[string]int64{}
		values := tabulated(t, rows, func() int { return rapid.IntRange(1, 64).Draw(t, "size") })
		width := len(values["counts"]) / len(want)
		for i := range want {
			got := map[string]int64{}
			for j := i * width; j < (i+1)*width; j++ {
				if n := values["counts"][j].(int64); n > 0 {
					got[values["outcomes"][j].(string)] = n
				}
			}
			if !reflect.DeepEqual(got, want[i]) {
				t.Fatalf("row %d is %v, want %v", i, got, want[i])
			}
		}
	})
}

func TestSmallerCellsArePadded(t *testing.T) {
	rows := []row{{}, {}, {Code: "BAD_FIT"}}
	if rows[0].add(array.Floats("map", "", []float64{1, 2}, 2, 1)) != nil || rows[1].add(array.Floats("map", "", []float64{3, 4}, 1, 2)) != nil {
		t.Fatal("cannot make the rows")
	}
	values := tabulated(t, rows, func() int { return 2 })
	const want = `[[1,null,2,null,3,4,null,null,null,null,null,null,null,null,null,null],["success","success","failed","unfinished"]]`
	if got, _ := json.Marshal([]any{values["map"], values[StatusArray]}); string(got) != want {
		t.Errorf("got %s", got)
	}
}

// A sweep runs narrow points side by side, and wide ones one at a time.
func TestOnlyWideCircuitsCountAsWide(t *testing.T) {
	for qubits, want := range map[int]bool{2: false, 10: false, 18: false, 21: true} {
		job, err := Prepare(t.Context(), Task{Source: fmt.Sprintf("qubit[%d] q; U(1, 0, 0) q;", qubits), Params: []byte(`{"shots": 1024}`)})
		if err != nil || Wide(job.Memory) != want {
			t.Errorf("%d qubits: got %+v (%v)", qubits, job, err)
		}
	}
}
