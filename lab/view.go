package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A Chart is a plot drawn for a page.
type Chart struct {
	Title, Caption string
	// HTML is a legend and inline SVG, with every text in it escaped.
	HTML string
}

func chart(p plot.Panel) Chart { return Chart{p.Title, p.Caption, p.HTML()} }

// charts draws as many panels as fit in a page.
func charts(panels []plot.Panel) []Chart {
	const maxSize = 360_000
	var drawn []Chart
	size := 0
	for i, p := range panels {
		c := chart(p)
		size += len(c.HTML)
		if size > maxSize && i > 0 {
			drawn[i-1].Caption += fmt.Sprintf(" %s would make this page too large.", wording.Count(len(panels)-i, "more plot"))
			break
		}
		drawn = append(drawn, c)
	}
	return drawn
}

// A View is a record as its page shows it. Its texts and params are whole,
// and charts stand for its arrays and its counts.
type View struct {
	Record
	Charts []Chart
	// StateQubits is the width of the stored statevector, or 0 if there is none.
	StateQubits int
}

// View draws a record, in a time that does not depend on its statevector.
func (l *Lab) View(ctx context.Context, id string) (*View, error) {
	s, err := l.withArrays(ctx, id)
	if err != nil {
		return nil, err
	}
	record, err := l.describe(s.Record, s.Arrays)
	if err != nil {
		return nil, err
	}
	k := kind.Of(s.Kind, s.Type)
	record.Notes, record.Source, record.Results = s.Notes, s.Source, k.Trim(record.Results)
	panels, err := k.Panels(ctx, s)
	view := &View{Record: *record, Charts: charts(panels)}
	if state, ok := s.State(ctx); ok && k.HasState {
		view.StateQubits = state.Qubits
	}
	return view, err
}

// A StateView is a statevector drawn for a page.
type StateView struct {
	Amplitudes Chart
	// Bloch has x, y and z for each qubit.
	Bloch [][3]float64
}

// ViewState draws a record's statevector. It reads all of it, which takes
// seconds for a wide one.
func (l *Lab) ViewState(ctx context.Context, id string) (*StateView, error) {
	s, err := l.withArrays(ctx, id)
	if err != nil {
		return nil, err
	}
	state, ok := s.State(ctx)
	if !ok || !kind.Of(s.Kind, s.Type).HasState {
		return nil, refuse(codeNotFound, "record %s has no statevector", s.ID)
	}
	var view StateView
	var reading errgroup.Group
	reading.Go(func() (err error) {
		defer recoverInto(&err)
		view.Bloch, err = state.Bloch()
		return err
	})
	panel, err := state.Panel()
	view.Amplitudes = chart(panel)
	return &view, cmp.Or(err, reading.Wait())
}

// A Census says what a lab holds, without reading its records.
type Census struct {
	Records int
	// Statuses counts the records with each status.
	Statuses map[string]int
	// Types and Targets are those that occur, sorted.
	Types, Targets []string
}

// Census counts the lab's records.
func (l *Lab) Census(ctx context.Context) (*Census, error) {
	tallies, err := l.store.Tallies(ctx)
	census := &Census{Statuses: map[string]int{}}
	for _, t := range tallies {
		census.Records += t.N
		census.Statuses[t.Status] += t.N
		census.Types, census.Targets = append(census.Types, t.Type), append(census.Targets, t.Target)
	}
	for _, names := range []*[]string{&census.Types, &census.Targets} {
		slices.Sort(*names)
		*names = slices.DeleteFunc(slices.Compact(*names), func(name string) bool { return name == "" })
	}
	return census, err
}
