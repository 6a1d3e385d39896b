package unitary

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/vector"
)

// testAmplitudes takes the phase from W|0…0⟩, and looks for the basis state that
// W treats most differently.
func (w *Quotient) testAmplitudes(ctx context.Context, seed uint64) (Finding, error) {
	found, search := Finding{Method: ByRandomStates, Phase: math.NaN()}, w.searchRandomStates
	if w.Qubits() <= maxMatrixQubits {
		found.Method, search = ByMatrix, w.searchMatrix
	}
	overlap, distance, err := w.probe(ctx, 0)
	if err != nil || distance > Tolerance {
		found.Witness = &Witness{Distance: distance}
		return found, err
	}
	worst, size, err := search(ctx, overlap/complex(cmplx.Abs(overlap), 0), seed)
	if err != nil || size <= Tolerance {
		found.Phase = cmplx.Phase(overlap)
		return found, err
	}
	var qubits []int
	for q := range mask.Members(worst) {
		qubits = append(qubits, w.qubits[q])
	}
	found.Witness = &Witness{Ones: qubits}
	_, found.Witness.Distance, err = w.probe(ctx, worst)
	if err != nil || worst == 0 {
		return found, err
	}
	// A basis state cannot show its own phase, which a superposition with |0…0⟩ does.
	_, distance, err = w.probe(ctx, 0, worst)
	if distance > 2*found.Witness.Distance {
		found.Witness = &Witness{Together: qubits, Distance: distance}
	}
	return found, err
}

// simulate applies W to the lowest qubits of a state, and visits the result's amplitudes.
func (w *Quotient) simulate(ctx context.Context, qubits int, input func(index uint64) complex128, visit func(index uint64, amplitude complex128)) error {
	space, err := vector.NewSpace(ctx, vector.Config{Qubits: qubits, Capacity: qubits})
	if err != nil {
		return err
	}
	defer space.Close()
	v, err := space.New()
	if err != nil {
		return err
	}
	defer v.Release()
	v.Fill(input)
	for i := range w.ops {
		v.Apply(w.ops[i].Action())
	}
	v.Settle()
	size := uint64(1) << qubits
	chunk := make([]complex128, min(size, 1<<12))
	for start := uint64(0); start < size && v.Err() == nil; start += uint64(len(chunk)) {
		v.Read(chunk, start)
		for i, amplitude := range chunk {
			visit(start+uint64(i), amplitude)
		}
	}
	return v.Err()
}

func weight(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// probe returns ⟨ψ|W|ψ⟩ and the norm of the rest of Wψ, where ψ is an equal
// superposition of one or two basis states. Summing the rest itself keeps a small
// distance from being lost to rounding, as it is in 1 − fidelity.
func (w *Quotient) probe(ctx context.Context, states ...uint64) (overlap complex128, distance float64, err error) {
	share := complex(1/math.Sqrt(float64(len(states))), 0)
	var inside []complex128
	input := func(index uint64) complex128 {
		if slices.Contains(states, index) {
			return share
		}
		return 0
	}
	err = w.simulate(ctx, w.Qubits(), input, func(index uint64, amplitude complex128) {
		if slices.Contains(states, index) {
			overlap, inside = overlap+share*amplitude, append(inside, amplitude)
		} else {
			distance += weight(amplitude)
		}
	})
	for _, amplitude := range inside {
		distance += weight(amplitude - overlap*share)
	}
	return overlap, min(math.Sqrt(distance), 1), err
}

// searchMatrix returns the column of W − phase with the largest norm, and that norm.
func (w *Quotient) searchMatrix(ctx context.Context, phase complex128, _ uint64) (worst uint64, size float64, err error) {
	n := w.Qubits()
	identity := func(index uint64) complex128 {
		if index>>n == index&mask.Below(n) {
			return 1
		}
		return 0
	}
	columns := make([]float64, 1<<n)
	err = w.simulate(ctx, 2*n, identity, func(index uint64, entry complex128) { columns[index>>n] += weight(entry - phase*identity(index)) })
	largest := slices.Max(columns)
	return uint64(slices.Index(columns, largest)), math.Sqrt(largest), err
}

// searchRandomStates returns the index and the size of the largest entry of
// (W − phase)ψ. The amplitudes of ψ are standard complex Gaussians, not normalised,
// so each entry is a Gaussian as wide as its row's norm, however many qubits there are.
func (w *Quotient) searchRandomStates(ctx context.Context, phase complex128, seed uint64) (worst uint64, size float64, err error) {
	for trial := uint64(0); trial < RandomStates && err == nil && size <= Tolerance*Tolerance; trial++ {
		gaussian := gaussians(random.At(seed, trial))
		err = w.simulate(ctx, w.Qubits(), gaussian, func(index uint64, amplitude complex128) {
			if off := weight(amplitude - phase*gaussian(index)); off > size {
				worst, size = index, off
			}
		})
	}
	return worst, math.Sqrt(size), err
}

func gaussians(key uint64) func(index uint64) complex128 {
	return func(index uint64) complex128 {
		radius := math.Sqrt(-math.Log(1 - random.Uniform(random.At(key, 2*index))))
		return cmplx.Rect(radius, 2*math.Pi*random.Uniform(random.At(key, 2*index+1)))
	}
}

// keepsMagnitudes reports whether W changes only the phases of random amplitudes.
func (w *Quotient) keepsMagnitudes(ctx context.Context, seed uint64) (keeps bool, err error) {
	keeps = true
	for trial := uint64(0); trial < RandomStates && err == nil && keeps; trial++ {
		gaussian := gaussians(random.At(seed, trial))
		err = w.simulate(ctx, w.Qubits(), gaussian, func(index uint64, amplitude complex128) {
			keeps = keeps && math.Abs(cmplx.Abs(amplitude)-cmplx.Abs(gaussian(index))) <= Tolerance
		})
	}
	return keeps, err
}
