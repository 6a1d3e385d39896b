package methodtest

import (
	"math"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shots"
)

// Job returns a job with ample memory.
func Job(c *circuit.Circuit, shots int) *method.Job {
	return &method.Job{
		Circuit: c, Finals: c.FinalMeasurements(), Shots: shots, Seed: 1, Threads: 2, MaxBytes: 1 << 30, Progress: func(float64) {},
	}
}

// Start returns a method's initial state for a job.
func Start(t testing.TB, m method.Method, job *method.Job) method.State {
	t.Helper()
	w, err := m.Open(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	s, err := w.New()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Keys returns a random key for each shot.
func Keys(r reference.Random, shots int) []uint64 {
	keys := make([]uint64, shots)
	for i := range keys {
		keys[i] = r.Uint64()
	}
	return keys
}

// BeforeFinals returns a circuit without its final measurements.
func BeforeFinals(c *circuit.Circuit) *circuit.Circuit {
	before := *c
	before.Ops = slices.Clone(c.Ops)
	for _, i := range slices.Backward(c.FinalMeasurements()) {
		before.Ops = slices.Delete(before.Ops, i, i+1)
	}
	return &before
}

// Expectations returns those of Pauli strings at a circuit's end, over all its branches.
func Expectations(t testing.TB, c *circuit.Circuit, letters []string) []float64 {
	t.Helper()
	values := make([]float64, len(letters))
	err := reference.Walk(c, func(_ circuit.Bits, s reference.State) {
		for i, text := range letters {
			values[i] += s.Pauli(text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// CheckCounts compares the first word of a table's rows with its distribution. A count fails
// only if Chernoff's bound gives it a chance below e^-25.
func CheckCounts(t testing.TB, table *shots.Table, chances map[uint64]float64) {
	t.Helper()
	counts := map[uint64]float64{}
	for row := range table.Rows {
		counts[table.Row(row)[0]]++
	}
	for outcome := range chances {
		counts[outcome] += 0
	}
	for outcome, count := range counts {
		want := chances[outcome] * float64(table.Rows)
		surprise := want - count
		if count > 0 {
			surprise += count * math.Log(count/want)
		}
		if !(surprise < 25) {
			t.Fatalf("outcome %b came %g times, where %g were expected", outcome, count, want)
		}
	}
}

// CheckStates follows every branch of a case with a method. The expectations over all branches
// must be the reference's, and so must the outcomes of shots that are shared among them.
func CheckStates(t *testing.T, m method.Method, c Case, r reference.Random) {
	t.Helper()
	narrow, wide := BeforeFinals(c.Narrow), BeforeFinals(c.Wide)
	if rewriter, ok := m.(method.Rewriter); ok {
		var err error
		wide, err = rewriter.Rewrite(t.Context(), wide)
		if err != nil {
			t.Fatal(err)
		}
	}
	w := walker{t: t, random: r, places: c.Places, outcomes: &shots.Table{Bits: 64}}
	strings, letters := c.Strings(r)
	w.strings, w.means = strings, make([]float64, len(strings))
	w.walk(wide.Start(), Start(t, m, Job(wide, 0)), 1, 2000)
	for i, want := range Expectations(t, narrow, letters) {
		if !(math.Abs(w.means[i]-want) < 1e-10) {
			t.Fatalf("<%s> = %g, want %g", letters[i], w.means[i], want)
		}
	}
	chances := map[uint64]float64{}
	err := reference.Walk(narrow, func(bits circuit.Bits, s reference.State) {
		for index := range s {
			chances[bits[0]<<narrow.NumQubits|uint64(index)] += s[index : index+1].Weight()
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	CheckCounts(t, w.outcomes, chances)
}

type walker struct {
	t        *testing.T
	random   reference.Random
	places   []int
	strings  []pauli.String
	means    []float64
	outcomes *shots.Table
}

func (w *walker) walk(shot *circuit.Shot, s method.State, chance float64, count int) {
	defer s.Release()
	op, err := shot.Next()
	for op != nil && (op.Kind == circuit.Barrier || s.Apply(op)) {
		op, err = shot.Next()
	}
	switch {
	case err != nil:
		w.t.Fatal(err)
	case op == nil:
		w.finish(shot, s, chance, count)
	default:
		w.fork(shot, s, op, chance, count)
	}
	if s.Err() != nil {
		w.t.Fatal(s.Err())
	}
}

func (w *walker) fork(shot *circuit.Shot, s method.State, op *circuit.Op, chance float64, count int) {
	rest := 1.0
	for result, weight := range s.Weights(op) {
		if weight < 1e-14 {
			continue
		}
		taken := 0
		for range count {
			if w.random.Float64()*rest < weight {
				taken++
			}
		}
		count, rest = count-taken, rest-weight
		clone, err := s.Clone()
		if err != nil {
			w.t.Fatal(err)
		}
		clone.Choose(op, result, weight)
		next := shot.Clone()
		if op.Kind == circuit.Measure {
			next.Bits.Set(op.Bit, result == 1)
		}
		w.walk(next, clone, chance*weight, taken)
	}
}

func (w *walker) finish(shot *circuit.Shot, s method.State, chance float64, count int) {
	table := s.Sample(w.places, Keys(w.random, count))
	for _, row := range table.Words {
		w.outcomes.Words = append(w.outcomes.Words, shot.Bits[0]<<len(w.places)|row)
		w.outcomes.Rows++
	}
	for i, value := range s.Expect(w.strings) {
		w.means[i] += chance * value
	}
}
