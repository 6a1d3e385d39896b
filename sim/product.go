package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/branch"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/reduce"
	"github.com/qlab/qlab/sim/internal/shots"
)

// A product runs a circuit's independent parts, each on its own backend, and joins
// their shots one to one.
type product struct {
	input
	factors []*factor
	// terms has each observable as a sum of products of the factors' values.
	terms [][]productTerm
}

// A factor is one part of a product.
type factor struct {
	*reduce.Part
	observables []pauli.Sum
	runner      runner
	found       *output
}

type productTerm struct {
	weight float64
	values []factorValue
}

// A factorValue names one of a factor's observables.
type factorValue struct {
	factor *factor
	index  int
}

func (f *factor) observe(observable pauli.Sum) factorValue {
	f.observables = append(f.observables, observable.Renumber(func(q int) int { return indexOf(f.Qubits, q) }))
	return factorValue{f, len(f.observables) - 1}
}

func newProduct(ctx context.Context, in input) (runner, error) {
	parts := reduce.Split(in.program.WithMeasurements())
	if len(parts) == 1 && len(parts[0].Qubits) == in.program.NumQubits {
		return newTrial(ctx, in)
	}
	p, owners := &product{input: in}, make([]*factor, in.program.NumQubits)
	for _, part := range parts {
		p.factors = append(p.factors, &factor{Part: part})
		for _, q := range part.Qubits {
			owners[q] = p.factors[len(p.factors)-1]
		}
	}
	for _, observable := range in.observables {
		p.terms = append(p.terms, factorise(observable, owners))
	}
	// A part that is neither measured nor observed changes no result.
	p.factors = slices.DeleteFunc(p.factors, func(f *factor) bool {
		return !f.Controlled && f.observables == nil && (len(f.Bits) == 0 || in.opts.Shots == 0)
	})
	for i, f := range p.factors {
		program, err := branch.Analyse(ctx, f.Circuit)
		if err != nil {
			return nil, err
		}
		opts := in.opts
		opts.Seed, opts.KeepShots = random.At(in.opts.Seed, uint64(i)), true
		if f.runner, err = newTrial(ctx, input{program, opts, f.observables}); err != nil {
			return nil, err
		}
	}
	// The widest is the likeliest to be refused, so it goes first.
	slices.SortStableFunc(p.factors, func(a, b *factor) int { return len(b.Qubits) - len(a.Qubits) })
	return p, nil
}

// factorise keeps the terms within one part together, so that their sum gets one
// standard error. A qubit in no part is |0⟩.
func factorise(observable pauli.Sum, owners []*factor) (terms []productTerm) {
	within, order := map[*factor]pauli.Sum{}, []*factor{}
	for _, term := range observable {
		strings, involved := map[*factor]pauli.String{}, []*factor{}
		for _, letter := range term.String {
			switch f := owners[letter.Qubit]; {
			case f == nil && letter.Letter != pauli.Z:
				term.Weight = 0
			case f != nil:
				if strings[f] == nil {
					involved = append(involved, f)
				}
				strings[f] = append(strings[f], letter)
			}
		}
		switch {
		case term.Weight == 0:
		case len(involved) == 1:
			f := involved[0]
			if within[f] == nil {
				order = append(order, f)
			}
			within[f] = append(within[f], pauli.Term{Weight: term.Weight, String: strings[f]})
		default:
			across := productTerm{weight: term.Weight}
			for _, f := range involved {
				across.values = append(across.values, f.observe(pauli.Sum{{Weight: 1, String: strings[f]}}))
			}
			terms = append(terms, across)
		}
	}
	for _, f := range order {
		terms = append(terms, productTerm{1, []factorValue{f.observe(within[f])}})
	}
	return terms
}

func (p *product) memory() (bytes int64) {
	for _, f := range p.factors {
		bytes = max(bytes, f.runner.memory())
	}
	return bytes
}

func (p *product) run(ctx context.Context, progress func(float64)) (*output, error) {
	out := &output{table: shots.NewTable(p.opts.Shots, p.program.Width())}
	total, done := 0, 0
	for _, f := range p.factors {
		total += len(f.Circuit.Ops)
	}
	for _, f := range p.factors {
		var own func(float64)
		if progress != nil {
			own = func(share float64) { progress((float64(done) + share*float64(len(f.Circuit.Ops))) / float64(total)) }
		}
		found, err := f.runner.run(ctx, own)
		if err != nil {
			return nil, f.locate(err, p.program.Circuit, len(p.factors))
		}
		f.addShots(out.table, found.table)
		out.absorb(found)
		found.table, f.found, done = nil, found, done+len(f.Circuit.Ops)
	}
	if out.parts == nil { // there was nothing to simulate
		out.parts = (&task{input: p.input, backend: &backends[0]}).parts("trajectories")
	}
	slices.SortStableFunc(out.parts, func(a, b Part) int { return cmp.Compare(b.Qubits, a.Qubits) })
	for _, terms := range p.terms {
		value, stderr := evaluate(terms)
		out.values, out.errors = append(out.values, value), append(out.errors, stderr)
	}
	return out, nil
}

func (f *factor) locate(err error, whole *circuit.Circuit, factors int) error {
	if factors == 1 || len(f.Qubits) == 0 {
		return err
	}
	return fmt.Errorf("in the part of the circuit that has %s: %w", whole.QubitName(f.Qubits[0]), err)
}

// addShots copies the part's bits into the whole circuit's.
func (f *factor) addShots(whole, part *shots.Table) {
	for row := range whole.Rows {
		to, from := circuit.Bits(whole.Row(row)), circuit.Bits(part.Row(row))
		for i, bit := range f.Bits {
			to.Set(bit, from.Get(i))
		}
		if f.Controlled {
			shots.OrBits(to, 0, from, shots.Span{Size: f.Circuit.NumBits})
		}
	}
}

// absorb adds what says how a part ran.
func (out *output) absorb(found *output) {
	out.sampled = out.sampled || found.sampled
	if found.chain != nil && (out.chain == nil || found.chain.Peak > out.chain.Peak) {
		out.chain = found.chain
	}
	part := found.parts[0]
	i := slices.IndexFunc(out.parts, func(other Part) bool { return other.Backend == part.Backend && other.Method == part.Method })
	if i < 0 {
		out.parts = append(out.parts, part)
	} else {
		out.parts[i].Qubits += part.Qubits
	}
}

// evaluate adds the terms' errors linearly, since terms may share a part's shots.
func evaluate(terms []productTerm) (sum, stderr float64) {
	for _, term := range terms {
		value, square := term.weight, term.weight*term.weight
		uncertain := false
		for _, v := range term.values {
			x, e := v.factor.found.values[v.index], 0.0
			if errors := v.factor.found.errors; errors != nil {
				e = errors[v.index]
			}
			value, square, uncertain = value*x, square*(x*x+e*e), uncertain || e > 0
		}
		sum += value
		if uncertain {
			stderr += math.Sqrt(max(square-value*value, 0))
		}
	}
	return sum, stderr
}
