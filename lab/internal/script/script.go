// Package script finds and runs the experiment scripts in an operator's folder,
// on this machine or through a worker on the instrument's computer. It has no
// database, and knows nothing of approval.
package script

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
)

// A Script is one experiment: the first public function of a Python file.
type Script struct {
	experiments.Schema
	// File is its name in the folder. Files holds its text and that of every
	// file in the folder which it imports, by path.
	File  string            `json:"file"`
	Files map[string]string `json:"files"`
	// Fit names the built-in experiment that rehearses it and fits its data, if any.
	Fit string `json:"fit,omitempty"`
	// Choices holds the values that each Literal parameter may have.
	Choices map[string][]any `json:"choices,omitempty"`
}

// Digest identifies the text of the script and of its imports.
func (s Script) Digest() string {
	text, _ := json.Marshal(s.Files) // strings always encode, and keys are sorted
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Validate is [experiments.Schema.Validate], except that it enforces choices, and
// that a qubit's name reaches the script as it was spelt.
func (s Script) Validate(given map[string]any) experiments.Validation {
	v := s.Schema.Validate(given)
	v.Target = s.target(v.Params)
	for _, p := range s.Parameters {
		value := given[p.Name]
		if value == nil {
			value = p.Default
		}
		if text, ok := value.(string); ok && p.Type == "str" {
			v.Params[p.Name] = text
		}
		value, choices := v.Params[p.Name], s.Choices[p.Name]
		isChosen := func(choice any) bool { return fmt.Sprint(choice) == fmt.Sprint(value) }
		if value != nil && len(choices) > 0 && !slices.ContainsFunc(choices, isChosen) {
			list, _ := json.Marshal(choices) // they came from JSON
			v.Errors = append(v.Errors, experiments.Problem{Parameter: p.Name, Message: fmt.Sprintf("%s must be one of %s", p.Name, list)})
		}
	}
	return v
}

// target names the qubit, or for a pair's fit the pair, that a run measures. It is empty if no parameter says.
func (s Script) target(params map[string]any) string {
	qubit := params["qubit"]
	if qubit == nil {
		qubit = params["target"]
	}
	if qubit == nil {
		return ""
	}
	model, ok := experiments.Lookup(s.Fit)
	if !ok {
		model.Parameters = []experiments.Parameter{{Name: "qubit", Type: "str"}}
	}
	return model.ValidateForData(map[string]any{"qubit": qubit, "partner": params["partner"]}).Target
}

// A Problem says why a file is no experiment. Line is 0 if no line is at fault.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// A Catalogue is what a folder holds, in the order of its files' names.
type Catalogue struct {
	Scripts  []Script  `json:"scripts"`
	Problems []Problem `json:"problems"`
}

// Find returns the script with that name, in its own letter case if there is one.
func (c Catalogue) Find(name string) (Script, bool) {
	name = strings.TrimSpace(name)
	i := slices.IndexFunc(c.Scripts, func(s Script) bool { return s.Name == name })
	if i < 0 {
		i = slices.IndexFunc(c.Scripts, func(s Script) bool { return strings.EqualFold(s.Name, name) })
	}
	if i < 0 {
		return Script{}, false
	}
	return c.Scripts[i], true
}

// A Request is one approved measurement.
type Request struct {
	// ID is the record's.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Digest is that of the text which was approved.
	Digest string          `json:"digest"`
	Params json.RawMessage `json:"params"`
	// Calibration holds the instrument's values by qubit or pair, then by name.
	Calibration map[string]map[string]float64 `json:"calibration"`
}

// A Host is where scripts are: a [Folder], or a [Remote] one.
type Host interface {
	List(context.Context) (Catalogue, error)
	// Ready returns why no script can start now, or nil.
	Ready(context.Context) error
	// Run starts the script at most once, and returns the JSON of what it
	// returned. What it prints goes to log.
	Run(ctx context.Context, request Request, log io.Writer) ([]byte, error)
}

// The codes of a run's failures.
const (
	CodeFailed      = "SCRIPT_ERROR"
	CodeChanged     = "SCRIPT_CHANGED"
	CodeTimeout     = "SCRIPT_TIMEOUT"
	CodeTooMuch     = "SCRIPT_OUTPUT_LIMIT"
	codeInterrupted = "INTERRUPTED"
)

func failure(code, format string, args ...any) *compute.Refusal {
	return &compute.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}
