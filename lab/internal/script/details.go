package script

import (
	"encoding/json"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
)

// ResultsKey is where a record's results hold its [Details].
const ResultsKey = "script"

// Details are what a record keeps of a script's run besides its arrays and its fit.
type Details struct {
	File string `json:"file"`
	// SHA256 covers the script and the files that it imports.
	SHA256 string `json:"sha256"`
	// Fit names the built-in experiment whose model fits the data.
	Fit      string    `json:"fit,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	Log      string    `json:"log,omitempty"`
	// Error is the script's own, if it returned the status failed.
	Error string `json:"error,omitempty"`
	// Values are all that it returned besides arrays and plots.
	Values map[string]Value `json:"values,omitempty"`
	Plots  []Plot           `json:"plots,omitempty"`
}

// A Decision is the approval or the rejection of a run.
type Decision struct {
	Approved bool      `json:"approved"`
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	// Expires is the latest time at which an approved run may start.
	Expires time.Time `json:"expires,omitzero"`
	Note    string    `json:"note,omitempty"`
}

// A Value is a scalar, or anything else that is no array of numbers.
type Value struct {
	Value  any     `json:"value"`
	Stderr float64 `json:"stderr,omitempty"`
	Unit   string  `json:"unit,omitempty"`
}

// A Plot is a figure as the script made it.
type Plot struct {
	Name string `json:"name"`
	// Format is plotly, whose Data is an object, or png, whose Data is base64.
	Format string `json:"format"`
	Data   any    `json:"data,omitempty"`
}

// DetailsIn reads a record's results. It returns nil unless they are a script's.
func DetailsIn(results []byte) *Details {
	var holder struct {
		Script *Details `json:"script"`
	}
	if compute.Decode(results, &holder) != nil {
		return nil
	}
	return holder.Script
}

// Results are those of a record that has no data yet, or never got any.
func (d *Details) Results() []byte {
	text, _ := json.Marshal(map[string]any{ResultsKey: d}) // its numbers came from JSON
	return text
}
