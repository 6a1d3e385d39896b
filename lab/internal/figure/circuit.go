package figure

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/plot"
)

// Run draws a circuit's counts, and what else suits the way that it ran.
func Run(ctx context.Context, s Record, results compute.CircuitResults) ([]plot.Panel, error) {
	// Up to maxReadBits the outcomes themselves can be read under their bars.
	const maxReadBits = 24
	counts, err := s.counts(ctx)
	if err != nil {
		return nil, err
	}
	var panels []plot.Panel
	if len(counts.outcomes) > 0 {
		wide := counts.width() > maxReadBits
		if wide {
			panels = append(panels, counts.bitChances())
		}
		if !wide || len(counts.outcomes) <= MaxBars || slices.Max(counts.weights) > 1 {
			panels = append(panels, counts.histogram(s.ideal(ctx, results)))
		}
	}
	bonds, err := s.Columns(ctx, compute.BondsArray)
	if err == nil && len(bonds[0]) > 0 {
		panels = append(panels, bondPanel(bonds[0], results.Simulation))
	}
	return panels, err
}

// ideal returns a noisy run's distribution without the noise, if that is quick to find.
func (s Record) ideal(ctx context.Context, results compute.CircuitResults) Distribution {
	const maxQubits, maxGates, maxTime = 16, 5000, time.Second
	var params compute.CircuitParams
	if results.NumQubits > maxQubits || results.NumGates > maxGates || compute.Decode(s.Params, &params) != nil {
		return Distribution{}
	}
	if params.Noise == nil && !compute.BackendOf(params.Backend).OnDevice && !results.Noisy() {
		return Distribution{}
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	probabilities, _ := compute.Ideal(ctx, s.Source, params, 4*maxGates) // the counts are drawn without it
	return DistributionOf(probabilities)
}

func (d Distribution) bitChances() plot.Panel {
	chances, total := make([]float64, d.width()), sum(d.weights)
	for i, outcome := range d.outcomes {
		for at := range len(outcome) {
			if d.bits == 0 {
				chances[len(outcome)-1-at] += float64(outcome[at]-'0') * d.weights[i] / total
				continue
			}
			for ones := outcome[at]; ones != 0; ones &= ones - 1 {
				chances[8*(len(outcome)-1-at)+bits.TrailingZeros8(ones)] += d.weights[i] / total
			}
		}
	}
	return plot.Panel{
		Title: "Each bit's chance of 1", X: plot.Axis{Label: "Bit", Whole: true}, Y: plot.Axis{Label: "Share of shots"}, Reach: []float64{0, 1},
		Caption: fmt.Sprintf("From %.0f shots. Bit 0 is the first declared, and the rightmost in an outcome.", total),
		Series:  []plot.Series{{Style: plot.Points, X: indices(len(chances)), Y: chances}},
	}
}

func bondPanel(bonds []float64, how compute.Simulation) plot.Panel {
	caption := fmt.Sprintf("At the end of the circuit, in the chain's own order of the qubits. The largest at any time was %d.", how.BondDimension)
	if compute.Truncated(how.FidelityEstimate) {
		caption += " Truncation left a fidelity of about " + compute.FidelityText(*how.FidelityEstimate) + "."
	}
	return plot.Panel{
		Title: "Bond dimension along the chain", Caption: caption,
		X: plot.Axis{Label: "Bond", Whole: true}, Y: plot.Axis{Label: "Dimension", Whole: true}, Reach: []float64{0},
		Series: []plot.Series{{Style: plot.Joined, X: indices(len(bonds)), Y: bonds}},
	}
}

func indices(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}
