package frames

// transpose transposes, for each w, the square of bits that word w of the planes makes up.
// It exchanges the off-diagonal quarters of ever smaller squares, two sizes in each pass.
func transpose(planes *[64]plane) {
	exchange(planes, 16, 0x00000000ffffffff, 0x0000ffff0000ffff)
	exchange(planes, 4, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f)
	exchange(planes, 1, 0x3333333333333333, 0x5555555555555555)
}

// exchange does the squares whose quarters have the sides 2·side and side. The masks have the
// columns of their low quarters.
func exchange(planes *[64]plane, side uint, outer, inner uint64) {
	near, far := side%64, 2*side%64
	for i := range uint(64) {
		if i&(3*side) != 0 {
			continue
		}
		p0, p1, p2, p3 := &planes[i], &planes[i+side], &planes[i+2*side], &planes[i+3*side]
		for w := range p0 {
			a, b, c, d := p0[w], p1[w], p2[w], p3[w]
			s, t := (a>>far^c)&outer, (b>>far^d)&outer
			a, b, c, d = a^s<<far, b^t<<far, c^s, d^t
			s, t = (a>>near^b)&inner, (c>>near^d)&inner
			p0[w], p1[w], p2[w], p3[w] = a^s<<near, b^s, c^t<<near, d^t
		}
	}
}

// toRows writes one word of each of the first shots' rows, and leaves the planes transposed.
func toRows(rows []uint64, planes *[64]plane, stride, shots int) {
	transpose(planes)
	for shot := range uint(shots) {
		rows[int(shot)*stride] = planes[shot%64][shot%blockShots/64]
	}
}

// fromRows undoes toRows for a whole block.
func fromRows(planes *[64]plane, rows []uint64, stride int) {
	for shot := range blockShots {
		planes[shot%64][shot/64] = rows[shot*stride]
	}
	transpose(planes)
}
