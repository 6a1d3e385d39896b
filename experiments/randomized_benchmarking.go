package experiments

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
	"github.com/qlab/qlab/experiments/internal/native"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

var randomizedBenchmarking = &experiment{
	name: "randomized_benchmarking",
	description: "Measure the average error of one-qubit gates: run random sequences of Cliffords that should end in 0, " +
		"and fit how their survival decays with length. Needs qubit_freq and pi_amplitude.",
	parameters: []Parameter{
		count("max_length", 2500, 10, 10000, "Cliffords in the longest sequence"),
		count("num_points", 10, 6, 40, "Lengths in the sweep; the short ones lie closer together"),
		count("num_sequences", 6, 4, 50, "Random sequences of each length"),
		count("num_averages", 1000, 100, 20000, "Shots of each sequence"),
	},
	plot:         curve("lengths", "Cliffords", "survival", "Survival of |0⟩"),
	columns:      survivalColumns,
	fromIQ:       alongPrincipalAxis,
	referenceFit: decayCurve,
	calibrates:   []string{cliffordError},
	workload:     func(p params, _ known) workload { return survivalWorkload(p, 20.0/24*device.PulseWidth) },

	warn: func(p params, k known) []Problem {
		lifetime := 1 / (2 * k.qubit(cliffordError))
		return warning(p.number("max_length") < fewestLifetimes*lifetime, "max_length",
			"the longest sequence is much shorter than the decay (about %.0f Cliffords), so the fit will be poor; raise max_length", lifetime)
	},

	measure: func(b *bench, p params) (table, error) {
		var parities [][]circuit.Op
		for _, parity := range b.Parities() {
			parities = append(parities, drivenQubit{parity, b.known}.noisyCliffords())
		}
		c := circuit.New(1, 0)
		if b.Thermal > 0 {
			c.Ops = append(c.Ops, bitFlip(b.Thermal, 0))
		}
		prepared := len(c.Ops)
		return measureSurvival(p, func(length, sequences, shots int) ([]float64, error) {
			excited := make([]float64, sequences)
			for s := range excited {
				c.Ops = c.Ops[:prepared]
				for _, clifford := range native.RandomIdentity(b.random, length) {
					c.Ops = append(c.Ops, parities[s%len(parities)][clifford])
				}
				chances, err := sim.Probabilities(b.ctx, c)
				if err != nil {
					return nil, err
				}
				excited[s] = chances["1"]
			}
			return b.measure(b.drivenQubit, excited, shots), nil
		})
	},

	analyse: analyseSurvival(cliffordError, 2),
}

// noisyCliffords makes one channel of each Clifford's pulse and its relaxation.
func (q drivenQubit) noisyCliffords() []circuit.Op {
	var gates []circuit.Op
	for _, m := range native.Cliffords {
		actual, pulse := q.play(m)
		kraus := []circuit.Matrix{actual}
		if pulse != nil {
			kraus = q.Relaxation(device.PulseWidth, q.LeakChance(*pulse))
			for i := range kraus {
				kraus[i] = native.Product(kraus[i], actual)
			}
		}
		gates = append(gates, circuit.Channel(kraus, 0))
	}
	return gates
}

// What benchmarking on one qubit and on two share.

var survivalColumns = []column{{name: "lengths", words: "length depth clifford cliffords gates m"}, {name: "survival", words: signalWords}}

// sequenceLengths rise as a square, so that the short ones lie closer together.
func sequenceLengths(p params) []float64 {
	n := p.count("num_points")
	lengths := make([]float64, n)
	for i := range lengths {
		lengths[i] = float64(1 + i + max(p.count("max_length")-n, 0)*i*i/((n-1)*(n-1)))
	}
	return lengths
}

func survivalWorkload(p params, cliffordTime float64) workload {
	return sweepOf(p, stat.Mean(sequenceLengths(p), nil)*cliffordTime).times(p.number("num_sequences"))
}

// measureSurvival calls lost for each length, which gives for each sequence the
// share of its shots that did not end where they began.
func measureSurvival(p params, lost func(length, sequences, shots int) ([]float64, error)) (table, error) {
	shots := p.count("num_averages")
	t := table{columns: [][]float64{sequenceLengths(p), nil}}
	for _, length := range t.columns[0] {
		shares, err := lost(int(length), p.count("num_sequences"), shots)
		if err != nil {
			return table{}, err
		}
		mean, spread := stat.MeanStdDev(shares, nil)
		// A few sequences may agree by chance, but never truly beat their shot noise.
		spread = max(spread, math.Sqrt((mean*(1-mean)+1/float64(shots))/float64(shots)))
		t.columns[1] = append(t.columns[1], round(1-mean, 6))
		t.errors = append(t.errors, spread/math.Sqrt(float64(len(shares))))
	}
	t.errors = pooled(t.errors)
	return t, nil
}

// analyseSurvival gives the error per Clifford among that many states.
func analyseSurvival(result string, states float64) func(table, params, known) analysis {
	return func(t table, p params, _ known) analysis {
		d := t.data(1)
		decay := fit.Exponential(d)
		kept := math.Exp(-decay.Rate.Value)
		loss := fit.Value{Value: 1 - kept, Stderr: kept * decay.Rate.Stderr}.Scale(1 - 1/states)
		a := fitted(decay.Result, map[string]Estimate{
			result:              estimate(loss, ""),
			"clifford_fidelity": estimate(loss.Scale(-1).Shift(1), ""),
		})
		a.summary = fmt.Sprintf("one exponential, followed for %.2g lifetimes", decay.Rate.Value*d.Span())
		a.fault = judgeDecay(decay, d, p, "max_length")
		if a.fault != nil && a.fault.changes["max_length"] == nil {
			a.fault.changes = params{"num_sequences": 4 * p.number("num_sequences")} // sequences differ more than shots do
		}
		return a
	}
}

// pooled averages each variance with its neighbours'. Taken alone, the spread of
// a few sequences is so uncertain that it would give chance points great weight.
func pooled(errors []float64) []float64 {
	smooth := slices.Clone(errors)
	for i := range smooth {
		near, sum := errors[max(i-1, 0):min(i+2, len(errors))], 0.0
		for _, e := range near {
			sum += e * e
		}
		smooth[i] = math.Sqrt(sum / float64(len(near)))
	}
	return smooth
}
