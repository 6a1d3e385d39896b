package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/script"
)

func read(t *testing.T, text string) (*Policy, error) {
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestARuleApprovesOnlyWhatItNames(t *testing.T) {
	s := script.Script{Files: map[string]string{"a.py": "text"}, Schema: experiments.Schema{Name: "scan", Parameters: []experiments.Parameter{
		{Name: "qubit", Type: "str", Default: "Q0"}, {Name: "power", Type: "float", Default: -20.0}, {Name: "shots", Type: "int", Default: 100},
		{Name: "levels", Type: "list"}, {Name: "computed", Type: "float"},
	}}}
	type params = map[string]any
	for _, c := range []struct {
		rule     string
		given    params
		approved bool
	}{
		{"", nil, true},
		{"", params{"shots": 100.0}, true},
		{"", params{"shots": 101}, false},
		{"", params{"computed": 1}, false},
		{"params.power = {min = -30, max = -10}", params{"power": -10}, true},
		{"params.power = {min = -30, max = -10}", params{"power": -9.99}, false},
		{"params.power = {min = -30, max = -25}", nil, false},
		{"params.computed = {min = 0, max = 1}", nil, false},
		{"params.powr = {min = -30, max = -10}", nil, false},
		{"params.qubit = ['Q1', 'Q2']", params{"qubit": "Q2"}, true},
		{"params.qubit = ['Q1', 'Q2']", nil, false},
		{"params.shots = 5", params{"shots": 5}, true},
		{"params.levels = {min = 0, max = 1}", params{"levels": []any{0.0, 1.0}}, true},
		{"params.levels = {min = 0, max = 1}", params{"levels": []any{0.0, "1"}}, false},
		{"people = ['mei']", nil, true},
		{"people = []", nil, false},
		{"sha256 = '" + s.Digest() + "'", nil, true},
		{"sha256 = 'abc'", nil, false},
	} {
		p, err := read(t, "[[approve]]\nexperiment = 'other'\n[[approve]]\nexperiment = 'scan'\n"+c.rule)
		if err != nil {
			t.Fatal(err)
		}
		if rule, whyNot := p.Approves(s, s.Validate(c.given).Params, "mei"); (rule == 2) != c.approved || (whyNot == "") != c.approved {
			t.Errorf("%q with %v: rule %d, %q", c.rule, c.given, rule, whyNot)
		}
	}
}

func TestAMistakeInThePolicyIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[[approve]]\nexperiment = scan":                                 "policy.toml:2: ",
		"[[approve]]\nexperiment = 'a'\npeple = []":                      "policy.toml:3: unknown key approve.peple",
		"[[approve]]\nsha256 = 'a'":                                      "rule 1: it names no experiment",
		"[[approve]]\nexperiment = 'a'\nparams.x = {min = 1}":            "the range of x",
		"[[approve]]\nexperiment = 'a'\nparams.x = {min = 1, max = nan}": "the range of x",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
