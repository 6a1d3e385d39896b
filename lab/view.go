package lab

import (
	"context"
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
)

// A Chart is a plot drawn for a page.
type Chart struct {
	Title, Caption string
	// HTML is a legend and inline SVG, with every text in it escaped.
	HTML string
}

func charts(panels ...plot.Panel) []Chart {
	drawn := make([]Chart, len(panels))
	for i, p := range panels {
		drawn[i] = Chart{p.Title, p.Caption, p.HTML()}
	}
	return drawn
}

// A View is a record as its page shows it. Its texts, params and results are
// whole, and charts stand for its arrays.
type View struct {
	Record
	Charts []Chart
	// StateQubits is the width of the stored statevector, or 0 if there is none.
	StateQubits int
}

// View draws a record, in a time that does not depend on its statevector.
func (l *Lab) View(ctx context.Context, id string) (*View, error) {
	s, err := l.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	record, err := l.describe(s.Record, s.arrays)
	if err != nil {
		return nil, err
	}
	record.Notes, record.Source = s.Notes, s.Source
	panels, err := s.panels(ctx)
	view := &View{Record: *record, Charts: charts(panels...)}
	if state, ok := s.state(ctx); ok {
		view.StateQubits = state.qubits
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
	s, err := l.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	state, ok := s.state(ctx)
	if !ok {
		return nil, refuse(codeNotFound, "record %s has no statevector", s.ID)
	}
	panel, err := state.panel()
	if err != nil {
		return nil, err
	}
	bloch, err := state.bloch()
	return &StateView{charts(panel)[0], bloch}, err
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
