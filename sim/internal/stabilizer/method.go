// Package stabilizer is the method for Clifford circuits with Pauli noise. It samples with
// Pauli frames where it can, and otherwise gives the engine a tableau for each branch.
// Its work is polynomial in the circuit, so it does not count it against a job's MaxWork.
package stabilizer

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/sim/internal/frames"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/tableau"
)

// MaxQubits is the widest circuit that the method takes. Its tableau has 200 MB.
const MaxQubits = 20_000

// Method is a [method.Method], a [method.Rewriter] and a [method.Sampler].
type Method struct{}

// bytes bounds a tableau, the half as much again that sampling it takes, and the frames.
func bytes(job *method.Job, qubits, threads int) int64 {
	return tableau.Bytes(qubits)*3/2 + frames.Bytes(job, qubits, threads)
}

// Memory is as [method.Method] says.
func (Method) Memory(job *method.Job) int64 {
	return min(bytes(job, tableau.Number(job.Circuit).Count, job.Threads), job.MaxBytes)
}

// admit numbers the qubits, and returns the threads for which there is memory.
func admit(job *method.Job) (numbers tableau.Numbering, threads int, err error) {
	if job.Circuit.NumQubits > MaxQubits {
		return numbers, 0, fmt.Errorf("%w: %d qubits exceed the limit of %d", method.ErrTooLarge, job.Circuit.NumQubits, MaxQubits)
	}
	numbers = tableau.Number(job.Circuit)
	for threads = job.Threads; bytes(job, numbers.Count, threads) > job.MaxBytes; threads /= 2 {
		if threads == 1 {
			return numbers, 0, fmt.Errorf("%w: the tableau and the frames need %d MiB, over the memory limit of %d MiB",
				method.ErrTooLarge, bytes(job, numbers.Count, 1)>>20+1, job.MaxBytes>>20)
		}
	}
	return numbers, threads, nil
}

// Sample is as [method.Sampler] says.
func (Method) Sample(ctx context.Context, job *method.Job) (*method.Samples, error) {
	numbers, threads, err := admit(job)
	if err != nil {
		return nil, err
	}
	return frames.Sample(ctx, job, numbers, threads)
}

// Open refuses a circuit that is not Clifford, as far as that can be known before it runs.
func (Method) Open(ctx context.Context, job *method.Job) (method.Workspace, error) {
	numbers, _, err := admit(job)
	if err != nil {
		return nil, err
	}
	r := rewriter{ctx: ctx}
	_, err = r.all(job.Circuit.Ops)
	return &workspace{ctx: ctx, numbers: numbers, translator: r.translator}, err
}
