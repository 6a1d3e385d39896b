package experiments

import "strings"

// A unit is a multiple of its dimension's SI unit.
type unit struct {
	name, dimension string
	size            float64
}

const microseconds = "us"

var units = []unit{
	{"GHz", "frequency", 1e9}, {"MHz", "frequency", 1e6}, {"Hz", "frequency", 1}, {"kHz", "frequency", 1e3},
	{microseconds, "time", 1e-6}, {"ns", "time", 1e-9}, {"s", "time", 1}, {"ms", "time", 1e-3}, {"ps", "time", 1e-12},
	{"rad", "angle", 1}, {"deg", "angle", 0.017453292519943295},
}

// unitSpellings turns the ways that people write a unit into its name in lower
// case. The first two are a µ that went through the wrong encoding.
var unitSpellings = strings.NewReplacer(
	"âµ", "u", "\ufffd", "u", "µ", "u", "μ", "u", "micro", "u", "nano", "n", "milli", "m",
	"seconds", "s", "second", "s", "secs", "s", "sec", "s",
	"°", "deg", "degrees", "deg", "radians", "rad",
)

func findUnit(name string) (unit, bool) {
	name = unitSpellings.Replace(strings.ToLower(strings.TrimSpace(name)))
	for _, u := range units {
		if strings.ToLower(u.name) == name {
			return u, true
		}
	}
	return unit{}, false
}

// mistakenUnit finds another unit in which x would lie between low and high of
// the wanted one, and converts it.
func mistakenUnit(x, low, high float64, wanted string) (name string, meant float64, ok bool) {
	want, _ := findUnit(wanted)
	for _, u := range units {
		if meant := x * u.size / want.size; u.dimension == want.dimension && u.dimension != "angle" && low <= meant && meant <= high {
			return u.name, meant, true
		}
	}
	return "", 0, false
}
