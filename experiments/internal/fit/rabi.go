package fit

import "math"

// A Rabi is an oscillation over a pulse's amplitude, which may be [Compressed],
// [Damped], [Detuned], [Distorted] or [Sloped]. Frequency is one over twice the π amplitude.
type Rabi struct {
	Oscillation
	// Pi and HalfPi are the amplitudes that turn the qubit by π and by π/2.
	Pi, HalfPi Value
	// Compression is the share of the drive that is lost at the largest amplitude.
	Compression Value
	// Detuning is the drive's distance from resonance, times the pulse's length.
	Detuning Value
}

// The parameters that a Rabi oscillation adds.
const (
	compression = oscillationParams + iota
	saturation
	detuning
	distortion
	rabiParams
)

// AmplitudeRabi fits a sweep of a pulse's amplitude.
func AmplitudeRabi(d Data) Rabi {
	a := amplifier{max(math.Abs(d.X[0]), math.Abs(d.X[len(d.X)-1]))}
	r := withoutOutliers(d, func(d Data) Result { return solve(d, a.model(d), guessFromZero(d)) })
	wave := newOscillation(r)
	wave.start = 0
	period := wave.Frequency.Reciprocal()
	rabi := Rabi{
		Oscillation: wave, Pi: period.Scale(0.5), HalfPi: period.Scale(0.25), Detuning: r.size(detuning),
		Compression: r.derive(func(p []float64) float64 { return 1 - a.gain(a.largest, p) }),
	}
	if r.Has(Compressed) {
		rabi.HalfPi = r.derive(func(p []float64) float64 {
			x := 0.25 / math.Abs(p[frequency])
			for range 30 {
				x *= 0.25 / math.Abs(a.turns(x, p))
			}
			return x
		})
	}
	return rabi
}

// guessFromZero is [guessOscillation] with the phase counted from x = 0.
func guessFromZero(d Data) []float64 {
	p := guessOscillation(d)
	sin, cos := math.Sincos(2 * math.Pi * p[frequency] * d.X[0])
	p[cosine], p[sine] = p[cosine]*cos-p[sine]*sin, p[cosine]*sin+p[sine]*cos
	return p
}

// An amplifier turns a set amplitude, of at most largest, into a drive.
type amplifier struct{ largest float64 }

// gain is relative to that of a weak pulse.
func (a amplifier) gain(x float64, p []float64) float64 {
	power := x * x / (a.largest * a.largest)
	return 1 / math.Sqrt(1+power*(p[compression]+power*p[saturation]))
}

// turns is how often a resonant pulse takes the qubit round. It is a half at the
// π amplitude, whatever the compression.
func (a amplifier) turns(x float64, p []float64) float64 {
	return p[frequency] * x * a.gain(x, p) / a.gain(0.5/p[frequency], p)
}

// offResonance gives the turns of a detuned pulse, and the share of the
// population that takes part.
func offResonance(turns, detuning float64) (faster, share float64) {
	faster = math.Copysign(math.Hypot(turns, detuning), turns)
	return faster, turns * turns / (faster * faster)
}

func (a amplifier) model(d Data) model {
	m := oscillating(d, rate)
	m.at = func(x float64, p []float64) float64 {
		phase, share := 2*math.Pi*p[frequency]*x, 1.0
		if p[compression] != 0 || p[saturation] != 0 {
			phase = 2 * math.Pi * a.turns(x, p)
		}
		if p[detuning] != 0 {
			phase, share = offResonance(phase, 2*math.Pi*p[detuning])
		}
		sin, cos := math.Sincos(phase)
		wave := share*(p[cosine]*cos+p[sine]*sin) + (1-share)*p[cosine]
		if p[rate] != 0 {
			wave *= math.Exp(-p[rate] * math.Abs(x))
		}
		if p[distortion] != 0 {
			wave += p[distortion] * wave * wave / math.Hypot(p[cosine], p[sine])
		}
		return p[offset] + wave + p[slope]*d.place(x)
	}
	m.scales = append(m.scales, 0.1, 0.1, 0.1, 0.1)
	periods := func(p []float64) float64 { return math.Abs(p[frequency]) * d.Span() }
	m.traits = []trait{
		{
			id: Compressed, params: []int{compression}, guesses: a.guessCompression,
			holds: func(p []float64) bool { return periods(p) > 0.75 && a.gain(a.largest, p) < 1.1 },
		},
		{id: saturated, needs: Compressed, params: []int{saturation}},
		{id: Damped, params: []int{rate}, holds: func(p []float64) bool { return periods(p) > 1 && p[rate] > 0 }},
		{
			id: Sloped, params: []int{slope}, holds: func(p []float64) bool { return periods(p) > 1 },
			guesses: func(problem, []float64) [][]float64 {
				level, trend := detrend(d, 1)
				fresh := with(make([]float64, rabiParams), 0, guessFromZero(level)...)
				fresh[offset], fresh[slope] = fresh[offset]+trend[0], trend[1]
				return [][]float64{fresh}
			},
		},
		{
			id: Detuned, params: []int{detuning}, guesses: guessDetuning,
			holds: func(p []float64) bool {
				// One crest has the same shape under a distorted readout. It takes a second to show the contrast grow.
				start := math.Abs(p[detuning])
				turns, _ := offResonance(math.Abs(p[frequency])*a.largest, start)
				secondCrest := turns > max(math.Floor(start)+1.2, start+0.8)
				return math.Abs(p[sine]) < 0.2*math.Abs(p[cosine]) && (!d.Imported || secondCrest)
			},
		},
	}
	if d.Imported {
		// Below a half, the signal still rises with the population throughout.
		m.traits = append(m.traits, trait{
			id: Distorted, params: []int{distortion},
			holds: func(p []float64) bool { return periods(p) > 0.75 && math.Abs(p[distortion]) < 0.5 },
		})
	}
	return m
}

// guessCompression undoes several strengths of compression, and fits a sinusoid to each.
func (a amplifier) guessCompression(p problem, _ []float64) (guesses [][]float64) {
	sample := p.sample()
	for _, strength := range []float64{0.15, 0.4, 0.8, 1.6} {
		guess := with(make([]float64, rabiParams), compression, strength)
		linear := Data{X: make([]float64, len(sample.X)), Y: sample.Y}
		for i, x := range sample.X {
			linear.X[i] = x * a.gain(x, guess)
		}
		copy(guess, guessFromZero(linear))
		guess[frequency] *= a.gain(0.5/guess[frequency], guess)
		guesses = append(guesses, guess)
	}
	return guesses
}

// guessDetuning scans the frequency at several detunings, and keeps the best two
// starts: one near resonance and one anywhere.
func guessDetuning(p problem, params []float64) [][]float64 {
	d, best := p.sample().Data, -1.0
	var scanned []float64
	highest := min(2*math.Abs(params[frequency])+3/d.Span(), 0.5/d.Step())
	for _, away := range []float64{0.3, 0.5, 0.8, 1.2, 1.7, 2.3, 3, 4} {
		for f := 0.25 / d.Span(); f < highest; f += max(0.125/d.Span(), highest/100) {
			l := regress(d, func(x float64) float64 {
				turns, share := offResonance(f*x, away)
				return 1 - share + share*math.Cos(2*math.Pi*turns)
			})
			if scanned == nil || l.explained > best {
				best, scanned = l.explained, []float64{l.offset, l.height, 0, f, 0, 0, 0, 0, away, 0}
			}
		}
	}
	near := with(params, detuning, 0.15)
	if scanned == nil {
		return [][]float64{near}
	}
	return [][]float64{near, scanned}
}
