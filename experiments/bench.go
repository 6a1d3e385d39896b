package experiments

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/qlab/qlab/experiments/internal/device"
)

// A table is an experiment's data, with a row for each point.
type table struct {
	columns [][]float64
	// errors, or else shots, give the noise of the measured columns. Users'
	// data may have neither.
	errors []float64
	shots  int
	// imported says that it was measured elsewhere, so that neither this chip's
	// design nor its calibration says anything about it.
	imported bool
}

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
func (w drivenQubit) pulse(turns, phase float64) device.Pulse {
	return device.Pulse{
		Freq: w.known.qubit(qubitFreq), Amplitude: turns * w.known.qubit(piAmplitude),
		Width: device.PulseWidth, Phase: phase, Beta: w.known.qubit(dragBeta),
	}
}

func (w drivenQubit) confusion() device.Confusion { return w.Confusion(w.known.qubit(resonatorFreq)) }

// A bench is where one run takes its shots. Its qubit is the run's, or the
// first of the run's pair.
type bench struct {
	drivenQubit
	ctx    context.Context
	setup  Setup
	random *rand.Rand
}

// newBench mixes the device and a label into the seed, so that runs of different
// experiments, or on different qubits or devices, never share their noise.
func newBench(ctx context.Context, s Setup, k known, seed uint64, label string) *bench {
	hash := fnv.New64a()
	_, _ = hash.Write(binary.LittleEndian.AppendUint64([]byte(label), s.Device.Seed)) // a hash never fails
	return &bench{s.drivenQubit(k.index), ctx, s, rand.New(rand.NewPCG(seed, hash.Sum64()))}
}

// pair returns the run's pair, and its two qubits.
func (b *bench) pair() (pair device.Pair, high, low drivenQubit) {
	h, l := highAndLow(b.known.index)
	return b.setup.Device.pair(b.known.index), b.setup.drivenQubit(h), b.setup.drivenQubit(l)
}

// read measures a qubit shots times at each x, given its chance of being excited.
func (b *bench) read(q drivenQubit, xs []float64, shots int, excited func(x float64) float64) []float64 {
	confusion := q.confusion()
	ys := make([]float64, len(xs))
	for i, x := range xs {
		p := min(max(confusion.ReadsOne(excited(x)), 1e-12), 1-1e-12)
		ys[i] = round(distuv.Binomial{N: float64(shots), P: p, Src: b.random}.Rand()/float64(shots), 6)
	}
	return ys
}

// sweep is the table of most experiments: the run's qubit, read at each x.
func (b *bench) sweep(xs []float64, p params, excited func(x float64) float64) table {
	shots := p.count("num_averages")
	return table{columns: [][]float64{xs, b.read(b.drivenQubit, xs, shots, excited)}, shots: shots}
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
