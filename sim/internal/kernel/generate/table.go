package main

import "fmt"

const (
	sweepParameters   = "base, spare unsafe.Pointer, s *sweep"
	moveParameters    = "block, state unsafe.Pointer, free uintptr, places *uint32"
	bracketParameters = "bra, ket unsafe.Pointer, free, flip, signs uintptr, partners, sums unsafe.Pointer"
	weighParameters   = "sums, state unsafe.Pointer, count int, places *uint32"
	rowParameters     = "x, y *complex128, n int"
)

// An emitter writes each routine for one architecture, and returns its name. The
// kernel package's portable routines say what they do.
type emitter interface {
	sweep(name string, p pattern, perLane bool) string
	wide(name string, perLane bool) string
	pauli(r rotation) string
	exchange() string
	swap() string
	gather() string
	scatter() string
	bracket() string
	weigh() string
	peak() string

	tile(rows, columns int) string
	dot() string
	addScaled() string
	rotate() string
}

// emitAll emits every routine into s, and declares the tables that hold them.
func emitAll(e emitter, s *source) {
	shared := fmt.Sprintf("swap: %s,\ngather: %s,\nscatter: %s,\n", e.swap(), e.gather(), e.scatter())
	table := algebra(e, s.tileRows, s.tileColumns)
	fmt.Fprintf(s.declarations, "\nvar %sAlgebra = Algebra{\n%s}\n", s.name, table)
	for _, s.size = range []int{8, 4} {
		table := fmt.Sprintf("sweeps: [shape.Kinds][2]sweepFunc{\n%s},\nbracket: %s,\nweigh: %s,\npeak: %s,\n",
			sweeps(e), e.bracket(), e.weigh(), e.peak())
		table += fmt.Sprintf("gauss: [shape.Kinds][2]sweepFunc{\n%s},\nrotations: [2][2]sweepFunc{\n%s},\n", gaussSweeps(e), rotations(e))
		fmt.Fprintf(s.declarations, "\nvar %sF%d = routines{\n%s%s}\n", s.name, 8*s.size, table, shared)
	}
}

// sweeps emits a routine for each kind of matrix, once with coefficients that
// all lanes share and once with each lane's own, and returns their table.
func sweeps(e emitter) (table string) {
	for _, p := range patterns {
		table += fmt.Sprintf("shape.%s: {%s, %s},\n", p.kind, e.sweep(p.kind, p, false), e.sweep(p.kind+"Lanes", p, true))
	}
	table += fmt.Sprintf("shape.Wide: {%s, %s},\n", e.wide("Wide", false), e.wide("WideLanes", true))
	return table + fmt.Sprintf("shape.Exchange: {%s, %[1]s},\n", e.exchange())
}

// algebra emits the routines of a kernel.Algebra, and returns its fields.
func algebra(e emitter, rows, columns int) string {
	var tiles string
	for _, height := range []int{1, rows} {
		narrow := e.tile(height, group)
		wide := narrow
		if columns > group {
			wide = e.tile(height, columns)
		}
		tiles += fmt.Sprintf("{%s, %s},\n", narrow, wide)
	}
	return fmt.Sprintf("Tiles: [2][2]func(*Product){\n%s},\nTileRows: %d,\nTileColumns: %d,\nDot: %s,\nAddScaled: %s,\nRotate: %s,\n",
		tiles, rows, columns, e.dot(), e.addScaled(), e.rotate())
}
