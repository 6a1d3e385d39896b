package kernel

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shape"
)

func benchEachSet(b *testing.B, bench func(*testing.B, *Set)) {
	for _, path := range Paths() {
		for _, set := range []*Set{path.F64, path.F32} {
			b.Run(fmt.Sprintf("%s/f%d", set.Name, 4<<set.SizeBits), func(b *testing.B) { bench(b, set) })
		}
	}
}

// BenchmarkPeak measures the multiply-add rate of all cores together.
func BenchmarkPeak(b *testing.B) {
	const rounds, flopsPerLane = 1 << 22, 12 * 2
	benchEachSet(b, func(b *testing.B, set *Set) {
		if set.peak == nil {
			b.Skip("plain Go cannot be made to reach the peak")
		}
		threads := runtime.GOMAXPROCS(0)
		for b.Loop() {
			var all sync.WaitGroup
			for range threads {
				all.Go(func() { set.peak(rounds) })
			}
			all.Wait()
		}
		b.ReportMetric(float64(b.N*threads*set.lanes())*rounds*flopsPerLane/b.Elapsed().Seconds()/1e9, "GFLOP/s")
	})
}

// BenchmarkKinds times each kind on a tile and on a block. The planner's cost
// model is in proportion to the first.
func BenchmarkKinds(b *testing.B) {
	benchEachSet(b, func(b *testing.B, set *Set) {
		for _, size := range []int{set.First, set.Second} {
			for kind, width := range widths {
				b.Run(fmt.Sprintf("%dKiB/kind%d", 1<<size>>10, kind), func(b *testing.B) {
					bits, random := size-set.SizeBits, trial{Random: reference.Seeded(1)}
					g := Gate{Targets: []int{bits - 1, bits - 4, bits - 2}[:width[0]], Matrices: random.matrix(shape.Kind(kind), width[0])}
					var p Program
					p.Reset(set)
					p.Add(g, mask.Below(bits))
					memory, spare := Aligned(1<<size), Aligned(p.Seal())
					for b.Loop() {
						p.Run(0, 1, memory, spare, 0)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N<<(bits-set.LaneBits)), "ns/vector")
				})
			}
		}
	})
}
