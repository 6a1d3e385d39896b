package experiments

import (
	"fmt"

	"github.com/qlab/qlab/experiments/internal/device"
	"github.com/qlab/qlab/experiments/internal/fit"
)

func analyseResonator(t table, p params, k known) analysis {
	d := t.data(1)
	dip := fit.Resonance(d)
	a := fitted(dip.Result, map[string]Estimate{
		resonatorFreq: estimate(dip.Centre, "GHz"),
		"q_factor":    estimate(dip.Q, ""),
		"linewidth":   estimate(dip.Width.Scale(1000), "MHz"),
	})
	a.summary = fmt.Sprintf("one resonance, %.3g MHz wide", 1000*dip.Width.Value)
	a.fault = judgeLine(dip, d, p, k.qubit(resonatorFreq), "dip", "that power is not too low")
	if a.fault == nil && !t.imported && p.number("power") > safePower {
		a.fault = faulty(params{"power": device.ReadoutPower},
			"at %g dBm the resonator is punched out, so this dip is not where the readout tone belongs; lower the power", p.number("power"))
	}
	return a
}
