package lab

import (
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/schema"
)

type (
	// A Report is a record's results, ready to lay out whatever its kind.
	Report = kind.Report
	// A Fact is a named value in one of a report's tables.
	Fact = kind.Fact
)

func init() { schema.DefineEnum("kinds", Kinds) }

// Kinds lists the kinds of record.
func Kinds() []string { return kind.Names() }

// Title names a record for people. Its words may be joined by underscores.
func (e Entry) Title() string { return kind.Of(e.Kind, e.Type).Title(e.Type, e.Target) }

// HasAnswer reports whether the status success says only that the record ran to its
// end, as it does for circuits that were found to differ.
func (e Entry) HasAnswer() bool { return kind.Of(e.Kind, e.Type).HasAnswer }

// Report summarises the record's results.
func (r *Record) Report() (Report, error) {
	report, err := kind.Of(r.Kind, r.Type).Report(kind.Shown{
		Type: r.Type, Target: r.Target, Tool: r.Tool, Params: r.Params,
		Results: kind.Results{JSON: r.Results, Fit: r.Fit, Warnings: r.Warnings},
		Script:  r.Script, Finished: r.Progress == nil, Failed: r.Failure != nil, HasArrays: len(r.ArrayInfo) > 0,
	})
	report.HasProgram = report.HasProgram && r.Source != ""
	report.Form.Circuit = report.Form.Circuit && report.HasProgram
	return report, err
}
