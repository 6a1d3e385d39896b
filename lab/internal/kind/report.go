package kind

import (
	"encoding/json"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
)

// maxListed caps every list that a record's results can make long.
const maxListed = 40

// Shown is a record as a reply has it, so that a client can summarise it too.
type Shown struct {
	Type, Target, Tool string
	Params             json.RawMessage
	Results
	// Script is set for a measurement on the instrument.
	Script *script.Details
	// Failed is set if a refusal or an error ended the record.
	Finished, Failed, HasArrays bool
}

// A Report is a record's results, ready to lay out.
type Report struct {
	// Stats are the few numbers to read first, and Estimates the fitted values.
	Stats     []Stat
	Estimates map[string]experiments.Estimate
	// Answer is whether the circuits were equivalent, or the search converged. It is
	// nil for a kind that asks no such question.
	Answer *bool
	// Tables are short lists of further results, by title.
	Tables           map[string][]Fact
	Errors, Cautions []string
	// Simulation says how each part of a circuit ran, unless that was on a plain statevector.
	Simulation []Fact
	// Other is the program that the source was compared with, and Preparation one
	// that makes an input on which they differ.
	Other, Preparation string
	// IsRun is set for a circuit's run, whose results have counts. Legend names
	// an outcome's bits, and FirstShot says that the state is of one shot.
	IsRun, FirstShot bool
	Legend           string
	// Attempt is an exercise's result.
	Attempt *Attempt
	// HasProgram is set if the source is OpenQASM. Diagnostics are about it, and
	// Gates counts its gates, or is 0 if that is not known.
	HasProgram  bool
	Diagnostics []qasm.Diagnostic
	Gates       int
	// HasSteps is set if the record's children are its steps.
	HasSteps bool
	Form     Form
}

// A Stat is a headline number.
type Stat struct{ Name, Value, Unit string }

// A Fact is a named value in a list.
type Fact struct{ Name, Value string }

// A Form says how to run a record again with changes. It has at most one of
// Circuit, Experiment, Script, Exercise and TuneUp.
type Form struct {
	Circuit, TuneUp              bool
	Experiment, Script, Exercise string
	// Optimization and Equivalence have forms of their own, which take the record's
	// params. Circuit then runs the program once.
	Optimization, Equivalence bool
	// Params are those of a single run, and Sweep is what a sweep varied.
	Params, Sweep json.RawMessage
}

// Report summarises a record.
func (k *Kind) Report(r Shown) (Report, error) {
	report := Report{HasProgram: k.HasProgram, HasSteps: k.HasSteps, Form: Form{Circuit: k.HasProgram, Params: r.Params}}
	if k.form != nil {
		report.Form = k.form(r)
	}
	var err error
	switch {
	case !r.Finished:
	case r.Failed && (!k.Partial || !r.HasArrays):
		// A run that was stopped while it was being stored has other results besides.
		var refusal struct{ Diagnostics []qasm.Diagnostic }
		err = json.Unmarshal(r.JSON, &refusal)
		report.Diagnostics = refusal.Diagnostics
	case k.summarise != nil:
		err = k.summarise(&report, r)
	}
	report.Errors, report.Cautions = wording.First(report.Errors, maxListed), wording.First(report.Cautions, maxListed)
	return report, err
}

// typed makes a summarise function of one that takes the decoded results.
func typed[R any](summarise func(*Report, R)) func(*Report, Shown) error {
	return func(report *Report, r Shown) error {
		var results R
		err := json.Unmarshal(r.JSON, &results)
		if err == nil {
			summarise(report, results)
		}
		return err
	}
}

func (r *Report) addCount(name string, n int) {
	r.Stats = append(r.Stats, Stat{Name: name, Value: humanize.Comma(int64(n))})
}

func (r *Report) addSize(qubits, gates, depth int) {
	r.Gates = gates
	r.addCount("Qubits", qubits)
	r.addCount("Gates", gates)
	r.addCount("Depth", depth)
}

func (r *Report) addFact(table, name, value string) {
	if r.Tables == nil {
		r.Tables = map[string][]Fact{}
	}
	r.Tables[table] = append(r.Tables[table], Fact{wording.Clip(name, 120), value})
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
