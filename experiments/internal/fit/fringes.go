package fit

import "math"

// Fringes are an oscillation in time, which may be [Beating], [Stretched] or [Sloped].
//
// Under beating, Frequency is midway between two lines of like strength, as those
// of the two charge parities are, and otherwise it is the stronger line's.
type Fringes struct {
	Oscillation
	// Exponent is that of the decay: 1 for an exponential and 2 for a Gaussian.
	Exponent Value
	// Splitting is the distance between the beating lines, which are at Low and High.
	Splitting, Low, High Value
	// HighShare is the higher line's share of the amplitude.
	HighShare float64
	// Midway says that Frequency is between the lines.
	Midway bool
}

// The parameters that fringes add. With two lines, frequency is their weighted
// mean, and the second line has the weight share.
const (
	stretch = oscillationParams + iota
	share2
	splitting
	lag
	fringeParams
)

// minMidwayShare is the weaker line's least share for the two to count as alike.
const minMidwayShare = 0.35

// DecayingFringes fits a Ramsey sweep, or a Rabi sweep in time.
func DecayingFringes(d Data) Fringes {
	r := withoutOutliers(d, func(d Data) Result { return solve(d, fringeModel(d), guessDamped(d)) })
	f := Fringes{Oscillation: newOscillation(r), Exponent: r.param(stretch).Shift(1)}
	if !r.Has(Beating) {
		return f
	}
	between := func(position float64) Value { // 0 is the first line, and 1 the second
		return r.derive(func(p []float64) float64 { return math.Abs(p[frequency] + (position-p[share2])*p[splitting]) })
	}
	share := r.params[share2]
	f.Splitting, f.Low, f.High, f.HighShare = r.size(splitting), between(0), between(1), share
	if f.Low.Value > f.High.Value {
		f.Low, f.High, f.HighShare = f.High, f.Low, 1-share
	}
	f.Frequency, f.Midway = between(math.Round(share)), min(share, 1-share) > minMidwayShare
	if f.Midway {
		f.Frequency = between(0.5)
	}
	return f
}

func fringeModel(d Data) model {
	m := oscillating(d, rate+1)
	m.at = func(x float64, p []float64) float64 {
		phase := 2 * math.Pi * p[frequency] * (x - d.X[0])
		wave := func(shift float64) float64 {
			sin, cos := math.Sincos(phase + shift)
			return p[cosine]*cos + p[sine]*sin
		}
		var sum float64
		if p[share2] == 0 {
			sum = wave(0)
		} else {
			apart := 2*math.Pi*p[splitting]*x + p[lag]
			sum = (1-p[share2])*wave(-p[share2]*apart) + p[share2]*wave((1-p[share2])*apart)
		}
		return p[offset] + sum*envelope(x, d.X[0], p[rate], p[stretch]) + p[slope]*d.place(x)
	}
	m.scales = append(m.scales, 1, 1, 1/d.Span(), 1)
	m.traits = []trait{
		stretching(d, rate, stretch),
		{
			id: Sloped, params: []int{slope},
			guesses: func(_ problem, p []float64) [][]float64 {
				level, trend := detrend(d, 1)
				fresh := with(make([]float64, fringeParams), 0, guessDamped(level)...)
				fresh[offset], fresh[slope] = fresh[offset]+trend[0], trend[1]
				return [][]float64{fresh}
			},
			holds: func(p []float64) bool { return math.Abs(p[frequency])*d.Span() > 1.5 },
		},
		{
			id: Beating, params: []int{share2, splitting}, places: len(d.X) / 2, guesses: guessBeats,
			holds: func(p []float64) bool {
				// The lines must go out of phase while the fringes last, and both must oscillate.
				lasts := min(d.Span(), 2.5/math.Abs(p[rate]))
				slower := min(math.Abs(p[frequency]-p[share2]*p[splitting]), math.Abs(p[frequency]+(1-p[share2])*p[splitting]))
				return math.Abs(p[share2]-0.5) < 0.45 && math.Abs(p[splitting])*lasts > 0.35 && slower*lasts > 1.5
			},
		},
		{id: beatPhase, needs: Beating, params: []int{lag}},
	}
	return m
}

// guessBeats tries the strongest frequency of the residuals, and close pairs whose
// first node the single line has mistaken for its decay.
func guessBeats(p problem, params []float64) (guesses [][]float64) {
	add := func(mean, share, apart float64) {
		guess := with(params, stretch, 0, share, apart)
		guess[frequency], guess[rate] = mean, math.Abs(params[rate])/2
		guesses = append(guesses, guess)
	}
	single := params[frequency]
	other := guessOscillation(Data{X: p.X, Y: difference(p.Y, p.curve(params))})[frequency]
	for _, share := range []float64{0.15, 0.45} {
		add(single+share*(other-single), share, other-single)
	}
	for _, apart := range []float64{0.6 / p.Span(), 1.3 / p.Span(), params[rate] / 3} {
		add(single, 0.4, apart)
		add(single, 0.4, -apart)
	}
	return guesses
}
