package mps

import (
	"math"
	"slices"

	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/shots"
)

// chunkShots is the number of shots that go along the chain together.
const chunkShots = 512

// shotWork is the least work of one shot at one site.
const shotWork = 4 * workPerUnit

// minWeight is where a vector is normalised again, long before it could underflow.
const minWeight = 1e-100

func (s *state) Sample(qubits []int, keys []uint64) *shots.Table {
	table := shots.NewTable(len(keys), len(qubits))
	if len(qubits) == 0 {
		return table
	}
	s.do(func() error {
		wires := s.queue.wires(qubits)
		first, last := s.span(wires)
		// What lies before a bond of dimension 1 has no effect.
		for s.sites[first].Rows > 2 {
			first--
		}
		if err := s.moveCentre(0, first); err != nil {
			return err
		}
		columns := slices.Repeat([]int{none}, len(s.sites))
		for column, wire := range wires {
			columns[s.siteOf[wire]] = column
		}
		samplers := make([]*sampler, s.space.job.Threads)
		s.space.Share(int64(len(keys))*int64(last-first+1)*shotWork, (len(keys)+chunkShots-1)/chunkShots, func(thread, chunk int) {
			if samplers[thread] == nil {
				samplers[thread] = newSampler(s.space.setup, table)
			}
			row := chunk * chunkShots
			samplers[thread].begin(row, keys[row:min(row+chunkShots, len(keys))])
			for site := first; site <= last && s.space.ctx.Err() == nil; site++ {
				samplers[thread].measure(s.sites[site], site, columns[site])
			}
		})
		return s.space.ctx.Err()
	})
	return table
}

// A sampler measures one site after another for a chunk of shots. Those that have had the
// same results form a group, which has one vector on the next bond, so each site costs one
// matrix product with a row for each group. A bond of dimension 1 joins all the groups.
type sampler struct {
	table    *shots.Table
	firstRow int
	keys     []uint64
	// vectors has each group's, in one workspace. The next are made in the other.
	vectors    linalg.Matrix
	this, next *linalg.Workspace
	groupOf    []int32
	// A branch is 2·group+result. It has a weight, and the next group if any shot took it.
	weights   []float64
	following []int32
	// sources has the branch that each next group comes from.
	sources []int32
	// thresholds has each group's chance of 0, in units of 2^-53.
	thresholds []int64
}

func newSampler(s *setup, table *shots.Table) *sampler {
	rows := min(table.Rows, chunkShots)
	return &sampler{
		table: table, this: linalg.NewWorkspace(s.algebra, 1), next: linalg.NewWorkspace(s.algebra, 1),
		groupOf: make([]int32, rows), thresholds: make([]int64, rows), sources: make([]int32, rows),
		weights: make([]float64, 2*rows), following: make([]int32, 2*rows),
	}
}

func (s *sampler) begin(firstRow int, keys []uint64) {
	s.firstRow, s.keys = firstRow, keys
	s.join()
}

func (s *sampler) join() {
	clear(s.groupOf)
	s.this.Reset()
	s.vectors = s.this.Temp(1, 1)
	s.vectors.Row(0)[0] = 1
}

// measure draws a site's result for each shot, into a column of the table or none.
func (s *sampler) measure(tensor linalg.Matrix, site, column int) {
	if column == none && tensor.Cols == 1 {
		s.join()
		return
	}
	branches := s.this.Product(s.vectors, tensor.Joined(), linalg.Plain).Halved(tensor.Cols)
	s.weights, s.thresholds, s.following = s.weights[:branches.Rows], s.thresholds[:s.vectors.Rows], s.following[:branches.Rows]
	s.this.RowWeights(s.weights, branches)
	for group := range s.thresholds {
		zero, one := s.weights[2*group], s.weights[2*group+1]
		s.thresholds[group] = int64(zero / (zero + one) * (1 << 53))
		s.following[2*group], s.following[2*group+1] = none, none
	}
	groups := s.draw(site, column)
	if tensor.Cols == 1 {
		s.join()
		return
	}
	s.this, s.next = s.next, s.this
	s.this.Reset()
	s.vectors = s.this.Temp(groups, tensor.Cols)
	for group, branch := range s.sources[:groups] {
		copy(s.vectors.Row(group), branches.Row(int(branch)))
		if weight := s.weights[branch]; weight < minWeight {
			s.vectors.Slice(group, group+1).Scale(1 / math.Sqrt(weight))
		}
	}
}

// draw moves each shot to the group of its result, and returns the number of groups.
func (s *sampler) draw(site, column int) int {
	stride, word, bit := s.table.Stride(), max(column, 0)/64, uint64(0)
	if column != none {
		bit = 1 << (column % 64)
	}
	words, groupOf, thresholds := s.table.Words[s.firstRow*stride+word:], s.groupOf, s.thresholds
	following, sources := s.following, s.sources
	var groups int32
	for shot, key := range s.keys {
		group := groupOf[shot]
		// isOne and isNew are all ones or 0, since a jump would be mispredicted half of the time.
		isOne := (thresholds[group] - 1 - int64(random.At(key, uint64(site))>>11)) >> 63
		words[shot*stride] |= bit & uint64(isOne)
		branch := 2*group - int32(isOne)
		isNew := following[branch] >> 31
		group = following[branch]&^isNew | groups&isNew
		groupOf[shot], following[branch], sources[groups] = group, group, branch
		groups -= isNew
	}
	return int(groups)
}
