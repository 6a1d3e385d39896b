package vector

// Deposit spreads value's low bits over the set bits of mask.
func Deposit(value, mask uint64) (spread uint64) {
	for ; mask != 0 && value != 0; mask, value = mask&(mask-1), value>>1 {
		spread |= mask & -mask & -(value & 1)
	}
	return spread
}

// Extract packs the bits of value that mask selects. It undoes Deposit.
func Extract(value, mask uint64) (packed uint64) {
	for bit := uint64(1); value&mask != 0; mask, bit = mask&(mask-1), bit<<1 {
		if value&mask&-mask != 0 {
			packed |= bit
		}
	}
	return packed
}

// Random returns the nth output of the SplitMix64 generator with this seed.
func Random(seed, n uint64) uint64 {
	x := seed + (n+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uniform turns random bits into a number in [0, 1).
func Uniform(random uint64) float64 { return float64(int64(random>>11)) / (1 << 53) }
