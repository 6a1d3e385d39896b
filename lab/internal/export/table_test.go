package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

const awkward = "θ=π/2, \"quoted\"\n\\ \x01 \u2028 😀"

func samples() []*Record {
	created := time.Date(2026, 3, 4, 5, 6, 7, 8000, time.UTC)
	return []*Record{
		{
			ID: "a", Created: created, Kind: "circuit", Status: "success", Notes: awkward, Tags: []string{"=x", "é"},
			Seed: new(int64(1<<53 - 1)), Source: "h q;\n",
			Params:  `{"shots":10,"power":-30,"inputs":{"θ":0.5},"exact":true,"none":null}`,
			Results: `{"counts":{"00":4,"11":6},"expectations":[0.5,-1]}`,
		},
		{
			ID: "b", Created: created, Kind: "experiment", Status: "failed", Error: "no peak", ErrorCode: "BAD",
			Params:  `{"shots":"abc","power":-2.5,"label":"\u00e9\n"}`,
			Results: `{"t1_time":{"value":1e-7,"stderr":0.1,"unit":"µs"}}`,
		},
	}
}

func stream(records ...*Record) Records {
	return func(yield func(*Record, error) bool) {
		for _, r := range records {
			if !yield(r, nil) {
				return
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFields[T any](t *testing.T, got, want map[string]T) {
	t.Helper()
	for name, value := range want {
		if found, ok := got[name]; !ok || !reflect.DeepEqual(found, value) {
			t.Errorf("%s is %#v, want %#v", name, found, value)
		}
	}
}

func csvRows(t *testing.T, records ...*Record) []map[string]string {
	t.Helper()
	var out bytes.Buffer
	must(t, CSV(t.Context(), &out, stream(records...)))
	lines, err := csv.NewReader(&out).ReadAll()
	must(t, err)
	if lines[0][0] != "experiment_id" {
		t.Errorf("the header is %v", lines[0])
	}
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestCSVHasAColumnForEveryValue(t *testing.T) {
	rows := csvRows(t, samples()...)
	wantFields(t, rows[0], map[string]string{
		"timestamp": "2026-03-04T05:06:07.000008Z", "notes": awkward, "tags": `["=x","é"]`, "seed": "9007199254740991",
		"params.shots": "10", "params.power": "-30", "params.inputs.θ": "0.5", "params.exact": "true", "source": "h q;\n",
		"results.counts": `{"00":4,"11":6}`, "results.expectations": "[0.5,-1]", "results.t1_time.value": "",
	})
	wantFields(t, rows[1], map[string]string{
		"error": "no peak", "error_code": "BAD", "params.shots": "", "params.shots:text": "abc", "params.label": "é\n",
		"results.t1_time.value": "1e-7", "results.t1_time.unit": "µs", "seed": "",
	})
	if rows := csvRows(t); len(rows) != 0 {
		t.Errorf("no records gave %v", rows)
	}
}

func TestFormulasStayText(t *testing.T) {
	for note, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1+2": "'-1+2", "-1-2": "'-1-2", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", " =1": "' =1",
		"＝1": "'＝1", "'=1": "''=1", "-": "'-", "-inf": "'-inf",
		"-1.5e-3": "-1.5e-3", "a=b": "a=b", "'tis": "'tis", "007": "007", " ": " ",
	} {
		params, _ := json.Marshal(map[string]string{"label": note})
		wantFields(t, csvRows(t, &Record{Notes: note, Params: string(params)})[0], map[string]string{"notes": want, "params.label": want})
	}
}

func TestEndlessNamesLoseNothing(t *testing.T) {
	var records []*Record
	for i := range 2 * maxColumns {
		records = append(records, &Record{Params: fmt.Sprintf(`{"p%d":%d}`, i, i)})
	}
	rows := csvRows(t, records...)
	if len(rows[0]) > maxColumns+len(fields) {
		t.Errorf("%d columns", len(rows[0]))
	}
	for i, row := range rows {
		if row[fmt.Sprint("params.p", i)] != fmt.Sprint(i) && row["params"] != records[i].Params {
			t.Fatalf("record %d lost its parameter", i)
		}
	}
}

func TestJSONLines(t *testing.T) {
	var out bytes.Buffer
	must(t, JSONLines(&out, stream(samples()...)))
	lines := strings.Split(out.String(), "\n")
	if len(lines) != 3 || strings.Contains(out.String(), "\u2028") {
		t.Fatalf("not one line a record: %q", lines)
	}
	var got map[string]any
	must(t, json.Unmarshal([]byte(lines[0]), &got))
	wantFields(t, got, map[string]any{
		"experiment_id": "a", "notes": awkward, "tags": []any{"=x", "é"}, "seed": float64(1<<53 - 1), "calibration_version": nil,
		"results": map[string]any{"counts": map[string]any{"00": 4.0, "11": 6.0}, "expectations": []any{0.5, -1.0}},
	})
}

func TestParquetKeepsTypes(t *testing.T) {
	type row struct {
		ID    string    `parquet:"experiment_id,optional"`
		Time  time.Time `parquet:"timestamp,optional,timestamp(microsecond)"`
		Tags  []string  `parquet:"tags,list"`
		Notes string    `parquet:"notes,optional"`
		Shots *int64    `parquet:"params.shots,optional"`
		Power float64   `parquet:"params.power,optional"`
		Exact bool      `parquet:"params.exact,optional"`
	}
	var out bytes.Buffer
	must(t, Parquet(t.Context(), &out, stream(slices.Repeat(samples(), rowGroupRows/2+1)...)))
	rows, err := parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len()))
	must(t, err)
	created := samples()[0].Created
	want := []row{{"a", created, []string{"=x", "é"}, awkward, new(int64(10)), -30, true}, {"b", created, []string{}, "", nil, -2.5, false}}
	if len(rows) != rowGroupRows+2 || !reflect.DeepEqual(rows[:2], want) || !reflect.DeepEqual(rows[rowGroupRows:], want) {
		t.Errorf("got %d rows that begin %+v, want %+v", len(rows), rows[:2], want)
	}
}

func TestAFailedReadFailsTheExport(t *testing.T) {
	failure := errors.New("unreadable")
	records := func(yield func(*Record, error) bool) { _ = yield(samples()[0], nil) && yield(nil, failure) }
	var out bytes.Buffer
	for _, err := range []error{CSV(t.Context(), &out, records), Parquet(t.Context(), &out, records), JSONLines(&out, records)} {
		if !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}
