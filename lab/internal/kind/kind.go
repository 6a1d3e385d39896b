// Package kind says how each kind of record is titled, summarised, drawn and
// compared. A kind is one file, which registers one [Kind].
package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/store"
)

// The values of a record's kind field.
const (
	Validation = "validation"
	Circuit    = "circuit"
	Experiment = "experiment"
	Exercise   = "exercise"
	Workflow   = "workflow"
)

// A Kind describes the records with a kind field and, unless it is empty, a
// type. Every function may be nil.
type Kind struct {
	Name, Type string
	// HasProgram is set if the source is OpenQASM, HasState if the array
	// statevector is one state, and HasSteps if other records are its steps.
	HasProgram, HasState, HasSteps bool
	// HasAnswer is set if the status success says only that a record ran to its end,
	// and its results say how well.
	HasAnswer bool
	// Partial is set if a record that ended early has arrays worth showing.
	Partial bool
	// Volatile names the keys of the results that a replay need not repeat.
	Volatile []string

	// title names a record in lists. By default that is its type.
	title func(recordType, target string) string
	// present turns stored results into those that replies show.
	present func(stored json.RawMessage) (Results, error)
	// trim drops from a page's results what its charts show.
	trim func(results json.RawMessage) json.RawMessage
	// summarise fills in the report of a record that has results.
	summarise func(*Report, Shown) error
	// form says where a record can be edited and run again.
	form func(Shown) Form
	// draw gives the panels of a record that has results.
	draw func(context.Context, figure.Record) ([]plot.Panel, error)
	// caption changes the title and the notes of a figure, or adds to its panels.
	caption func(context.Context, figure.Record, *plot.Figure) error
	// overlay draws a record together with others. By default it stands apart.
	overlay func(*figure.Overlay, context.Context, figure.Record, int) error
	// columns names the columns of those arrays that have a row for each point. It
	// is set for a kind whose arrays make one table.
	columns func(*store.Record) map[string][]string
	// values are the numbers by which two records are compared.
	values func(stored json.RawMessage) map[string]experiments.Estimate
}

var kinds = map[[2]string]*Kind{}

func register(k Kind) { kinds[[2]string{k.Name, k.Type}] = &k }

// Of finds a record's kind. One that this version does not know has only defaults.
func Of(name, recordType string) *Kind {
	return cmp.Or(kinds[[2]string{name, recordType}], kinds[[2]string{name, ""}], unknown)
}

var unknown = &Kind{}

// Names lists the values of the kind field: the released ones, then any others.
func Names() []string {
	released := []string{Validation, Circuit, Experiment, Exercise, Workflow}
	var others []string
	for _, k := range kinds {
		if !slices.Contains(released, k.Name) && !slices.Contains(others, k.Name) {
			others = append(others, k.Name)
		}
	}
	slices.Sort(others)
	return append(released, others...)
}

// Title names a record. Its words may be joined by underscores.
func (k *Kind) Title(recordType, target string) string {
	if k.title == nil {
		return recordType
	}
	return k.title(recordType, target)
}

// Results are a record's results as replies show them.
type Results struct {
	JSON json.RawMessage
	// Fit and Warnings belong to an experiment.
	Fit      *experiments.Verdict
	Warnings []experiments.Problem
}

// Present reads a record's stored results.
func (k *Kind) Present(r *store.Record) (Results, error) {
	if k.present == nil || r.ErrorCode != "" || !r.Finished() {
		return Results{JSON: json.RawMessage(r.Results)}, nil
	}
	return k.present(json.RawMessage(r.Results))
}

// Trim returns results without the long parts that charts show.
func (k *Kind) Trim(results json.RawMessage) json.RawMessage {
	if k.trim == nil {
		return results
	}
	return k.trim(results)
}

// Panels draws what a record measured. It leaves out the statevector, which may
// take long to read.
func (k *Kind) Panels(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	complete := r.ErrorCode == "" && r.Finished()
	if k.draw != nil && (complete || k.Partial && len(r.Arrays) > 0) {
		return k.draw(ctx, r)
	}
	return nil, nil
}

// Figure draws a record for a file or for an agent.
func (k *Kind) Figure(ctx context.Context, r figure.Record) (plot.Figure, error) {
	panels, err := k.Panels(ctx, r)
	drawn := plot.Figure{Title: onTarget(r.Type, r.Target), Notes: []string{cmp.Or(r.Summary, r.Status)}, Panels: panels}
	if err == nil && k.caption != nil {
		err = k.caption(ctx, r, &drawn)
	}
	return drawn, err
}

func onTarget(name, target string) string { return strings.TrimSuffix(name+" on "+target, " on ") }

// AddTo adds the record with that index to an overlay.
func (k *Kind) AddTo(ctx context.Context, o *figure.Overlay, r figure.Record, index int) error {
	if r.ErrorCode != "" || !r.Finished() {
		return nil
	}
	if k.overlay != nil {
		return k.overlay(o, ctx, r, index)
	}
	panels, err := k.Panels(ctx, r)
	o.AddApart(index, panels)
	return err
}

// Values are the numbers to compare with another record's, by name.
func (k *Kind) Values(r *store.Record) map[string]experiments.Estimate {
	if k.values == nil {
		return nil
	}
	return k.values(json.RawMessage(r.Results))
}

// Columns names the columns of a record's arrays, and reports whether those arrays
// make one table.
func (k *Kind) Columns(r *store.Record) (byArray map[string][]string, table bool) {
	if k.columns == nil {
		return nil, false
	}
	return k.columns(r), true
}
