package frames

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/shots"
	"github.com/qlab/qlab/sim/internal/tableau"
)

// Bytes bounds the memory that Sample needs on so many threads, besides a tableau and the table.
func Bytes(job *method.Job, qubits, threads int) int64 {
	const instructionsPerOp = 4 // with room for the growth of their list
	ops := 0
	job.Circuit.Walk(func(*circuit.Op) { ops++ })
	program := int64(ops) * instructionsPerOp * int64(unsafe.Sizeof(instruction{}))
	return program + int64(threads)*blockBytes(qubits, job.Circuit.NumBits)
}

// Sample runs a job as a [method.Sampler] does. It leaves to the engine a circuit in which a
// result decides anything but Pauli gates, Pauli noise and classical work.
func Sample(ctx context.Context, job *method.Job, numbers tableau.Numbering, threads int) (*method.Samples, error) {
	p, err := compile(ctx, job, numbers)
	if errors.Is(err, errBranches) {
		return nil, nil //nolint:nilnil // as method.Sampler says
	}
	if err != nil {
		return nil, err
	}
	s := sampler{program: p, job: job, shots: job.Shots}
	s.referenceShare = 1 / (2 + float64(job.Shots)/float64(64*p.qubits))
	if err := s.prepare(ctx, numbers); err != nil {
		return nil, err
	}
	estimates := slices.ContainsFunc(s.observables, func(o observable) bool { return len(o.sampled) > 0 })
	if estimates {
		s.shots = max(s.shots, minEstimateShots)
	}
	s.table = shots.NewTable(job.Shots, p.bits)
	if err := s.runBlocks(ctx, threads); err != nil {
		return nil, err
	}
	result := &method.Samples{Table: s.table}
	for i := range s.observables {
		value, standardError := s.observables[i].estimate(s.moments[i], s.shots)
		result.Expectations = append(result.Expectations, value)
		if estimates {
			result.Errors = append(result.Errors, standardError)
		}
	}
	return result, nil
}

type sampler struct {
	*program
	job *method.Job
	// shots is the number that are run. The table keeps the first job.Shots.
	shots       int
	table       *shots.Table
	observables []observable
	// moments has each observable's for each block, to be added in a fixed order.
	moments [][]moments
	// referenceShare is the share of the progress that goes to the reference run.
	referenceShare float64
}

// prepare makes the reference run, which has no noise and no feedback.
func (s *sampler) prepare(ctx context.Context, numbers tableau.Numbering) (err error) {
	t := tableau.New(s.qubits)
	for i := range s.body {
		if i%pollEvery == 0 {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			s.job.Progress(s.referenceShare * float64(i) / float64(len(s.body)+len(s.tail)))
		}
		switch in := &s.body[i]; in.op {
		case gate:
			t.Apply(in.Gate)
		case measure, reset:
			if ctx.Err() != nil { // one may take milliseconds
				return ctx.Err()
			}
			one, certain := t.Peek(int(in.A))
			in.one, in.uncertain = one, !certain
			t.Collapse(int(in.A), one)
			if one && in.op == reset {
				t.Apply(clifford.Gate{Kind: clifford.X, A: in.A, B: in.A})
			}
		default:
		}
	}
	s.observables, err = s.program.observables(ctx, s.job, numbers, t)
	if err != nil || s.shots == 0 {
		return err
	}
	var qubits []int
	for _, in := range s.tail {
		if in.op == measure {
			qubits = append(qubits, int(in.A))
		}
	}
	ones, err := t.Outcome(ctx, qubits)
	for i := 0; len(ones) > 0; i++ {
		if s.tail[i].op == measure {
			s.tail[i].one, ones = ones[0], ones[1:]
		}
	}
	return err
}

// runBlocks returns the error of the first block that fails, whichever thread meets it.
func (s *sampler) runBlocks(ctx context.Context, threads int) error {
	blocks := (s.shots + blockShots - 1) / blockShots
	for _, o := range s.observables {
		s.moments = append(s.moments, make([]moments, blocks*min(len(o.sampled), 1)))
	}
	var (
		next, done atomic.Int64
		workers    sync.WaitGroup
	)
	failures := make([]error, blocks)
	work := func() {
		b := newBlock(ctx, s.program)
		for number := int(next.Add(1) - 1); number < blocks; number = int(next.Add(1) - 1) {
			failures[number] = s.runBlock(b, number)
			if failures[number] != nil {
				next.Store(int64(blocks))
				return
			}
			s.job.Progress(s.referenceShare + (1-s.referenceShare)*float64(done.Add(1))/float64(blocks))
		}
	}
	for range min(threads, blocks) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sampler) runBlock(b *block, number int) error {
	first := number * blockShots
	count := min(s.shots-first, blockShots)
	active := firstShots(count)
	b.start(s.job.Seed, number)
	if err := b.run(s.body, &active, false); err != nil {
		return err
	}
	for i, o := range s.observables {
		if len(o.sampled) > 0 {
			s.moments[i][number] = b.observe(o.sampled, count)
		}
	}
	kept, stride := min(s.table.Rows-first, blockShots), s.table.Stride()
	if kept <= 0 {
		return b.ctx.Err()
	}
	if err := b.run(s.tail, &active, false); err != nil {
		return err
	}
	for word := range stride {
		toRows(s.table.Words[first*stride+word:], b.planes(word), stride, kept)
	}
	return b.ctx.Err()
}
