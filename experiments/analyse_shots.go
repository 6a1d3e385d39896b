package experiments

import (
	"fmt"

	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseShots(t table, p params, _ known) analysis {
	c := fit.TwoClouds(t.columns[0], t.columns[1], t.columns[2], t.columns[3])
	a := analysis{reducedChi2: c.ReducedChi2, results: map[string]Estimate{
		readoutFidelity: estimate(c.Fidelity, ""),
		"p1_given_0":    estimate(c.FirstAsSecond, ""),
		"p0_given_1":    estimate(c.SecondAsFirst, ""),
		"snr":           estimate(c.Separation, ""),
		"angle":         estimate(c.Angle, "rad"),
		"threshold":     estimate(c.Threshold, ""),
	}}
	a.summary = fmt.Sprintf("two clouds, %.2g standard deviations apart", c.Separation.Value)
	switch {
	case c.Separation.Value < 2:
		a.fault = faulty(nil, "the clouds overlap (%.2g standard deviations apart); "+
			"check resonator_freq, and that the pi pulse works (qubit_freq, pi_amplitude)", c.Separation.Value)
	case c.SecondAsFirst.Value > c.FirstAsSecond.Value+0.15:
		a.fault = faulty(nil, "%.0f%% of the shots prepared in 1 lie in the cloud of 0, "+
			"so this measures the pi pulse and not the readout; check qubit_freq and pi_amplitude", 100*c.SecondAsFirst.Value)
	case !c.Fidelity.Within(0.02):
		a.fault = faulty(params{"num_shots": 4 * len(t.columns[0])}, "too few shots to measure the fidelity")
	}
	return a
}
