package sim

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/shots"
)

// A Result is what a run measured.
type Result struct {
	// Outcomes are sorted, with the first declared bit rightmost in each. Packed has
	// them instead, if Options.Packed asked for that.
	Outcomes []string
	Packed   *Rows
	Counts   []int
	// Shots has each shot's outcome in order, if Options.KeepShots asked for it.
	Shots *Rows
	// Outputs counts the shots by value for each of the circuit's outputs.
	Outputs map[string]map[string]int
	// Expectations are those of Options.Observables before the final
	// measurements, weighted over every branch of the circuit.
	Expectations []float64
	// ExpectationErrors has their standard errors, 0 where a value is exact. For a
	// truncated state it has the most that the lost fidelity could change each.
	ExpectationErrors []float64
	// ExpectationsSampled says that the circuit has too many branches to follow
	// them all, so that Expectations are means over the shots and not exact.
	ExpectationsSampled bool
	// State is the state before the final measurements, if Options.KeepState
	// asked for it. The caller releases it.
	State *State
	// FirstShot says that the circuit measures midway or is noisy, so that
	// State is that of its first shot.
	FirstShot bool

	// Parts says what ran the circuit, with the most qubits first. Only Auto gives
	// more than one.
	Parts []Part
	// Chain is set if a matrix product state was used.
	Chain *Chain
}

// A Part is the qubits that one backend simulated in one way.
type Part struct {
	Backend string
	Version int
	// Method is "density_matrix", "trajectories" or "frames" for a noisy circuit, and
	// otherwise the backend's simulation type.
	Method string
	Qubits int
}

// A Chain describes a matrix product state. Where shots branch it has the largest
// bonds and the lowest fidelity of any.
type Chain struct {
	// Bonds has the final dimensions along the chain, and Peak the largest at any time.
	Bonds []int
	Peak  int
	// Fidelity is an estimate, from the weight that truncation discarded.
	Fidelity float64
}

// Rows holds outcomes as packed bits, with the first declared bit as bit 0.
type Rows struct {
	table *shots.Table
	// order, unless nil, lists the table's rows that these are.
	order []int
}

func (r *Rows) at(i int) int {
	if r.order == nil {
		return i
	}
	return r.order[i]
}

// Len returns the number of rows.
func (r *Rows) Len() int { return cmp.Or(len(r.order), r.table.Rows) }

// Width returns the number of bits in a row.
func (r *Rows) Width() int { return r.table.Bits }

// Row returns a row's bits, which the caller must not change.
func (r *Rows) Row(i int) circuit.Bits { return r.table.Row(r.at(i)) }

// Text returns a row as a counts key.
func (r *Rows) Text(i int) string { return r.table.Text(r.at(i)) }

// An output is what a runner found.
type output struct {
	// table and counts are as in branch.Samples. The table is nil without shots.
	table  *shots.Table
	counts []int
	expectations
	state     *State
	firstShot bool
	parts     []Part
}

func (out *output) result(p *branch.Program, opts Options) *Result {
	r := &Result{
		Expectations: out.values, ExpectationErrors: out.errors, ExpectationsSampled: out.sampled,
		State: out.state, FirstShot: out.firstShot, Parts: out.parts, Chain: (*Chain)(out.chain),
	}
	if r.ExpectationErrors == nil && r.Expectations != nil {
		r.ExpectationErrors = make([]float64, len(r.Expectations))
	}
	if out.table == nil {
		out.table = shots.NewTable(0, p.Width())
	}
	r.Outputs = out.countOutputs(p.Outputs)
	outcomes := out.table.Select(outcomeColumns(p))
	if opts.KeepShots {
		r.Shots = &Rows{table: outcomes}
	}
	distinct := &Rows{table: outcomes}
	if outcomes.Stride() > 1 { // long rows are left where they are
		distinct.order, r.Counts = outcomes.DistinctRows(out.counts)
	} else {
		distinct.table, r.Counts = outcomes.Distinct(out.counts)
	}
	if opts.Packed {
		r.Packed = distinct
		return r
	}
	r.Outcomes = make([]string, distinct.Len())
	for i := range r.Outcomes {
		r.Outcomes[i] = distinct.Text(i)
	}
	return r
}

func outcomeColumns(p *branch.Program) (spans []shots.Span) {
	if p.Implicit {
		return []shots.Span{{Offset: p.NumBits, Size: p.NumQubits}}
	}
	for _, r := range p.BitRegisters {
		spans = append(spans, shots.Span{Offset: r.Offset, Size: r.Size})
	}
	return spans
}

func (out *output) countOutputs(outputs []circuit.Output) map[string]map[string]int {
	if len(outputs) == 0 {
		return nil
	}
	counted := map[string]map[string]int{}
	rows, counts := out.table.DistinctRows(out.counts)
	for _, output := range outputs {
		byValue := map[string]int{}
		for i, count := range counts {
			byValue[output.Value(out.table.Row(rows[i]))] += count
		}
		counted[output.Name] = byValue
	}
	return counted
}

// resultBytes bounds the memory that grows with the shots.
func resultBytes(p *branch.Program, opts Options) int64 {
	// A table is copied as it grows, and as its columns are chosen.
	const perShot, perEntry, tables = 64, 128, 3
	entries, rows := opts.Shots, opts.Shots
	if !p.Branches() && !p.Misreads && len(p.Used) < 31 {
		entries = min(entries, 1<<len(p.Used))
	}
	if !opts.KeepShots && slices.Contains([]string{"", Statevector}, opts.Backend) {
		rows = entries
	}
	entry := int64(perEntry * (1 + len(p.Outputs)))
	if !opts.Packed || len(p.Outputs) > 0 {
		entry += int64(p.Width())
	}
	return int64(opts.Shots)*perShot + tables*shots.Bytes(rows, p.Width()) + int64(entries)*entry
}
