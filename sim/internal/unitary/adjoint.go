package unitary

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/vector"
)

// An Adjoint differentiates observables by the adjoint method. With ψ the final
// state and λ = Hψ, it undoes the gates on both, from the last to the first. The
// derivative by an angle of the gate M is 2·Re⟨λ|M′M†|ψ⟩, just after that gate.
//
// The two states are one vector with a spare qubit, so that the engine merges the
// gates and plans its passes once for both.
type Adjoint struct {
	program     *Program
	angles      []circuit.Angle
	observables []pauli.Sum
	qubits      numbering
}

// NewAdjoint prepares to differentiate by some angles of the program's gates.
func NewAdjoint(p *Program, angles []circuit.Angle, observables []pauli.Sum) *Adjoint {
	var observed []int
	for _, observable := range observables {
		observed = append(observed, observable.Qubits()...)
	}
	return &Adjoint{p, angles, observables, numberQubits(observed, p.Gates)}
}

// Qubits counts the qubits that the gates and the observables act on.
func (a *Adjoint) Qubits() int { return len(a.qubits) }

// Config completes the configuration of the vector.
func (a *Adjoint) Config(config vector.Config) vector.Config {
	config.Qubits, config.Capacity = len(a.qubits)+1, len(a.qubits)+1
	return config
}

// Run returns each observable's expectation, and its derivative by each angle.
func (a *Adjoint) Run(ctx context.Context, config vector.Config) (values []float64, derivatives [][]float64, err error) {
	space, err := vector.NewSpace(ctx, a.Config(config))
	if err != nil {
		return nil, nil, err
	}
	defer space.Close()
	actions := make([]action, len(a.program.Gates))
	for i, op := range a.program.Gates {
		actions[i] = a.qubits.action(op)
	}
	stages := a.schedule(actions)
	for _, observable := range a.observables {
		v, err := space.New()
		if err != nil {
			return nil, nil, err
		}
		for _, gate := range actions {
			gate.apply(v)
		}
		value, byAngle := a.backward(v, observable, stages)
		err = v.Err()
		v.Release()
		if err != nil {
			return nil, nil, err
		}
		values, derivatives = append(values, value), append(derivatives, byAngle)
	}
	return values, derivatives, nil
}

func (a *Adjoint) backward(v *vector.Vector, observable pauli.Sum, stages []stage) (value float64, byAngle []float64) {
	// The constant has no derivative, and would only add rounding. λ is kept near norm 1.
	centre, radius := observable.Range()
	byAngle = make([]float64, len(a.angles))
	if radius == 0 {
		return centre, byAngle
	}
	var products []vector.Product
	for _, term := range observable.Renumber(a.qubits.of) {
		if flip, sign := term.String.Masks(); flip|sign != 0 {
			products = append(products, vector.Product{Weight: complex(term.Weight/radius, 0) * term.String.Phase(), Flip: flip, Sign: sign})
		}
	}
	v.Attach(len(a.qubits), products)
	value = centre + radius*real(v.Brackets(a.between(vector.Term{}))[0])
	for _, s := range stages {
		if len(s.terms) > 0 {
			for i, sum := range v.Brackets(s.terms...) {
				byAngle[s.angles[i]] += 2 * radius * real(s.weights[i]*sum)
			}
		}
		for _, gate := range s.undo {
			gate.undo(v)
		}
	}
	return value, byAngle
}

// between makes a term one between λ and ψ.
func (a *Adjoint) between(t vector.Term) vector.Term {
	spare := uint64(1) << len(a.qubits)
	t.Mask, t.Flip = t.Mask|spare, t.Flip|spare
	return t
}

// A stage is brackets that share one reading of the state, and then gates to undo.
type stage struct {
	terms   []vector.Term
	weights []complex128
	angles  []int
	undo    []action
}

// schedule puts each bracket in the earliest stage at which all the later gates
// that do not commute with it are undone. A layer of rotations so takes one stage.
func (a *Adjoint) schedule(actions []action) []stage {
	anglesOf := map[*circuit.Op][]int{}
	for i, angle := range a.angles {
		anglesOf[angle.Op] = append(anglesOf[angle.Op], i)
	}
	// For each qubit, one more than the latest stage that undoes any gate on it, and
	// one that flips it. Gates commute on a qubit that neither flips.
	afterAny, afterFlip := make([]int, len(a.qubits)), make([]int, len(a.qubits))
	stages := []stage{{}}
	for i, gate := range slices.Backward(actions) {
		own := anglesOf[a.program.Gates[i]]
		generators, flips := make([]circuit.Matrix, len(own)), flipped(gate.matrix, gate.targets)
		for j, angle := range own {
			generators[j] = generator(a.angles[angle], gate)
			flips |= flipped(generators[j], gate.targets)
		}
		qubits, at := mask.Of(gate.targets...)|gate.ones|gate.zeros, 0
		for q := range mask.Members(qubits) {
			at = max(at, afterFlip[q], afterAny[q]*int(flips>>q&1))
		}
		if len(own) == 0 {
			at = max(at-1, 0) // it needs no reading, so it may follow the others at once
		} else if at == len(stages) {
			stages = append(stages, stage{})
		}
		for j, angle := range own {
			a.addTerms(&stages[at], angle, generators[j], gate)
		}
		stages[at].undo = append(stages[at].undo, gate)
		for q := range mask.Members(qubits) {
			afterAny[q] = max(afterAny[q], at+1)
			afterFlip[q] = max(afterFlip[q], (at+1)*int(flips>>q&1))
		}
	}
	stages[len(stages)-1].undo = nil
	return stages
}

// negligible is the size below which an entry of a generator is rounding.
const negligible = 1e-14

// flipped returns the targets on which a matrix is not diagonal.
func flipped(m circuit.Matrix, targets []int) (qubits uint64) {
	for i, entry := range m {
		if math.Abs(real(entry))+math.Abs(imag(entry)) > negligible {
			qubits |= uint64(i>>len(targets) ^ i)
		}
	}
	return mask.Spread(qubits&mask.Below(len(targets)), targets)
}

// addTerms adds the Pauli strings of a generator, under its gate's controls.
func (a *Adjoint) addTerms(s *stage, angle int, g circuit.Matrix, gate action) {
	order := uint64(1) << len(gate.targets)
	for flip := range order {
		for sign := range order {
			var weight complex128
			for col := range order {
				weight += g[(col^flip)*order+col] * complex(float64(1-mask.Count(col&sign)%2*2)/float64(order), 0)
			}
			if cmplx.Abs(weight) > negligible {
				term := vector.Term{Mask: gate.ones | gate.zeros, Value: gate.ones, Flip: mask.Spread(flip, gate.targets), Sign: mask.Spread(sign, gate.targets)}
				s.terms, s.weights, s.angles = append(s.terms, a.between(term)), append(s.weights, weight), append(s.angles, angle)
			}
		}
	}
}

// generator returns M′M†. The entries of a built-in gate have the frequencies 0, 1/2
// and 1 in each angle, so four values of M give its derivative exactly.
func generator(angle circuit.Angle, gate action) circuit.Matrix {
	const near, far = (math.Sqrt2 + 1) / (4 * math.Sqrt2), (math.Sqrt2 - 1) / (4 * math.Sqrt2)
	params := slices.Clone(angle.Op.Params)
	at := 2 * math.Atan2(math.Sincos(params[angle.Param]/2)) // a shift of a large angle would round
	order := 1 << len(gate.targets)
	g := make(circuit.Matrix, order*order)
	for _, shift := range [...]struct{ turns, weight float64 }{{0.25, near}, {-0.25, -near}, {0.75, -far}, {-0.75, far}} {
		params[angle.Param] = at + 2*math.Pi*shift.turns
		for i, entry := range angle.Op.Gate.Matrix(params) {
			for col := range order {
				g[i/order*order+col] += complex(shift.weight, 0) * entry * cmplx.Conj(gate.matrix[col*order+i%order])
			}
		}
	}
	return g
}
