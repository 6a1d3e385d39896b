package frames

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/tableau"
)

func gate1(name string, q int) circuit.Op { return methodtest.Gate(name, nil, q) }

func sample(t *testing.T, job *method.Job) *method.Samples {
	t.Helper()
	samples, err := Sample(t.Context(), job, tableau.Number(job.Circuit), job.Threads)
	if samples == nil {
		t.Fatalf("no samples: %v", err)
	}
	return samples
}

func isOne(bit int) methodtest.Rule {
	return methodtest.Rule{Bits: []int{bit}, Truth: []bool{false, true}}
}

func observeZ(job *method.Job, q int) {
	job.Observables = append(job.Observables, pauli.Sum{{Weight: 1, String: pauli.String{{Qubit: q, Letter: pauli.Z}}}})
}

func TestFramesAgreeWithTheStatevector(t *testing.T) {
	var estimates, withinTwo, exactFractions float64
	for seed := range 300 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := reference.Seeded(seed)
			qubits, bits := 1+seed%4, 2+seed%3
			if seed%10 == 0 {
				bits = maxTabulatedBits + 4
			}
			c := methodtest.Scatter(r, methodtest.CliffordFamily(r, qubits, bits, seed%5 > 0).Circuit(r.IntN(6)), 1000)
			job := methodtest.Job(c.Wide, 5000)
			job.Seed = r.Uint64()
			strings, letters := c.Strings(r)
			for _, s := range strings {
				job.Observables = append(job.Observables, pauli.Sum{{Weight: 0.5}, {Weight: 1, String: s}})
			}
			samples, chances := sample(t, job), map[uint64]float64{}
			if err := reference.Walk(c.Narrow, func(b circuit.Bits, s reference.State) { chances[b[0]] += s.Weight() }); err != nil {
				t.Fatal(err)
			}
			methodtest.CheckCounts(t, samples.Table, chances)
			wants := methodtest.Expectations(t, methodtest.BeforeFinals(c.Narrow), letters)
			for i, got := range samples.Expectations {
				off, standardError := math.Abs(got-0.5-wants[i]), 0.0
				switch {
				case samples.Errors != nil && samples.Errors[i] > 0:
					standardError = samples.Errors[i]
					estimates++
					if off <= 2*standardError {
						withinTwo++
					}
				case math.Abs(wants[i]) > 1e-6 && math.Abs(wants[i]) < 1-1e-6:
					exactFractions++
				}
				if !(off <= 1e-10+8*standardError) {
					t.Fatalf("<%s> = %g ± %g, want %g", letters[i], got-0.5, standardError, wants[i])
				}
			}
		})
	}
	if estimates < 100 || withinTwo < 0.88*estimates || exactFractions < 100 {
		t.Errorf("%g of %g estimates are within two errors, and %g noisy values are exact", withinTwo, estimates, exactFractions)
	}
}

func TestAShotDependsOnTheSeedAndItsNumberAlone(t *testing.T) {
	r := reference.Seeded(1)
	c := methodtest.CliffordFamily(r, 8, 12, true).Circuit(60)
	many, few := methodtest.Job(c, 10_000), methodtest.Job(c, 2500)
	many.Threads, few.Threads = 5, 1
	all, first := sample(t, many).Table.Words, sample(t, few).Table.Words
	few.Seed++
	if !slices.Equal(all[:len(first)], first) || slices.Equal(sample(t, few).Table.Words, first) {
		t.Error("shots changed with the threads and the shot count, or did not with the seed")
	}
}

func TestErrorsComeAtTheirRates(t *testing.T) {
	for _, p := range []float64{1e-4, 0.02, 0.7, 1} {
		c := circuit.New(2, 2)
		c.Ops = []circuit.Op{circuit.Channel(circuit.PauliChannel([]float64{1 - p, p, 0, 0}), 0), gate1("h", 1)}
		c.Measure(0, 0)
		c.Measure(1, 1)
		c.Ops[3].Block = &circuit.Block{Readout: &circuit.Readout{OneGivenZero: p, ZeroGivenOne: p / 4}}
		one := (p + 1 - p/4) / 2
		chances := map[uint64]float64{0: (1 - p) * (1 - one), 1: p * (1 - one), 2: (1 - p) * one, 3: p * one}
		methodtest.CheckCounts(t, sample(t, methodtest.Job(c, 1_000_000)).Table, chances)
	}
}

func TestFeedbackReadsTheMisreadBitAndObservablesPrecedeMeasurementNoise(t *testing.T) {
	for _, readout := range []circuit.Readout{{OneGivenZero: 0.1, ZeroGivenOne: 0.1}, {OneGivenZero: 0.15, ZeroGivenOne: 0.05}} {
		flips := circuit.Channel(circuit.PauliChannel([]float64{0.5, 0.5, 0, 0}), 0)
		flips.Block.OnMeasurement = true
		c := circuit.New(1, 200)
		c.Ops = []circuit.Op{
			gate1("h", 0), {Kind: circuit.Measure, Qubits: []int{0}, Bit: 130, Block: &circuit.Block{Readout: &readout}},
			methodtest.If(isOne(130), gate1("x", 0)), flips,
		}
		c.Measure(0, 0)
		job := methodtest.Job(c, 3000)
		observeZ(job, 0)
		samples, standardError := sample(t, job), 0.0
		if samples.Errors != nil {
			standardError = samples.Errors[0]
		}
		if math.Abs(samples.Expectations[0]-0.8) > 1e-12+6*standardError || (standardError == 0) != (readout.ZeroGivenOne == 0.1) {
			t.Errorf("%v: <Z> = %g ± %g", readout, samples.Expectations[0], standardError)
		}
		methodtest.CheckCounts(t, samples.Table, map[uint64]float64{0: 0.5, 1: 0.5})
	}
}

func TestShotsThatAllAgreeStillGiveAnError(t *testing.T) {
	c := circuit.New(3, 2)
	for q := range 2 {
		c.Ops = append(c.Ops, circuit.Channel(circuit.PauliChannel([]float64{1 - 1e-6, 1e-6, 0, 0}), q))
		c.Measure(q, q)
	}
	c.Ops = append(c.Ops, methodtest.If(methodtest.Rule{Bits: []int{0, 1}, Truth: []bool{3: true}}, gate1("x", 2)))
	job := methodtest.Job(c, 0)
	observeZ(job, 2)
	if samples := sample(t, job); samples.Expectations[0] != 1 || samples.Errors[0] <= 0 || samples.Table.Rows != 0 {
		t.Errorf("<Z> = %v ± %v", samples.Expectations, samples.Errors)
	}
}

var errDivision = errors.New("division by zero")

// A failsOnOne is a condition that cannot be decided where its bit is 1.
type failsOnOne struct{ methodtest.Rule }

func (f failsOnOne) Holds(bits circuit.Bits) (bool, error) {
	if bits.Get(f.Bits[0]) {
		return false, errDivision
	}
	return true, nil
}

func TestAConditionFailsOnlyIfAShotMeetsTheFailure(t *testing.T) {
	for first, want := range map[string]error{"z": nil, "h": errDivision} {
		c := circuit.New(1, 100)
		c.Add(first, nil, 0)
		c.Measure(0, 70)
		c.Ops = append(c.Ops, methodtest.If(failsOnOne{isOne(70)}, gate1("x", 0)))
		if _, err := Sample(t.Context(), methodtest.Job(c, 3000), tableau.Number(c), 2); !errors.Is(err, want) {
			t.Errorf("after %s: %v", first, err)
		}
	}
}

func TestOtherFeedbackIsLeftToTheEngine(t *testing.T) {
	for _, op := range []circuit.Op{gate1("h", 0), {Kind: circuit.Reset, Qubits: []int{0}}, {Kind: circuit.End}} {
		c := circuit.New(1, 1)
		c.Ops = []circuit.Op{methodtest.If(isOne(0), op)}
		if samples, err := Sample(t.Context(), methodtest.Job(c, 1), tableau.Number(c), 1); samples != nil || err != nil {
			t.Errorf("operation %v in a branch gave %v, %v", op.Kind, samples, err)
		}
	}
}

func TestThePortablePathGivesTheSameShots(t *testing.T) {
	job := methodtest.Job(methodtest.CliffordFamily(reference.Seeded(1), 8, 12, true).Circuit(60), 3000)
	want := sample(t, job).Table.Words
	defer func(before bool) { useVectors = before }(useVectors)
	useVectors = false
	if !slices.Equal(sample(t, job).Table.Words, want) {
		t.Error("the shots differ")
	}
}

func TestRowsAreTheTransposedPlanes(t *testing.T) {
	r := reference.Seeded(1)
	var planes, back [64]plane
	for i := range planes {
		copy(planes[i][:], methodtest.Keys(r, len(plane{})))
	}
	rows, scratch := make([]uint64, 3*blockShots), planes
	toRows(rows[1:], &scratch, 3, blockShots)
	for i := range 64 * blockShots {
		if shot, bit := i/64, i%64; rows[3*shot+1]>>bit&1 != planes[bit].bit(shot) {
			t.Fatalf("bit %d of shot %d is wrong", bit, shot)
		}
	}
	fromRows(&back, rows[1:], 3)
	if back != planes {
		t.Error("fromRows does not undo toRows")
	}
}
