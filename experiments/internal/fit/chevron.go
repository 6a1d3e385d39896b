package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Chevron is a fitted swap between two states, one of which a flux pulse
// detunes in proportion to its amplitude squared.
type Chevron struct {
	Result
	// Resonance is the amplitude at which the states meet, and Rate the
	// frequency of the swap there.
	Resonance, Rate Value
	// Width is the range of amplitude over which at least half swaps.
	Width Value
	// Depth is how much swaps on resonance.
	Depth Value
}

// ChevronMap fits a map with a row for each duration and a column for each
// amplitude. It takes its values and their noise from d, whose X it ignores.
func ChevronMap(amplitudes, durations []float64, d Data) Chevron {
	const height, resonance, rate, width = 1, 2, 3, 4
	columns := len(amplitudes)
	d.X = floats.Span(make([]float64, len(d.Y)), 0, float64(len(d.Y)-1))
	swapped := func(index float64, p []float64) float64 {
		i := int(math.Round(index))
		a := amplitudes[i%columns]
		offset := (a*a - p[resonance]*p[resonance]) / (p[resonance] * p[width])
		speed := 1 + offset*offset
		sin := math.Sin(math.Pi * p[rate] * math.Sqrt(speed) * durations[i/columns])
		return sin * sin / speed
	}

	// Summed over the durations, the map is a line whose centre and width are
	// the chevron's. The column through that centre oscillates at its rate.
	profile, cut := Data{X: amplitudes, Y: make([]float64, columns)}, Data{X: durations}
	for i, y := range d.Y {
		profile.Y[i%columns] += y
	}
	peak := guessPeak(profile)
	for i := floats.NearestIdx(amplitudes, peak[2]); i < len(d.Y); i += columns {
		cut.Y = append(cut.Y, d.Y[i])
	}
	guess := []float64{resonance: peak[2], rate: guessOscillation(cut)[frequency], width: peak[3]}
	l := regress(d, func(index float64) float64 { return swapped(index, guess) })
	guess[offset], guess[height] = l.offset, l.height

	r := solve(d, model{
		at:     func(index float64, p []float64) float64 { return p[offset] + p[height]*swapped(index, p) },
		scales: []float64{d.height(), d.height(), guess[width], 1 / cut.Span(), guess[width]},
		free:   first(5), minGain: minLineGain,
	}, guess)
	return Chevron{Result: r, Resonance: r.param(resonance), Rate: r.size(rate), Width: r.size(width), Depth: r.size(height)}
}
