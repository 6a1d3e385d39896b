package experiments

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseQubitLine(t table, p params, k known) analysis {
	d := t.data(1)
	peak := fit.Lorentzian(d)
	snr := peak.Height.Scale(math.Copysign(1/stat.Mean(peak.Sigma, nil), peak.Height.Value))
	a := fitted(peak.Result, map[string]Estimate{
		qubitFreq:   estimate(peak.Centre, "GHz"),
		"linewidth": estimate(peak.Width.Scale(1000), "MHz"),
		"snr":       estimate(snr, ""),
	})
	a.summary = fmt.Sprintf("one line, %.3g MHz wide and %.3g times the noise", 1000*peak.Width.Value, snr.Value)
	a.fault = judgeLine(peak, d, p, k.qubit(qubitFreq), "peak", "resonator_freq, since a wrong readout flattens every signal")
	return a
}
