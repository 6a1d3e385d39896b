package experiments

// A Parameter is one setting of an experiment.
type Parameter struct {
	Name string `json:"name"`
	// Type is int, float, str, bool, list or dict.
	Type string `json:"type"`
	// Default is nil where it comes from the calibration.
	Default any `json:"default"`
	// Range is the lowest and the highest value, or nil.
	Range       []float64 `json:"range" null:"true"`
	Required    bool      `json:"required"`
	Unit        string    `json:"unit"`
	Description string    `json:"description"`
}

// A Schema describes an experiment.
type Schema struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Parameters  []Parameter `json:"parameters"`
	Plot        Layout      `json:"-"`
}

// A Layout says how to draw an outcome's arrays. Its labels carry no units,
// because the arrays do.
type Layout struct {
	// Kind is "curve" (points with error bars and a fitted line), "clouds" (a
	// scatter of shots) or "map" (a heat map).
	Kind                   string
	XLabel, YLabel, ZLabel string
	Series                 []Series
}

// A Series names the arrays of one set of points. Errors and Fit have a value
// for each point, and are empty for clouds. A map has one series, whose Z,
// Errors and Fit have the shape [len(Y), len(X)].
type Series struct {
	Label       string
	X, Y, Z     string
	Errors, Fit string
	// Excluded, unless empty, names an array that is 1 at the points that were not fitted.
	Excluded string
}

func (s Schema) parameter(name string) (Parameter, bool) {
	for _, p := range s.Parameters {
		if p.Name == name {
			return p, true
		}
	}
	return Parameter{}, false
}

// number declares a real parameter.
func number(name string, value any, low, high float64, unit, description string) Parameter {
	return Parameter{Name: name, Type: "float", Default: value, Range: []float64{low, high}, Unit: unit, Description: description}
}

// count declares a whole parameter.
func count(name string, value, low, high int, description string) Parameter {
	return Parameter{Name: name, Type: "int", Default: value, Range: []float64{float64(low), float64(high)}, Description: description}
}

func points(value, low, high int) Parameter {
	return count("num_points", value, low, high, "Points in the sweep")
}

func averages(value, low, high int) Parameter {
	return count("num_averages", value, low, high, "Shots at each point")
}

// params are an experiment's settings after validation.
type params map[string]any

// number is zero for a setting that is absent, as some are for users' own data.
func (p params) number(name string) float64 {
	x, _ := asNumber(p[name])
	return x
}

func (p params) count(name string) int { return int(p.number(name)) }
