// Package random makes every draw a function of a key and a counter, so that
// results depend on neither the order of the work nor the thread count.
package random

// At returns the nth output of the SplitMix64 generator with this seed.
func At(seed, n uint64) uint64 {
	x := seed + (n+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uniform turns random bits into a number in [0, 1).
func Uniform(random uint64) float64 { return float64(int64(random>>11)) / (1 << 53) }
