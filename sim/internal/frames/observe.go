package frames

import (
	"context"
	"math"

	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/tableau"
)

// minEstimateShots is the fewest shots from which an expectation is estimated.
const minEstimateShots = 16 * blockShots

// An observable is the exact part of a sum, and the terms that are left to estimate.
type observable struct {
	exact float64
	// sampled has weights that include each string's sign in the reference run.
	sampled pauli.Sum
}

// observables splits the job's observables. The tableau is the reference state at the body's end.
func (p *program) observables(ctx context.Context, job *method.Job, n tableau.Numbering, t *tableau.Tableau) ([]observable, error) {
	var strings []pauli.String
	for _, sum := range job.Observables {
		for _, term := range sum {
			strings = append(strings, n.String(term.String))
		}
	}
	values, exact, err := p.exactValues(ctx, strings)
	if err != nil {
		return nil, err
	}
	all, i := make([]observable, len(job.Observables)), 0
	for o, sum := range job.Observables {
		for _, term := range sum {
			if exact[i] {
				all[o].exact += term.Weight * values[i]
			} else if weight := term.Weight * t.Expect(strings[i]); weight != 0 { // no frame changes a 0
				all[o].sampled = append(all[o].sampled, pauli.Term{Weight: weight, String: strings[i]})
			}
			i++
		}
	}
	return all, nil
}

// moments are the sums over some shots of a value and of its square. The value is how far a
// shot is from the reference run, which keeps it small where errors are rare.
type moments struct{ sum, squares float64 }

// observe sums over the first shots.
func (b *block) observe(sum pauli.Sum, shots int) (m moments) {
	var values [blockShots]float64
	for _, term := range sum {
		var negated plane
		for _, f := range term.String {
			if f.Letter&pauli.X != 0 {
				negated.xor(&b.frames[f.Qubit].z)
			}
			if f.Letter&pauli.Z != 0 {
				negated.xor(&b.frames[f.Qubit].x)
			}
		}
		for shot := range shots {
			values[shot] -= 2 * term.Weight * float64(negated.bit(shot))
		}
	}
	for _, v := range values[:shots] {
		m.sum += v
		m.squares += float64(v * v)
	}
	return m
}

// estimate returns the expectation and its standard error, from each block's moments.
func (o *observable) estimate(blocks []moments, shots int) (value, standardError float64) {
	if len(o.sampled) == 0 {
		return o.exact, 0
	}
	var total moments
	for _, m := range blocks {
		total.sum += m.sum
		total.squares += m.squares
	}
	n, largest := float64(shots), 0.0
	value = o.exact + total.sum/n
	for _, term := range o.sampled {
		value += term.Weight
		largest = max(largest, math.Abs(term.Weight))
	}
	variance := max(total.squares-total.sum*total.sum/n, 0) / (n - 1)
	// Shots that all agree do not make a value exact: the error is at least what one more would do.
	return value, max(math.Sqrt(variance/n), 2*largest/n)
}
