package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/qasm"
)

// mostListed caps every list that a record's results can make long.
const mostListed = 40

// findings are a record's results, in the forms that a page lays out.
type findings struct {
	// Stats are the few numbers to read first.
	Stats     []stat
	Estimates map[string]experiments.Estimate
	// Tables are short lists of further results, by title.
	Tables           map[string][]fact
	Errors, Cautions []string
	// Legend says how to read an outcome.
	Legend    string
	FirstShot bool
	// Attempt is an exercise's result, and Sides its expected and actual state.
	Attempt     *lab.ExerciseResult
	Sides       []side
	diagnostics []qasm.Diagnostic
	gates       int
}

type side struct {
	*statePicture
	Ket string
}

type stat struct{ Name, Value, Unit string }

func findingsOf(v *lab.View) (findings, error) {
	var f findings
	var err error
	switch {
	case v.Progress != nil:
	case v.Type == "sweep" && len(v.ArrayInfo) > 0:
		err = f.readSweep(v.Results)
	case v.Failure != nil:
		// A run that was stopped while it was being stored has other results besides.
		var refusal struct{ Diagnostics []qasm.Diagnostic }
		err = json.Unmarshal(v.Results, &refusal)
		f.diagnostics = refusal.Diagnostics
	case v.Kind == "validation":
		err = f.readVerdict(v.Results)
	case v.Kind == "circuit":
		err = f.readRun(v.Results)
	case v.Kind == "exercise":
		err = f.readAttempt(v)
	case v.Type == "tune_up":
		err = f.readTuneUp(v.Results)
	case v.Kind == "experiment":
		f.Cautions, err = messages(v.Warnings), json.Unmarshal(v.Results, &f.Estimates)
	}
	f.Errors, f.Cautions = firstOf(f.Errors, mostListed), firstOf(f.Cautions, mostListed)
	return f, err
}

func messages(problems []experiments.Problem) []string {
	var texts []string
	for _, p := range problems {
		if p.Parameter != "" && !strings.Contains(p.Message, p.Parameter) {
			p.Message = p.Parameter + ": " + p.Message
		}
		texts = append(texts, p.Message)
	}
	return texts
}

func (f *findings) addSize(qubits, gates, depth int) {
	f.gates = gates
	f.Stats = append(f.Stats, stat{Name: "Qubits", Value: grouped(qubits)}, stat{Name: "Gates", Value: grouped(gates)}, stat{Name: "Depth", Value: grouped(depth)})
}

// readVerdict reads the check of a circuit or of parameters.
func (f *findings) readVerdict(results json.RawMessage) error {
	var verdict struct {
		lab.CircuitVerdict
		Errors, Warnings []experiments.Problem
	}
	err := json.Unmarshal(results, &verdict)
	f.diagnostics, f.Errors, f.Cautions = verdict.Diagnostics, messages(verdict.Errors), messages(verdict.Warnings)
	if verdict.NumQubits > 0 {
		f.addSize(verdict.NumQubits, verdict.NumGates, verdict.Depth)
	}
	return err
}

func (f *findings) readRun(results json.RawMessage) error {
	var run lab.CircuitResults
	err := json.Unmarshal(results, &run)
	f.addSize(run.NumQubits, run.NumGates, run.Depth)
	f.Stats = append(f.Stats, stat{Name: "Outcomes", Value: grouped(run.NumOutcomes)}, duration("Run time", run.ExecutionTimeMS))
	f.Cautions, f.FirstShot, f.Legend = run.Warnings, run.StatevectorOf == "first_shot", legend(run.Registers)
	f.Tables = map[string][]fact{}
	for _, observable := range firstOf(slices.Sorted(maps.Keys(run.Expectations)), mostListed) {
		const title = "Expectation values"
		f.Tables[title] = append(f.Tables[title], fact{clip(120, observable), fmt.Sprintf("%.6f", run.Expectations[observable])})
	}
	for _, name := range firstOf(slices.Sorted(maps.Keys(run.Outputs)), 8) {
		f.Tables["Output "+clip(60, name)] = commonest(run.Outputs[name])
	}
	return err
}

func (f *findings) readAttempt(v *lab.View) error {
	f.Attempt = new(lab.ExerciseResult)
	err := json.Unmarshal(v.Results, f.Attempt)
	f.diagnostics = f.Attempt.Diagnostics
	if m := f.Attempt.Mismatch; m != nil && m.Expected != nil && m.Actual != nil {
		names := [][]string{m.Qubits, m.Qubits}
		if m.Entangled {
			names[1] = nil // it is of other qubits too
		}
		for i, state := range []*lab.State{m.Expected, m.Actual} {
			f.Sides = append(f.Sides, side{pictureOf(&lab.StateView{Amplitudes: v.Charts[i], Bloch: state.Bloch}, names[i]), state.Ket})
		}
	}
	return err
}

func (f *findings) readTuneUp(results json.RawMessage) error {
	var tuned lab.TuneUpResults
	err := json.Unmarshal(results, &tuned)
	for _, target := range slices.Sorted(maps.Keys(tuned.Failures)) {
		f.Errors = append(f.Errors, target+": "+tuned.Failures[target])
	}
	return err
}

func (f *findings) readSweep(results json.RawMessage) error {
	const mostFailures = 5
	var swept struct {
		Points, Succeeded, Failed int
		Failures                  []struct {
			Point   int
			Message string
		}
	}
	err := json.Unmarshal(results, &swept)
	f.Stats = []stat{{Name: "Points", Value: grouped(swept.Points)}, {Name: "Succeeded", Value: grouped(swept.Succeeded)}, {Name: "Failed", Value: grouped(swept.Failed)}}
	for _, failure := range firstOf(swept.Failures, mostFailures) {
		f.Cautions = append(f.Cautions, fmt.Sprintf("Point %d: %s", failure.Point, failure.Message))
	}
	return err
}

func duration(name string, milliseconds float64) stat {
	if milliseconds >= 999.5 {
		return stat{name, fmt.Sprintf("%.1f", milliseconds/1000), "s"}
	}
	return stat{name, fmt.Sprintf("%.3g", milliseconds), "ms"}
}

func commonest(shots map[string]int) []fact {
	const most = 12
	var facts []fact
	values := slices.SortedFunc(maps.Keys(shots), func(a, b string) int { return cmp.Or(shots[b]-shots[a], strings.Compare(a, b)) })
	for _, value := range firstOf(values, most) {
		facts = append(facts, fact{clip(120, value), count(shots[value], "shot")})
	}
	if len(values) > most {
		facts = append(facts, fact{"…", count(len(values)-most, "more value")})
	}
	return facts
}

// legend names an outcome's bits from left to right.
func legend(registers []lab.Register) string {
	var parts []string
	for _, r := range slices.Backward(registers) {
		switch r.Size {
		case 1:
			parts = append(parts, r.Name)
		case 2:
			parts = append(parts, fmt.Sprintf("%s[1] %[1]s[0]", r.Name))
		default:
			parts = append(parts, fmt.Sprintf("%s[%d] … %[1]s[0]", r.Name, r.Size-1))
		}
	}
	return clip(200, strings.Join(parts, " "))
}
