package plot

import (
	"cmp"
	"math"
	"slices"
)

const (
	maxCellsAcross = 72
	heatLevels     = 64
)

// A grid tells a page's script what each cell of a heat map holds.
type grid struct {
	// XEdges are fractions and YEdges pixels, one more than there are cells.
	XEdges []float64 `json:"xEdges"`
	YEdges []float64 `json:"yEdges"`
	X      []string  `json:"x"`
	Y      []string  `json:"y"`
	// Z is a row for each Y, and Reading has "%" where a value goes.
	Z       []string `json:"z"`
	Reading string   `json:"reading"`
}

// A band is a column or a row of cells: the data's indexes that it averages.
type band struct {
	indexes           []int
	centre, low, high float64
}

// bands sorts an axis's values and merges neighbours until few enough are left.
func bands(values []float64) (out []band, whole span) {
	var order []int
	for i, v := range values {
		if drawable(v) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	for indexes := range slices.Chunk(order, max(1, (len(order)+maxCellsAcross-1)/maxCellsAcross)) {
		out = append(out, band{indexes: indexes, centre: (values[indexes[0]] + values[indexes[len(indexes)-1]]) / 2})
		whole.include(out[len(out)-1].centre)
	}
	whole = whole.padded(0.5 / float64(max(len(out)-1, 1)))
	for i := range out {
		out[i].low, out[i].high = whole.low, whole.high
		if i > 0 {
			out[i].low = (out[i-1].centre + out[i].centre) / 2
			out[i-1].high = out[i].low
		}
	}
	return out, whole
}

func (m *Map) mean(column, row band) float64 {
	sum, n := 0.0, 0.0
	for _, y := range row.indexes {
		for _, x := range column.indexes {
			if v := at(m.Z, y*len(m.X)+x); drawable(v) {
				sum, n = sum+v, n+1
			}
		}
	}
	return sum / n
}

func (s *scene) drawMap(p Panel) {
	columns, x := bands(p.Map.X)
	rows, y := bands(p.Map.Y)
	f := s.addFrame(x, y, p.Y, areaHeight*1.2)
	var z span
	z.include(p.Map.Z...)
	z = z.padded(0)
	g := newGrid(f, p, columns, rows)
	var levels [heatLevels][][]point
	for _, row := range rows {
		for _, column := range columns {
			v := p.Map.mean(column, row)
			if !drawable(v) {
				g.Z = append(g.Z, "none")
				continue
			}
			g.Z = append(g.Z, number(v, 4))
			level := int(math.Round(z.fraction(v) * (heatLevels - 1)))
			from, to := f.locate(column.low, row.low), f.locate(column.high, row.high)
			levels[level] = append(levels[level], box(from.x, from.y, to.x, to.y))
		}
	}
	for level, cells := range levels {
		s.draw(shape{paths: cells, ink: heatInk(float64(level) / (heatLevels - 1)), sharp: true})
	}
	s.hover.Grid = g
	s.legend = append(s.legend, colorKey(p.Map.Value.title(), number(z.low, 3), number(z.high, 3), heatInk))
	s.addXAxis(f, p.X)
}

func newGrid(f frame, p Panel, columns, rows []band) *grid {
	g := &grid{XEdges: []float64{0}, YEdges: []float64{f.bottom}, Reading: p.Map.Value.reading("%")}
	for _, column := range columns {
		g.XEdges = append(g.XEdges, round(f.x.fraction(column.high), 4))
		g.X = append(g.X, p.X.reading(number(column.centre, 6)))
	}
	for _, row := range rows {
		g.YEdges = append(g.YEdges, round(f.locate(0, row.high).y, 1))
		g.Y = append(g.Y, p.Y.reading(number(row.centre, 6)))
	}
	return g
}
