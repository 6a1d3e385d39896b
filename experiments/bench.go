package experiments

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/qlab/qlab/experiments/internal/device"
)

// A drivenQubit is the real qubit together with the settings that the lab uses
// for it, right or wrong.
type drivenQubit struct {
	device.Transmon
	known known
}

func (s Setup) drivenQubit(index int) drivenQubit {
	return drivenQubit{s.Device.transmon(index), known{s.Calibration, index}}
}

// pulse is the calibrated pulse that should turn the qubit by turns × π.
func (q drivenQubit) pulse(turns, phase float64) device.Pulse {
	amplitude := turns * q.known.qubit(piAmplitude) * q.known.predistortion(turns)
	return device.Pulse{Freq: q.known.qubit(qubitFreq), Amplitude: amplitude, Width: device.PulseWidth, Phase: phase, Beta: q.known.qubit(dragBeta)}
}

// excite returns the state after the calibrated π pulse.
func (q drivenQubit) excite() device.State { return q.Drive(q.Rest(), q.pulse(1, 0)) }

func (q drivenQubit) confusion() device.Confusion { return q.Confusion(q.known.tone()) }

// A bench is where one run takes its shots. Its qubit is the run's, or the
// first of the run's pair, and its setup is that of halfway through the run.
type bench struct {
	drivenQubit
	ctx     context.Context
	setup   Setup
	seconds float64
	onPair  bool
	random  *rand.Rand
}

// newBench mixes the device and the run's name into the seed, so that runs of
// different experiments, or on different qubits or devices, never share their
// noise. Where runs take time, nor do runs at different times.
func newBench(ctx context.Context, s Setup, e *experiment, v Validation, k known, seed uint64) *bench {
	label := binary.LittleEndian.AppendUint64([]byte(e.name+v.Target), s.Device.Seed)
	if v.DeviceSeconds > 0 {
		label = binary.LittleEndian.AppendUint64(label, math.Float64bits(s.Device.Hours))
	}
	hash := fnv.New64a()
	_, _ = hash.Write(label) // a hash never fails
	s.Device = s.Device.After(v.DeviceSeconds / 2)
	return &bench{s.drivenQubit(k.index), ctx, s, v.DeviceSeconds, e.onPair, rand.New(rand.NewPCG(seed, hash.Sum64()))}
}

// pair returns the run's pair, and its two qubits.
func (b *bench) pair() (pair device.Pair, high, low drivenQubit) {
	h, l := highAndLow(b.known.index)
	return b.setup.Device.pair(b.known.index), b.setup.drivenQubit(h), b.setup.drivenQubit(l)
}

// A variant is a qubit as a share of a run's shots find it.
type variant struct {
	drivenQubit
	share float64
}

// variants lists how a qubit differs from shot to shot: it drifts while the sweep
// is repeated, its charge parity is random, and a neighbour that starts excited
// shifts it. The other qubit of a run's pair is left to the experiment.
func (b *bench) variants(q drivenQubit) []variant {
	d, index := b.setup.Device, q.known.index
	if !d.isRealistic() {
		return []variant{{q, 1}}
	}
	var all []variant
	add := func(t device.Transmon, share float64) {
		parities := t.Parities()
		for _, parity := range parities {
			all = append(all, variant{drivenQubit{parity, q.known}, share / float64(len(parities))})
		}
	}
	rest := 1.0
	for _, neighbour := range []int{index - 1, index + 1} {
		first := min(index, neighbour)
		if first < 0 || neighbour == d.Qubits || b.onPair && first == b.known.index {
			continue
		}
		thermal := d.transmon(neighbour).Thermal
		add(q.Shifted(d.pair(first).ZZ()), thermal)
		rest -= thermal
	}
	// The three-point Gauss rule averages over the run.
	edge := math.Sqrt(0.15) * b.seconds
	add(q.Transmon, rest*8/18)
	add(d.After(-edge).transmon(index), rest*5/18)
	add(d.After(edge).transmon(index), rest*5/18)
	return all
}

// A sequence gives a qubit's chance of ending excited, at each point of a sweep.
type sequence func(q drivenQubit) func(x float64) float64

// read plays a sequence on a qubit, and measures it shots times at each x.
func (b *bench) read(q drivenQubit, xs []float64, shots int, play sequence) []float64 {
	excited := make([]float64, len(xs))
	for _, v := range b.variants(q) {
		at := play(v.drivenQubit)
		for i, x := range xs {
			excited[i] += v.share * at(x)
		}
	}
	return b.measure(q, excited, shots)
}

// measure reads a qubit shots times for each chance of being excited.
func (b *bench) measure(q drivenQubit, excited []float64, shots int) []float64 {
	confusion := q.confusion()
	ys := make([]float64, len(excited))
	for i, chance := range excited {
		ys[i] = b.sample(confusion.ReadsOne(chance), shots)
	}
	return ys
}

// sample is the share of the shots in which an event of that chance happens.
func (b *bench) sample(chance float64, shots int) float64 {
	p := min(max(chance, 1e-12), 1-1e-12)
	return round(distuv.Binomial{N: float64(shots), P: p, Src: b.random}.Rand()/float64(shots), 6)
}

// sweep is the table of most experiments: the run's qubit, read at each x.
func (b *bench) sweep(xs []float64, p params, play sequence) table {
	shots := p.count("num_averages")
	return table{columns: [][]float64{xs, b.read(b.drivenQubit, xs, shots, play)}, shots: shots}
}

// between spaces n values evenly from low to high.
func between(low, high float64, n int) []float64 {
	xs := floats.Span(make([]float64, n), low, high)
	for i, x := range xs {
		xs[i] = round(x, 10)
	}
	return xs
}

// around spaces n values evenly over a span.
func around(centre, span float64, n int) []float64 {
	return between(centre-span/2, centre+span/2, n)
}
