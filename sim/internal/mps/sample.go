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
		linalg.Share(len(samplers), (len(keys)+chunkShots-1)/chunkShots, func(thread, chunk int) {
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
	// vectors has each group's, normalised, in one workspace. The next are made in the other.
	vectors    linalg.Matrix
	this, next *linalg.Workspace
	groupOf    []int32
	// A branch is 2·group+result. It has a weight, and the next group if any shot took it.
	weights   []float64
	following []int32
	// thresholds has each group's chance of 0, in units of 2^-53.
	thresholds []int64
}

func newSampler(s *setup, table *shots.Table) *sampler {
	return &sampler{table: table, this: linalg.NewWorkspace(s.algebra, 1), next: linalg.NewWorkspace(s.algebra, 1)}
}

func (s *sampler) begin(firstRow int, keys []uint64) {
	s.firstRow, s.keys, s.groupOf = firstRow, keys, slices.Grow(s.groupOf[:0], len(keys))[:len(keys)]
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
	s.weights, s.thresholds, s.following = s.weights[:0], s.thresholds[:0], s.following[:0]
	for group := range s.vectors.Rows {
		zero, one := s.this.Weight(branches.Row(2*group)), s.this.Weight(branches.Row(2*group+1))
		s.weights, s.following = append(s.weights, zero, one), append(s.following, none, none)
		s.thresholds = append(s.thresholds, int64(math.Round(zero/(zero+one)*(1<<53))))
	}
	groups := s.draw(site, column)
	if tensor.Cols == 1 {
		s.join()
		return
	}
	s.this, s.next = s.next, s.this
	s.this.Reset()
	s.vectors = s.this.Temp(groups, tensor.Cols)
	for branch, group := range s.following {
		if group != none {
			s.this.AddScaled(s.vectors.Row(int(group)), complex(1/math.Sqrt(s.weights[branch]), 0), branches.Row(branch))
		}
	}
}

// draw moves each shot to the group of its result, and returns the number of groups.
func (s *sampler) draw(site, column int) int {
	stride, word, bit := s.table.Stride(), max(column, 0)/64, uint64(0)
	if column != none {
		bit = 1 << (column % 64)
	}
	words, groupOf, thresholds, following := s.table.Words[s.firstRow*stride+word:], s.groupOf, s.thresholds, s.following
	var groups int32
	for shot, key := range s.keys {
		group := groupOf[shot]
		// All ones if the result is 1. A branch here would be mispredicted half of the time.
		isOne := (thresholds[group] - 1 - int64(random.At(key, uint64(site))>>11)) >> 63
		words[shot*stride] |= bit & uint64(isOne)
		branch := 2*group - int32(isOne)
		if following[branch] == none {
			following[branch] = groups
			groups++
		}
		groupOf[shot] = following[branch]
	}
	return int(groups)
}
