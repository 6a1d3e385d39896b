package branch

import (
	"math"

	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
)

// addExpectations adds each observable's value in a state, times a weight.
func addExpectations(sums []float64, state method.State, weight float64, observables []pauli.Sum) {
	strings := []pauli.String{nil} // the first gives the state's squared norm
	for _, observable := range observables {
		for _, term := range observable {
			strings = append(strings, term.String)
		}
	}
	values := state.Expect(strings)
	if state.Err() != nil {
		return
	}
	scale := weight / values[0]
	for i, observable := range observables {
		for _, term := range observable {
			values = values[1:]
			sums[i] += scale * term.Weight * values[0]
		}
	}
}

// unit scales values in [−1, 1] to integers, whose sum does not depend on the order
// in which the walkers finish.
const unit = 1 << 31

// means averages the observables over the shots.
type means struct {
	observables   []pauli.Sum
	shots         int
	sums, squares []int64
	// whole holds the values if all the shots took one path.
	whole []float64
}

func newMeans(observables []pauli.Sum, shots int) *means {
	return &means{observables: observables, shots: shots, sums: make([]int64, len(observables)), squares: make([]int64, len(observables))}
}

func (m *means) add(values []float64, shots int) {
	if shots == m.shots {
		m.whole = values
	}
	for i, value := range values {
		if centre, radius := m.observables[i].Range(); radius > 0 {
			scaled := (value - centre) / radius
			m.sums[i] += int64(shots) * int64(math.Round(scaled*unit))
			m.squares[i] += int64(shots) * int64(math.Round(scaled*scaled*unit))
		}
	}
}

// result gives the means and their standard errors. A branch too rare to have come
// up could move a mean by about its range over the shots, so that is added to the
// error, which is therefore never 0.
func (m *means) result() (values, errors []float64) {
	n := float64(m.shots)
	for i, observable := range m.observables {
		centre, radius := observable.Range()
		mean := float64(m.sums[i]) / unit / n
		variance := max(float64(m.squares[i])/unit/n-mean*mean, 0) / max(n-1, 1)
		values, errors = append(values, centre+radius*mean), append(errors, radius*math.Sqrt(variance+4/(n*n)))
	}
	if m.whole != nil {
		values = m.whole
	}
	return values, errors
}
