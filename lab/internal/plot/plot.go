// Package plot is the one plotting path: a plain description of a figure is
// laid out once, as a scene, and then written as a PNG, as an SVG file or as a
// piece of a page.
//
// Any numbers may be given. A value that is NaN, infinite or missing leaves a
// gap, and data too dense to see is thinned, so a figure's size is bounded.
package plot

// A Figure is a stack of panels under one heading.
type Figure struct {
	Title string
	// Notes are lines under the title, such as fitted values and a verdict.
	Notes  []string
	Panels []Panel
}

// A Panel is one pair of axes. It shows Bars or a Map if it has one, and its
// Series otherwise.
type Panel struct {
	Title string
	// Caption says what was left out, or how to read the panel.
	Caption string
	X, Y    Axis
	Series  []Series
	// Reach lists values that the Series' Y axis must include, whatever the data.
	Reach []float64
	// Residuals, in standard errors, are drawn in a strip under the Series.
	Residuals *Series
	Bars      *Bars
	Map       *Map
}

// An Axis names a quantity.
type Axis struct {
	Label, Unit string
	// Whole keeps the ticks on whole numbers.
	Whole bool
}

// A Style is how a Series is drawn.
type Style int

// The styles of a Series.
const (
	Points Style = iota // dots, with error bars if there are any
	Line                // a smooth curve, such as a fit, drawn under the rest
	Joined              // Points with a Line through them
	Cloud               // many faint dots
)

// A Series is one set of points.
type Series struct {
	// Name is its entry in the legend, if not empty.
	Name  string
	Style Style
	// Color is an index into the palette. Series that belong together share one.
	Color int
	X, Y  []float64
	// Err is each Y's standard error, or nil.
	Err []float64
}

// Bars is a bar chart: for each label, one bar from each group.
type Bars struct {
	Labels []string
	Groups []BarGroup
	// Reach is a value that the axis must include, so that two charts can share a scale.
	Reach float64
}

// A BarGroup has one value for each label.
type BarGroup struct {
	Name   string
	Values []float64
	// Phases, in radians, colour the bars and add a dial to each. May be nil.
	Phases []float64
}

// MaxBars is how many labels a bar chart shows. The caller chooses which.
const MaxBars = 64

// A Map is a heat map.
type Map struct {
	X, Y []float64
	// Z holds a row of len(X) values for each Y.
	Z     []float64
	Value Axis
}

// symbol is the unit as it is printed: records spell theirs in ASCII.
func (a Axis) symbol() string {
	if a.Unit == "us" {
		return "µs"
	}
	return a.Unit
}

// title is the axis as a label shows it: "Delay (µs)".
func (a Axis) title() string {
	if a.Unit == "" {
		return a.Label
	}
	return a.Label + " (" + a.symbol() + ")"
}

// reading is a value as a tooltip shows it: "Delay: 12.5 µs".
func (a Axis) reading(value string) string {
	if a.Unit != "" {
		value += " " + a.symbol()
	}
	return a.Label + ": " + value
}
