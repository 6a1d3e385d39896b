package compute

import (
	"context"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// The most qubits of a result: read from a pure state, and built from Pauli strings.
var (
	maxPureQubits  = map[string]int{"state_vector": 20, "amplitude": 62, "probability": 20, "density_matrix": 10}
	maxMixedQubits = map[string]int{"probability": 12, "density_matrix": 6}
)

// planState checks a result that describes the state.
func (job *resultJob) planState(ctx context.Context, r circuit.Result, pure bool) (err error) {
	const maxValueBytes = 4 * 16 << 20 // as numbers, as an array, and while it is stored
	if !pure || len(r.Qubits) > maxPureQubits[r.Type] {
		return mixedRefusal(r, pure)
	}
	if job.statePlan == nil {
		options := job.options
		options.Shots, options.KeepState = 0, true
		job.statePlan, err = planValues(ctx, job.circuit, nil, options)
	}
	if err == nil {
		job.bytes = max(job.bytes, 2*job.statePlan.Memory())
	}
	job.valueBytes += min(maxValueBytes, int64(64)<<(2*min(len(r.Qubits), 20)))
	return err
}

// mixedRefusal is nil for a result that Pauli strings can give.
func mixedRefusal(r circuit.Result, pure bool) error {
	limit, possible := maxMixedQubits[r.Type]
	switch {
	case pure:
		return resultRefusal(r, "has %d qubits, which exceeds the limit of %d", len(r.Qubits), maxPureQubits[r.Type])
	case !possible:
		return resultRefusal(r, "needs one pure statevector, so no noise, mid-circuit measurement or other backend: ask for a density_matrix or a probability")
	case len(r.Qubits) > limit:
		return resultRefusal(r, "has %d qubits, which exceeds the limit of %d without one pure statevector: name fewer", len(r.Qubits), limit)
	}
	return nil
}

// pureState returns nil if no result needs the state, or if shots have different ones.
func (job *resultJob) pureState(ctx context.Context) (*sim.State, error) {
	if job.statePlan == nil {
		return nil, nil
	}
	ran, err := runPlan(ctx, job.statePlan, nil)
	if err != nil {
		return nil, err
	}
	if ran.FirstShot {
		ran.State.Release()
		return nil, nil
	}
	return ran.State, nil
}

func (job *resultJob) ofState(ctx context.Context, r circuit.Result, state *sim.State) (tensor, error) {
	if state == nil {
		if err := mixedRefusal(r, false); err != nil {
			return tensor{}, err
		}
		return job.fromPaulis(ctx, r)
	}
	// indexOf turns Braket's index, with the first qubit highest, into the state's.
	indexOf := func(own int) (index int) {
		for i, q := range r.Qubits {
			index |= own >> (len(r.Qubits) - 1 - i) & 1 << q
		}
		return index
	}
	var indices []int
	for _, text := range r.States {
		own := 0
		for _, digit := range text {
			own = 2*own + int(digit-'0')
		}
		indices = append(indices, indexOf(own))
	}
	for own := 0; r.States == nil && own < 1<<len(r.Qubits); own++ {
		indices = append(indices, indexOf(own))
	}
	if r.Type == "amplitude" || r.Type == "state_vector" {
		return complexTensor(gather(make([]complex128, len(indices)), state, 0, indices), len(indices)), nil
	}
	return traceOut(ctx, state, indices, r.Type == "density_matrix")
}

func gather(into []complex128, state *sim.State, base int, indices []int) []complex128 {
	for i, index := range indices {
		state.Read(into[i:i+1], base|index)
	}
	return into
}

func complexTensor(entries []complex128, shape ...int) tensor {
	t := tensor{numbers: make([]float64, 0, 2*len(entries)), shape: append(shape, 2)}
	for _, z := range entries {
		t.numbers = append(t.numbers, real(z), imag(z))
	}
	return t
}

// traceOut sums over the qubits that are not in indices, for the whole density
// matrix or for its diagonal.
func traceOut(ctx context.Context, state *sim.State, indices []int, whole bool) (tensor, error) {
	order := len(indices)
	amplitudes, probabilities := make([]complex128, order), make([]float64, order)
	var matrix []complex128
	if whole {
		matrix = make([]complex128, order*order)
	}
	others := (state.Len() - 1) &^ indices[order-1]
	for base, done := 0, false; !done && ctx.Err() == nil; done = base == 0 {
		for row, a := range gather(amplitudes, state, base, indices) {
			probabilities[row] += real(a)*real(a) + imag(a)*imag(a)
			for col := 0; whole && a != 0 && col < order; col++ {
				matrix[row*order+col] += a * cmplx.Conj(amplitudes[col])
			}
		}
		base = (base - others) & others
	}
	if whole {
		return complexTensor(matrix, order, order), ctx.Err()
	}
	return tensor{numbers: probabilities, shape: []int{order}}, ctx.Err()
}

// fromPaulis builds a density matrix, or its diagonal, from the expectations of
// every Pauli string on its qubits.
func (job *resultJob) fromPaulis(ctx context.Context, r circuit.Result) (tensor, error) {
	lowestFirst, order, flips := job.numbers(r.Qubits), 1<<len(r.Qubits), 1
	slices.Reverse(lowestFirst)
	if r.Type == "density_matrix" {
		flips = order
	}
	places := make([]int, len(r.Qubits))
	for i := range places {
		places[i] = i
	}
	// X^x·Z^z times this phase is Hermitian.
	phase := func(x, z int) complex128 { return [4]complex128{1, 1i, -1, -1i}[bits.OnesCount(uint(x&z))%4] }
	var observables Observables
	for i := range flips * order {
		x, z := i/order, i%order
		observables = append(observables, pauliSum{pauliString(len(places), places, x, z): phase(x, z)}.text(lowestFirst))
	}
	ran, err := job.expect(ctx, observables)
	if err != nil {
		return tensor{}, err
	}
	// Row x has the entries [col^x][col].
	bands, stderrs := make([]complex128, flips*order), make([]float64, flips)
	for i, mean := range ran.Expectations {
		x, z := i/order, i%order
		stderrs[x] += ran.ExpectationErrors[i] / float64(order)
		for col := range order {
			bands[x*order+col] += complex(mean/float64(order), 0) * phase(x, z) * pauliEntry(z, col)
		}
	}
	t := tensor{shape: []int{order}}
	for _, entry := range bands[:order] {
		t.numbers = append(t.numbers, max(real(entry), 0))
	}
	if r.Type == "density_matrix" {
		matrix := make([]complex128, order*order)
		for i, entry := range bands {
			matrix[(i%order^i/order)*order+i%order] = entry
		}
		t = complexTensor(matrix, order, order)
	}
	t.stderr = slices.Max(stderrs)
	return t, nil
}
