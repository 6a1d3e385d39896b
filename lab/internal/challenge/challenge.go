// Package challenge defines the scored calibration challenges: each is one file
// in challenges/, from which a seed draws an instance with a hidden truth.
package challenge

import (
	"bytes"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// A Challenge is one data file. docs/challenges.md describes its keys.
type Challenge struct {
	ID            string `toml:"-"`
	Title         string
	Goal          string
	Qubits        int
	BudgetSeconds float64 `toml:"budget_seconds"`
	// Calibrated starts from the factory's calibration, made at hour 0, except
	// for the quantities in Forget. Otherwise only design values are known.
	Calibrated bool
	Forget     []string
	StartHours float64 `toml:"start_hours"`
	// Diagnoses are those of which an instance draws one. If there are any, the goal asks for it.
	Diagnoses []string
	Faults    []fault     `toml:"fault"`
	Mistakes  []mistake   `toml:"mistake"`
	Criteria  []criterion `toml:"criterion"`
}

// A scope limits an entry to some qubits, and to some instances.
type scope struct {
	// On is "all" (the default), "chosen" for the qubit that the instance draws, or a qubit's name.
	On string
	// If lists the diagnoses for which the entry holds. None means all.
	If []string
}

// A draw is a number from a range, or a fixed one.
type draw struct {
	Value      []float64
	EitherSign bool `toml:"either_sign"`
}

// A fault changes the device.
type fault struct {
	scope
	draw
	Name string
	// Later makes it appear after the factory's calibration.
	Later bool
}

// A mistake is a wrong value in the starting calibration: the right one plus a
// draw, which is multiplied by the true value that Times names, if it names one.
type mistake struct {
	scope
	draw
	Quantity, Times string
}

// A criterion is one part of the score.
type criterion struct {
	scope
	Measure string
	Points  float64
	// The criterion is wholly met at Full and below, and not at all at Zero and above.
	Full, Zero float64
	// Relative divides a stored value's error by the truth.
	Relative bool
	// Worst judges by the worst qubit or pair, and not by the mean.
	Worst bool
}

//go:embed challenges/*.toml
var files embed.FS

// All lists the challenges by their IDs. The files are part of the build, and a
// test reads them, so a mistake in one panics.
var All = sync.OnceValue(func() (all []*Challenge) {
	entries, _ := files.ReadDir("challenges") // embedded
	for _, entry := range entries {
		text, _ := files.ReadFile(path.Join("challenges", entry.Name()))
		c, err := parse(strings.TrimSuffix(entry.Name(), ".toml"), text)
		if err != nil {
			panic(err)
		}
		all = append(all, c)
	}
	return all
})

// Find returns nil for an unknown ID.
func Find(id string) *Challenge {
	for _, c := range All() {
		if c.ID == id {
			return c
		}
	}
	return nil
}

func parse(id string, text []byte) (*Challenge, error) {
	c := &Challenge{ID: id}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if err != nil {
		return nil, fmt.Errorf("challenge %s: %w", id, err)
	}
	for _, name := range c.Diagnoses {
		if name != healthy && !slices.ContainsFunc(diagnoses, func(d diagnosis) bool { return d.name == name }) {
			return nil, fmt.Errorf("challenge %s: there is no diagnosis %q", id, name)
		}
	}
	c.Goal = strings.Join(strings.Fields(c.Goal), " ")
	if len(c.Diagnoses) > 0 {
		c.Goal += " " + howToDiagnose()
	}
	return c, nil
}
