package experiments

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Data is a measurement made elsewhere, such as on real hardware.
type Data struct {
	// CSV is the text of a file, with a row for each point.
	CSV string `json:"-"`
	// Columns and ErrorColumn pick columns by heading, or by position from 1.
	// Without them, headings and order decide.
	Columns     []string `json:"columns,omitempty"`
	ErrorColumn string   `json:"error_column,omitempty"`
	// XUnit is that of the swept column, where the file does not state it.
	XUnit string `json:"x_unit,omitempty"`
	// Decimal is "." or ",", for a file that leaves it in doubt.
	Decimal string `json:"decimal,omitempty"`
	// Dataset picks the S-parameter of a Touchstone file.
	Dataset string `json:"dataset,omitempty"`
	// ReferencePoints lists the prepared states of the last rows, as in "0,0,1,1",
	// or is their number, or "none". Without it they are looked for.
	ReferencePoints string `json:"reference_points,omitempty"`
}

// ValidateForData is [Schema.Validate] for the settings under which data was
// measured elsewhere. None has a default but the qubit, and the ranges of the
// simulated instruments do not apply.
func (s Schema) ValidateForData(given map[string]any) Validation {
	v := s.unbounded().Validate(given)
	e, err := find(s.Name)
	if err != nil {
		return v
	}
	for _, name := range e.needed {
		if v.Params[name] == nil {
			v.refuse(name, "%s cannot be fitted without the parameter %s", s.Name, name)
		}
	}
	if first, ok := qubitIndex(v.Target); ok && e.onPair {
		if partner, ok := qubitIndex(v.Params["partner"]); ok {
			v.Target = qubitName(min(first, partner)) + "-" + qubitName(max(first, partner))
		} else {
			v.Target = pairName(first)
		}
	}
	return v
}

// unbounded has ranges that refuse only a wrong sign or a wrong unit.
func (s Schema) unbounded() Schema {
	s.Parameters = slices.Clone(s.Parameters)
	for i, p := range s.Parameters {
		if p.Range != nil {
			p.Default, p.Range = nil, []float64{min(1000*p.Range[0], 0), 1000 * max(p.Range[1], 1)}
		}
		if p.Unit == "GHz" {
			p.Range[1] = 100
		}
		if p.Name == "artificial_detuning" { // its sign states the set-up's convention
			p.Range[0] = -p.Range[1]
		}
		s.Parameters[i] = p
	}
	return s
}

// Fit analyses data measured elsewhere, exactly as [Setup.Run] does its own. The
// warnings say what it assumed in reading the data.
func Fit(name string, data Data, given map[string]any) (*Outcome, []Problem, error) {
	e, err := find(name)
	if err != nil {
		return nil, nil, err
	}
	v := e.schema().ValidateForData(given)
	if err := v.err(); err != nil {
		return nil, nil, err
	}
	r := reading{experiment: e, data: data}
	tables, err := r.tables()
	if err != nil {
		return nil, nil, err
	}
	var outcomes []*Outcome
	for _, t := range tables {
		measured := t.columns[len(t.columns)-1]
		if t.errors == nil && floats.Min(measured) >= 0 && floats.Max(measured) <= 1 && slices.Contains(e.columns, populationColumn) {
			t.shots = params(v.Params).count("num_averages")
		}
		t, err = r.splitReferences(t)
		if err != nil {
			return nil, nil, err
		}
		outcomes = append(outcomes, e.outcome(t, v.Params, known{}))
	}
	if len(outcomes) == 2 {
		return chooseSignal(outcomes[0], outcomes[1], r.phaseDrifts), r.warnings, nil
	}
	return outcomes[0], r.warnings, nil
}
