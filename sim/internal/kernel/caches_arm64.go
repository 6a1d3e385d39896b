package kernel

import "math/bits"

// cachesFor chooses block sizes for a core that has so many bytes in the first and second
// levels of cache, or 0 if that is unknown. Arm cores differ fourfold in both. The rest of
// each cache is left for coefficients and for the next block.
func cachesFor(first, second int) Caches {
	const usualFirst, usualSecond = 64 << 10, 1 << 20
	log := func(bytes, least, most int) int { return min(max(bits.Len(uint(bytes))-1, least), most) }
	if first <= 0 || second <= 0 {
		first, second = usualFirst, usualSecond
	}
	return Caches{log(first*2/3, 14, 16), log(second/2, 18, 20)}
}
