package experiments

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/qlab/qlab/experiments/internal/fit"
)

// A transmon's anharmonicity lies between these, in GHz.
const minAnharmonicity, maxAnharmonicity = -0.42, -0.1

func analyseQubitLine(t table, p params, k known) analysis {
	d := t.data(1)
	spectrum := fit.Lorentzians(d)
	main, twoPhoton := identifyLines(spectrum.Lines)
	line := spectrum.Lines[main]
	snr := line.Height.Scale(math.Copysign(1/stat.Mean(spectrum.Sigma, nil), line.Height.Value))
	a := fitted(spectrum.Result, map[string]Estimate{
		qubitFreq:   estimate(line.Centre, "GHz"),
		"linewidth": estimate(line.Width.Scale(1000), "MHz"),
		"snr":       estimate(snr, ""),
	})
	a.summary = fmt.Sprintf("one line, %.3g MHz wide and %.3g times the noise", 1000*line.Width.Value, snr.Value)
	if len(spectrum.Lines) > 1 {
		a.summary = fmt.Sprintf("%d lines; the qubit's is %.3g MHz wide and %.3g times the noise",
			len(spectrum.Lines), 1000*line.Width.Value, snr.Value)
	}
	search := lineSearch{qubitFreq, k.qubit(qubitFreq), "peak", "resonator_freq, since a wrong readout flattens every signal"}
	a.fault = search.judge(spectrum.Result, line, d, p)
	if !spectrum.Detected {
		return a
	}
	a.findOffsets(d)
	a.findBackground(spectrum.Result)
	if spectrum.Has(fit.Gaussian) {
		a.find("the line's wings fall faster than a Lorentzian's, as when slow noise or a short pulse broadens it")
	}
	for i, other := range spectrum.Lines {
		switch {
		case i == main:
		case i == twoPhoton && other.Cut:
			a.find("a second line near %.4f GHz is cut off by the edge of the window, and may be the two-photon transition from 0 to 2",
				other.Centre.Value)
		case i == twoPhoton:
			a.findTwoPhotonLine(line, other)
		case other.Points < 2:
			a.find("one point stands out at %.5f GHz: an outlier, or a second line narrower than the step", other.Centre.Value)
		case spectrum.Correlated && other.Width.Value > 5*line.Width.Value && relativeHeight(other, line) < rivalHeight:
			a.find("a broad feature near %.5f GHz was taken for part of the baseline", other.Centre.Value)
		case twoPhoton >= 0 && math.Abs(other.Centre.Value+line.Centre.Value-2*spectrum.Lines[twoPhoton].Centre.Value) < other.Width.Value:
			a.find("the line at %.5f GHz is the transition from 1 to 2", other.Centre.Value)
		default:
			a.find("a second line at %.5f GHz, %.3g MHz wide and %.2g times as high, is not the qubit's two-photon line",
				other.Centre.Value, 1000*other.Width.Value, other.Height.Value/line.Height.Value)
			if twoPhoton < 0 && relativeHeight(other, line) > rivalHeight && (a.fault == nil || a.fault.spared != nil) {
				a.fault = search.ambiguous(line, other)
			}
		}
	}
	return a
}

func relativeHeight(a, b fit.Line) float64 { return math.Abs(a.Height.Value / b.Height.Value) }

// identifyLines returns the indices of the qubit's line and of its two-photon
// line, or -1. That one lies half the anharmonicity below and is narrower, but
// under a strong drive it is the taller. The width of a cut line says nothing.
func identifyLines(tallestFirst []fit.Line) (main, twoPhoton int) {
	isPair := func(main, twoPhoton fit.Line) bool {
		anharmonicity := 2 * (twoPhoton.Centre.Value - main.Centre.Value)
		return minAnharmonicity < anharmonicity && anharmonicity < maxAnharmonicity && twoPhoton.Points > 1 &&
			(twoPhoton.Cut || twoPhoton.Width.Value < main.Width.Value+2*twoPhoton.Width.Stderr) && relativeHeight(main, twoPhoton) > 0.3
	}
	for i, other := range tallestFirst {
		if isPair(other, tallestFirst[0]) && (tallestFirst[0].Cut || other.Width.Value > tallestFirst[0].Width.Value) {
			main = i
			break
		}
	}
	for i, other := range tallestFirst {
		if isPair(tallestFirst[main], other) {
			return main, i
		}
	}
	return main, -1
}

func (a *analysis) findTwoPhotonLine(main, twoPhoton fit.Line) {
	anharmonicity := fit.Value{
		Value:  2000 * (twoPhoton.Centre.Value - main.Centre.Value),
		Stderr: 2000 * math.Hypot(twoPhoton.Centre.Stderr, main.Centre.Stderr),
	}
	a.results["anharmonicity"] = estimate(anharmonicity, "MHz")
	if !anharmonicity.Within(maxMinorError) {
		a.loose = append(a.loose, "anharmonicity")
	}
	a.find("a second line at %.5f GHz is narrower and %.3g MHz lower, so it was taken for the two-photon transition from 0 to 2; "+
		"it gives the anharmonicity", twoPhoton.Centre.Value, -anharmonicity.Value/2)
}
