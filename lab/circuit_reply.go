package lab

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// sample runs a circuit's record and replies with what fits.
func (l *Lab) sample(ctx context.Context, r *store.Record, args sampling, withState bool) (*CircuitReply, error) {
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply := &CircuitReply{Receipt: l.receipt(r), Seed: *r.Seed}
	var params compute.CircuitParams
	err := json.Unmarshal(r.Params, &params)
	reply.Backend, reply.Precision, reply.Shots, reply.MeasuredQubits = r.Target, params.Precision, params.Shots, params.MeasuredQubits
	if err != nil || !r.Finished() {
		return reply, err
	}
	var all CircuitResults
	err = json.Unmarshal(r.Results, &all)
	// An outcome may be wider than a whole reply.
	fitting := min(args.limit(), args.budget()/(all.width()+12))
	if err == nil && len(all.Counts) < min(all.NumOutcomes, fitting) {
		all.Counts, err = l.readCounts(context.WithoutCancel(ctx), r, fitting)
	}
	all.Counts = shorten.Counts(all.Counts, fitting)
	all.fitGradients(args.budget() / 2)
	all.fitExpectations(args.budget() * 2 / 3)
	if err == nil && withState {
		all.Statevector, err = l.firstAmplitudes(context.WithoutCancel(ctx), r, args.limit())
	}
	if err != nil {
		return nil, err
	}
	return within(args.limited, func(limit int) (*CircuitReply, error) {
		reply.CircuitResults = all.cutTo(limit)
		return reply, nil
	})
}

func (l *Lab) firstAmplitudes(ctx context.Context, r *store.Record, limit int) ([][2]float64, error) {
	state, err := l.array(ctx, &r.Header, "statevector")
	if err != nil {
		return nil, err
	}
	raw, err := state.Read(ctx, 0, min(limit, state.Len()))
	pairs := [][2]float64{}
	for _, z := range state.Complexes(raw) {
		pairs = append(pairs, [2]float64{real(z), imag(z)})
	}
	return pairs, err
}

// width is the number of bits in an outcome.
func (all CircuitResults) width() (bits int) {
	for _, r := range all.Registers {
		bits += r.Size
	}
	return bits
}

func (all CircuitResults) cutTo(limit int) *CircuitResults {
	part := all
	part.Counts = shorten.Counts(all.Counts, limit)
	if len(part.Counts) < all.NumOutcomes {
		part.cut(fmt.Sprintf("counts has the %d most frequent of %d outcomes: qca_get_array reads them all from the arrays outcomes and counts",
			len(part.Counts), all.NumOutcomes))
	}
	part.Statevector = wording.First(all.Statevector, limit)
	if all.Statevector != nil && len(part.Statevector) < 1<<all.NumQubits {
		part.cut(fmt.Sprintf("statevector has the first %d of %d amplitudes: qca_get_array reads the rest from the array statevector",
			len(part.Statevector), 1<<all.NumQubits))
	}
	part.Outputs, part.Warnings = map[string]map[string]int{}, wording.First(all.Warnings, max(limit, 8))
	shortened := len(part.Warnings) < len(all.Warnings)
	for name, values := range all.Outputs {
		part.Outputs[name] = shorten.Counts(values, limit)
		shortened = shortened || len(values) > limit
	}
	if shortened {
		part.cut("qca_history_show with a larger limit gives all outputs and warnings")
	}
	return &part
}

// fitGradients keeps the gradients of the first observables, as many as take so
// many bytes. The first stays however long it is.
func (all *CircuitResults) fitGradients(maxSize int) {
	for i, key := range all.ExpectationKeys {
		maxSize -= shorten.Size(key) + shorten.Size(all.Gradients[key]) + shorten.Size(all.GradientErrors[key])
		if all.Gradients != nil && i > 0 && maxSize < 0 {
			for _, rest := range all.ExpectationKeys[i:] {
				delete(all.Gradients, rest)
				delete(all.GradientErrors, rest)
			}
			all.cut(fmt.Sprintf("gradients has %d of %d observables: qca_get_array reads them all from the array gradient_NAME of each input",
				len(all.Gradients), len(all.ExpectationKeys)))
			return
		}
	}
}

// fitExpectations keeps the first observables, as many as take so many bytes.
func (all *CircuitResults) fitExpectations(maxSize int) {
	// A value comes by key and in order, with its error. Some more fit without their keys.
	const perValue, minListed = 72, 64
	byKey, keys := all.Expectations, all.ExpectationKeys
	all.Expectations, all.ExpectationKeys = map[string]float64{}, nil
	for i, key := range keys {
		maxSize -= 2*shorten.Size(key) + perValue
		if maxSize < 0 {
			kept := min(len(keys), i+minListed)
			all.ExpectationValues, all.ExpectationErrors = all.ExpectationValues[:kept], all.ExpectationErrors[:kept]
			all.cut(fmt.Sprintf("expectations has the first %d of %d observables, and expectation_values the first %d: "+
				"qca_history_show with a larger limit gives them all", i, len(keys), kept))
			return
		}
		all.Expectations[key], all.ExpectationKeys = byKey[key], keys[:i+1]
	}
}

// readCounts reads the most frequent outcomes of a record whose results lack some.
func (l *Lab) readCounts(ctx context.Context, r *store.Record, limit int) (map[string]int, error) {
	stored, err := l.withArrays(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	return stored.TopCounts(ctx, limit)
}
