package vector

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/sparse"
)

const (
	// maxBinBits bounds the table of a sampling.
	maxBinBits = 20
	// runBits is the length of the runs that are weighed.
	runBits = 11
	// shotsPerTask is enough to be worth a thread.
	shotsPerTask = 1 << 11
)

// Sample replaces draws of random bits with measurements of all the qubits, which
// it leaves in rising order.
//
// A draw picks a point along the basis states laid end to end in index order, so
// that, but for rounding, its result is the same however the state lies in memory:
// on every path and in either precision. One reading of the state sums it into
// bins by its higher qubits, and each draw then searches a bin.
func (v *Vector) Sample(draws []uint64) {
	v.Flush()
	if v.Err() != nil {
		return
	}
	sortUniform(draws)
	if v.listed() {
		pick := v.list.Picker()
		for i, draw := range draws {
			draws[i] = pick(random.Uniform(draw))
		}
		return
	}
	resident := v.resident()
	n := mask.Count(resident)
	// Both the bins and the searches within them cost a cache miss an entry.
	inner := mask.Fill(0, resident, max((n-bits.Len(uint(len(draws)))+1)/2, n-maxBinBits))
	s := sampler{Vector: v, inner: inner, outer: resident &^ inner, cursor: v.cursor(inner), ones: v.ones()}
	s.weigh()
	v.space.parallel((len(draws)+shotsPerTask-1)/shotsPerTask, func(_, task int) {
		s.draw(draws[task*shotsPerTask : min((task+1)*shotsPerTask, len(draws))])
	})
}

// sortUniform sorts evenly spread numbers in linear time: into about as many buckets
// as there are numbers, and then by insertion.
func sortUniform(numbers []uint64) {
	shift := 64 - bits.Len(uint(len(numbers)))
	starts := make([]int32, 1<<(64-shift)+1)
	for _, n := range numbers {
		starts[n>>shift+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for _, n := range slices.Clone(numbers) {
		numbers[starts[n>>shift]] = n
		starts[n>>shift]++
	}
	for i, n := range numbers {
		for ; i > 0 && numbers[i-1] > n; i-- {
			numbers[i] = numbers[i-1]
		}
		numbers[i] = n
	}
}

type sampler struct {
	*Vector
	// outer is the qubits that choose a bin, and inner those that vary within it.
	inner, outer, ones uint64
	cursor             cursor
	// starts is the weight before each bin, and then the total.
	starts []float64
	// A bin's first index in memory, and its basis state, by halves of its number.
	indices, states halves
}

// halves tabulates a function that is the union of its values at single bits.
type halves struct {
	low, high []uint64
	shift     int
}

func tabulate(values []uint64) halves {
	shift := len(values) / 2
	return halves{unions(values[:shift]), unions(values[shift:]), shift}
}

// unions returns the union of each subset of the values.
func unions(values []uint64) []uint64 {
	table := make([]uint64, 1, 1<<len(values))
	for _, value := range values {
		for _, union := range table {
			table = append(table, union|value)
		}
	}
	return table
}

func (h *halves) at(i int) uint64 { return h.low[i&(len(h.low)-1)] | h.high[i>>h.shift] }

// weigh fills in the tables.
func (s *sampler) weigh() {
	var indices, states []uint64
	var binOf [64]uint64 // for each bit in memory
	for qubit := range mask.Members(s.outer) {
		binOf[mask.Lowest(s.locate(1<<qubit))] = 1 << len(states)
		indices, states = append(indices, s.locate(1<<qubit)), append(states, 1<<qubit)
	}
	s.indices, s.states = tabulate(indices), tabulate(states)
	s.starts = make([]float64, 1<<len(states)+1)
	s.fillBins(s.starts[1:], &binOf)
	for i := 1; i < len(s.starts); i++ {
		s.starts[i] += s.starts[i-1]
	}
}

// fillBins gives each task the runs that share their bins, so that no bin depends
// on how tasks fall to threads.
func (s *sampler) fillBins(bins []float64, binOf *[64]uint64) {
	set, all, kept := s.space.set, mask.Below(s.layout.Bits), s.locate(s.outer)
	run := min(runBits, s.layout.Bits)
	binsOf := func(positions uint64) (values []uint64) {
		for position := range mask.Members(positions) {
			values = append(values, binOf[position])
		}
		return values
	}
	within := unions(binsOf(kept&mask.Below(run) | mask.Below(set.LaneBits)))
	across, summed := kept&^mask.Below(run), all&^kept&^mask.Below(run)
	firstBins := unions(binsOf(across))
	tasks := min(len(firstBins), 1<<(s.layout.Bits-s.space.chunkBits(s.layout.Bits)), 256)
	each := len(firstBins) / tasks
	s.space.parallel(tasks, func(_, task int) {
		scales := set.NewScales(run, kept)
		for group := task * each; group < (task+1)*each && !s.space.stopped(); group++ {
			start := mask.Deposit(uint64(group), across)
			for rest := range mask.Subsets(summed) {
				scales.Add(s.amplitudes(), start|rest)
			}
			scales.Empty(bins[firstBins[group]:], within)
		}
	})
}

// draw replaces rising draws with their basis states.
func (s *sampler) draw(draws []uint64) {
	last := len(s.starts) - 2
	total := s.starts[last+1]
	bin := sort.Search(last, func(i int) bool { return s.starts[i+1] > random.Uniform(draws[0])*total })
	for i, draw := range draws {
		target := random.Uniform(draw) * total
		for bin < last && s.starts[bin+1] <= target {
			bin++
		}
		draws[i] = s.ones | s.states.at(bin)
		if s.inner != 0 {
			draws[i] |= s.search(s.indices.at(bin), target-s.starts[bin])
		}
	}
}

// search returns the inner qubits of the state that lies so far into a bin. Should
// rounding carry that past the end, the last state with any weight takes it.
func (s *sampler) search(index uint64, target float64) uint64 {
	set, state := s.space.set, s.amplitudes()
	var found uint64
	for count := uint64(0); count < 1<<mask.Count(s.inner) && target >= 0; count++ {
		if weight := sparse.Weight(set.Get(state, index)); weight > 0 {
			found, target = count, target-weight
		}
		index = s.cursor.after(index, count)
	}
	return mask.Deposit(found, s.inner)
}
