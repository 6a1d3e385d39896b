package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

type gate struct {
	Target int `json:"target" required:"true"`
}

type arguments struct {
	Shots int      `json:"shots" default:"10" min:"1" max:"100" help:"How many."`
	Seed  *int64   `json:"seed"`
	Plot  bool     `json:"plot"`
	Mode  string   `json:"mode" enum:"f64,f32"`
	Tags  []string `json:"tags"`
	Gates []gate   `json:"gates" code:"INVALID_GATE"`
}

func read(text string) (arguments, error) {
	var a arguments
	given, err := Parse([]byte(text))
	if err == nil {
		err = Decode(given, &a)
	}
	return a, err
}

func TestDecodeTakesWhatClientsSend(t *testing.T) {
	for text, want := range map[string]arguments{
		``:                                   {Shots: 10},
		`{"shots": null, "seed": ""}`:        {Shots: 10},
		`{"shots": 5.0, "plot": "true"}`:     {Shots: 5, Plot: true},
		`{"shots": " 1e2 ", "mode": "F32"}`:  {Shots: 100, Mode: "f32"},
		`{"seed": 9007199254740993}`:         {Shots: 10, Seed: new(int64(9007199254740993))},
		`{"tags": "[\"a,b\", 7]"}`:           {Shots: 10, Tags: []string{"a,b", "7"}},
		`{"tags": "a, b"}`:                   {Shots: 10, Tags: []string{"a", "b"}},
		`"{\"gates\": {\"target\": \"2\"}}"`: {Shots: 10, Gates: []gate{{2}}},
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"shots": 1} x`:                 "INVALID_ARGUMENT: the arguments are not valid JSON",
		`[1]`:                            "INVALID_ARGUMENT: the arguments must be a JSON object, not a list",
		`{"shot": 1}`:                    "INVALID_ARGUMENT: unknown argument 'shot'; did you mean 'shots'?",
		`{"shots": "abc"}`:               "INVALID_ARGUMENT: shots must be a whole number, not 'abc'",
		`{"shots": 1.5}`:                 "INVALID_ARGUMENT: shots must be a whole number, not 1.5",
		`{"shots": "NaN"}`:               "INVALID_ARGUMENT: shots must be a whole number, not 'NaN'",
		`{"shots": 0}`:                   "INVALID_ARGUMENT: shots must be from 1 to 100, not 0",
		`{"plot": "perhaps"}`:            "INVALID_ARGUMENT: plot must be true or false",
		`{"mode": "f16"}`:                "INVALID_ARGUMENT: unknown mode 'f16'",
		`{"tags": "[a"}`:                 "INVALID_ARGUMENT: tags must be a JSON list",
		`{"gates": [{"target": 0}, {}]}`: "INVALID_GATE: gates[1].target is required",
	} {
		_, err := read(text)
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(fault.Code+": "+fault.Message, want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestInputSchemaComesFromTags(t *testing.T) {
	got := string(Input(reflect.TypeFor[arguments]()))
	for _, want := range []string{
		`"shots":{"default":10,"description":"How many.","maximum":100,"minimum":1,"type":"integer"}`,
		`"mode":{"enum":["f64","f32"],"type":"string"}`,
		`"gates":{"items":{"properties":{"target":{"type":"integer"}},"required":["target"],"type":"object"},"type":"array"}`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}

func TestFillLeavesNullOnlyWhereTheSchemaAllowsIt(t *testing.T) {
	type row struct {
		List []int `json:"list"`
	}
	reply := &struct {
		Rows   []row            `json:"rows"`
		ByName map[string]row   `json:"by_name"`
		Counts map[string]int   `json:"counts"`
		Raw    json.RawMessage  `json:"raw"`
		State  []float64        `json:"state" null:"true"`
		Next   *int             `json:"next"`
		Extra  map[string][]int `json:"extra,omitzero"`
	}{Rows: []row{{}}, ByName: map[string]row{"a": {}}}
	Fill(reply)
	const want = `{"rows":[{"list":[]}],"by_name":{"a":{"list":[]}},"counts":{},"raw":{},"state":null,"next":null}`
	if got, err := json.Marshal(reply); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
