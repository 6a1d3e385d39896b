package kernel

import "unsafe"

// Group is the number of complex numbers that the algebra routines take at a time.
// Every length given to them is a positive multiple of it.
const Group = 4

// Algebra is the inner loops of dense linear algebra. Unlike amplitudes, its numbers
// are plain complex128.
type Algebra struct {
	// Tiles multiplies matrices. The first index chooses tiles of one row or of
	// TileRows rows, and the second of Group columns or of TileColumns.
	Tiles                 [2][2]func(*Product)
	TileRows, TileColumns int
	// Dot returns the sum of conj(x)·y.
	Dot func(x, y *complex128, n int) (re, im float64)
	// AddScaled adds (re+i·im)·x to y.
	AddScaled func(x, y *complex128, n int, re, im float64)
	// Rotate replaces x and y with c·x+s·y and c·y-conj(s)·x, where s is re+i·im.
	Rotate func(x, y *complex128, n int, re, im, c float64)
}

// A Product describes Count tiles of C = A·B, one below the other. Strides are in
// bytes. An entry of C has the same value whatever the size of its tile.
type Product struct {
	A, B, C                 unsafe.Pointer
	ARow, AStep, BRow, CRow uintptr
	// Depth is the number of terms in each sum.
	Depth, Count int
	// Signs are the factors of ar·br, ar·bi, ai·bi and ai·br, which can conjugate A
	// and negate the product.
	Signs [4]float64
	// Add keeps what C held.
	Add bool
}

var portableAlgebra = Algebra{
	Tiles:    [2][2]func(*Product){{tile, tile}, {tile, tile}},
	TileRows: 1, TileColumns: Group,
	Dot: innerProduct, AddScaled: addScaled, Rotate: rotate,
}

func tile(p *Product) {
	byReal, byImag := p.Signs[0], p.Signs[3]
	for row := range uintptr(p.Count) {
		var c0, c1, c2, c3 complex128
		for k := range uintptr(p.Depth) {
			a, b := *(*complex128)(unsafe.Add(p.A, row*p.ARow+k*p.AStep)), (*[Group]complex128)(unsafe.Add(p.B, k*p.BRow))
			a = complex(byReal*real(a), byImag*imag(a))
			c0, c1, c2, c3 = c0+a*b[0], c1+a*b[1], c2+a*b[2], c3+a*b[3]
		}
		c := (*[Group]complex128)(unsafe.Add(p.C, row*p.CRow))
		if p.Add {
			c0, c1, c2, c3 = c0+c[0], c1+c[1], c2+c[2], c3+c[3]
		}
		*c = [Group]complex128{c0, c1, c2, c3}
	}
}

func innerProduct(x, y *complex128, n int) (re, im float64) {
	ys := unsafe.Slice(y, n)
	for i, a := range unsafe.Slice(x, n) {
		b := ys[i]
		re += real(a)*real(b) + imag(a)*imag(b)
		im += real(a)*imag(b) - imag(a)*real(b)
	}
	return re, im
}

func addScaled(x, y *complex128, n int, re, im float64) {
	ys := unsafe.Slice(y, n)
	for i, a := range unsafe.Slice(x, n) {
		ys[i] += complex(re, im) * a
	}
}

func rotate(x, y *complex128, n int, re, im, c float64) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i, a := range xs {
		b := ys[i]
		xs[i] = complex(c*real(a), c*imag(a)) + complex(re, im)*b
		ys[i] = complex(c*real(b), c*imag(b)) - complex(re, -im)*a
	}
}
