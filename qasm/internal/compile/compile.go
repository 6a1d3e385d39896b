// Package compile turns a program into a circuit.
//
// Each top-level statement is parsed, has its names resolved, and is then
// carried out. What is known before the run is computed on the spot: loops are
// unrolled, branches chosen and subroutines inlined. What depends on a
// measurement becomes a formula, and is left in the circuit for a shot to do.
package compile

import (
	"context"
	"strings"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	maxSteps = 10_000_000
	// maxRecursion bounds the compiler's own stack, which calls, blocks and
	// expressions that are each within their limits could still exhaust together.
	maxRecursion = 50_000
	maxPasses    = 8
	// maxFirstPassOps is how many operations a first pass builds beyond one for each
	// statement. Past that it only counts, and a second pass builds them.
	maxFirstPassOps = 1 << 18
)

// Options says how to compile.
type Options struct {
	// Context may be nil.
	Context   context.Context
	Inputs    map[string]any
	MaxQubits int
	// RenumberFrom is the lowest physical qubit that causes renumbering.
	RenumberFrom int
	// MaxOps, if set, is a limit below that of the expander.
	MaxOps int
	// MaxBytes, if set, limits memory.
	MaxBytes int64
	// OpenInputs lets an input have no value.
	OpenInputs bool
	// NoImplicitOutputs leaves out the global variables, and trace records the
	// arithmetic on real inputs.
	NoImplicitOutputs, trace bool
}

// A plan holds what one pass found out and the next pass needs from its start.
type plan struct {
	// dynamicLoops has the offsets of the loops that cannot be unrolled.
	dynamicLoops map[int32]bool
	// registerNames are kept free of other variables.
	registerNames map[string]bool
	// pinGlobals keeps the slots of the global variables current.
	pinGlobals bool
	// physical lists the physical qubits in use, if they must be renumbered.
	physical []int
	// keep is how many operations a pass builds, and capacity how many it allocates for.
	keep, capacity int
	// listBytes is the memory that its lists of operations are expected to take.
	listBytes int64
}

type compiler struct {
	*syntax.Report
	*plan
	opts    Options
	parser  *syntax.Parser
	names   *resolver
	circuit *circuit.Circuit
	out     expand.Expander
	// again asks for another pass.
	again bool
	// stopped says that the pass ran out of memory or was cancelled.
	stopped bool

	flow
	storage
	qubitUse
	outputs
	// results has the result pragmas, and hasResults counts abandoned ones too.
	results    []pendingResult
	hasResults bool
	// template is the gate whose body is being compiled.
	template *expand.Gate
	// inputNames includes the inputs whose declarations failed, and openInput is
	// one that has no value.
	inputs     []Input
	inputNames []string
	openInput  string
	// wholeNumbers says that the value being computed is assigned to bits.
	wholeNumbers bool
	// wantReal says that the value being computed is meant as a real number.
	wantReal bool
	// nominalDurations says that some durations are a scheduler's to choose, so that the
	// values computed here are only nominal.
	nominalDurations bool
	// failures counts the statements that were abandoned or skipped.
	failures, steps, recursion int
	// at is the statement being compiled.
	at      syntax.Span
	scratch gateScratch
	// remembered has, for some statements' text, the index of their one operation.
	remembered map[pattern]int
}

// Program compiles a source. The circuit is nil if the report has an error.
func Program(source *syntax.Source, opts Options) (*circuit.Circuit, *syntax.Report) {
	c := runPasses(source, opts)
	if len(c.Errors) > 0 {
		return nil, c.Report
	}
	return c.circuit, c.Report
}

// runPasses returns the compiler of the last pass.
func runPasses(source *syntax.Source, opts Options) *compiler {
	statements := min(strings.Count(source.Text, ";"), len(source.Text)/len("h q;"))
	p := &plan{dynamicLoops: map[int32]bool{}, registerNames: map[string]bool{}}
	p.keep, p.capacity = firstPassOps(statements, opts.MaxBytes)
	p.listBytes = int64(p.capacity) * expand.BytesPerOp
	for pass := 1; ; pass++ {
		c := newCompiler(source, opts, p)
		c.run()
		switch {
		case c.stopped:
		case c.again && pass == maxPasses:
			c.Errorf(c.at, "the program's loops depend on one another beyond the limit of %d passes", maxPasses)
		case c.again:
			continue
		case len(c.Errors) == 0 && opts.MaxOps > 0 && c.out.Ops > opts.MaxOps:
			c.CodedErrorf(c.at, syntax.TooManyOps, "the program has %d operations, which exceeds the limit of %d", c.out.Ops, opts.MaxOps)
		case len(c.Errors) == 0 && c.out.Counting():
			c.out.Free(p.listBytes)
			if err := budget.Exceeded(c.out.Fits(c.opsBytes())); err != nil {
				c.CodedErrorf(c.at, err.Code, "with its %d operations, %v", c.out.Ops, err)
				break
			}
			p.keep, p.capacity, p.listBytes = budget.MaxOps, c.out.Ops-c.nestedOps, c.opsBytes()
			continue
		}
		if len(c.Errors) == 0 {
			c.finish()
		}
		return c
	}
}

func newCompiler(source *syntax.Source, opts Options, p *plan) *compiler {
	report := &syntax.Report{Source: source}
	limits := &budget.Budget{Context: opts.Context, MaxBytes: opts.MaxBytes, Keep: p.keep}
	c := &compiler{Report: report, plan: p, opts: opts, parser: syntax.NewParser(report, limits), circuit: &circuit.Circuit{}}
	c.names = newResolver(report, c.parser)
	c.out.Budget, c.out.Out = limits, make([]circuit.Op, 0, p.capacity)
	if opts.trace {
		c.out.Tape = &classical.Tape{MaxNodes: maxTapeNodes(opts.MaxBytes)}
	}
	c.frame, c.endAt = &frame{}, -1
	c.slots, c.slotNames = map[slotKey]*slot{}, map[string]bool{}
	return c
}

func (c *compiler) run() {
	defer recoverHalt()
	c.reserveMemory(c.listBytes)
	for s := c.next(); s != nil; s = c.next() {
		ops := len(c.out.Out)
		c.statement(s)
		c.remember(s, ops)
		c.left = noExit
		for c.parser.Streaming() { // the gate's heading has an error
			c.next()
		}
		c.repeatStatements()
	}
	c.names.finish()
	c.checkInputs()
	c.renumberPhysical()
	c.returnGlobals()
}

// next parses and resolves a statement of the program, or of a streamed gate's
// body. It returns nil at the end of either.
func (c *compiler) next() syntax.Stmt {
	s := c.parser.Next()
	if c.parser.Exceeded != nil {
		c.refuse(c.parser.Here(), c.parser.Exceeded)
	}
	if s == nil {
		c.names.endStreamedGate()
		return nil
	}
	symbols := len(c.names.symbols)
	c.names.statement(s)
	c.reserveMemory(int64(len(c.names.symbols)-symbols) * bytesPerSymbol)
	return s
}

// finish completes a circuit that has no errors.
func (c *compiler) finish() {
	c.circuit.Ops = c.out.Out
	if c.endAt >= 0 {
		measuresAll := c.circuit.MeasuresAll()
		// What follows an end stays only to show that the outcome is in bits.
		c.circuit.Ops = c.out.Out[:c.endAt]
		if c.circuit.MeasuresAll() != measuresAll {
			c.circuit.Ops = c.out.Out
		}
	}
	defer recoverHalt()
	c.try(c.finishResults)
	switch {
	case c.circuit.NumQubits == 0:
		c.Warnf(c.at, syntax.Suspicious, "the program has no qubits; declare some, as in qubit[2] q;")
	case !c.measures && !c.hasResults:
		c.Warnf(c.firstQubit, syntax.NoMeasurement, "the program never measures, so all its qubits are measured at the end")
	}
}
