package challenge

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/qlab/qlab/experiments"
)

// laterHours is when the faults appear that the factory did not see.
const laterHours = 0.01

// An Instance is a challenge as one seed draws it. Only its goal, its budget, the
// number of its qubits and its calibration may reach an agent.
type Instance struct {
	*Challenge
	// Start is the device and the calibration with which an attempt begins.
	Start experiments.Setup

	chosen    int
	diagnosis string
}

// Draw makes the instance of a seed. One seed gives unrelated devices in
// different challenges. Raw withholds the experiments' fits, and changes nothing else.
func (c *Challenge) Draw(seed uint64, raw bool) (*Instance, error) {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%s %d", c.ID, seed))))
	in := &Instance{Challenge: c, chosen: random.IntN(c.Qubits)}
	if len(c.Diagnoses) > 0 {
		in.diagnosis = c.Diagnoses[random.IntN(len(c.Diagnoses))]
	}
	scenario := &experiments.Scenario{Raw: raw, Deadline: c.StartHours + c.BudgetSeconds/3600}
	device := experiments.Device{Seed: random.Uint64(), Qubits: c.Qubits, Model: experiments.Realistic, Scenario: scenario}
	for _, f := range c.Faults {
		for _, qubit := range in.qubits(f.scope) {
			drawn := experiments.Fault{Qubit: qubit, Name: f.Name, Value: f.from(random)}
			if f.Later {
				drawn.From = laterHours
			}
			scenario.Faults = append(scenario.Faults, drawn)
		}
	}
	var err error
	in.Start, err = device.Setup(c.Calibrated)
	if err == nil {
		err = in.spoilCalibration(random)
	}
	in.Start.Device.Hours = c.StartHours
	return in, err
}

func (in *Instance) spoilCalibration(random *rand.Rand) error {
	design, err := in.Start.Device.Setup(false)
	if err != nil {
		return err
	}
	for _, values := range design.Calibration.Values {
		maps.DeleteFunc(values, func(quantity string, _ experiments.Value) bool { return !slices.Contains(in.Forget, quantity) })
	}
	stored := in.Start.Calibration.With(design.Calibration)
	truth := Truth(in.Start.Device)
	for _, m := range in.Mistakes {
		for _, qubit := range in.qubits(m.scope) {
			name, by := qubitName(qubit), m.from(random)
			if m.Times != "" {
				by *= truth[name][m.Times]
			}
			update, err := stored.ByHand(map[string]any{name + "." + m.Quantity: stored.Values[name][m.Quantity].Value + by}, 0)
			if err != nil {
				return err
			}
			stored = stored.With(update)
		}
	}
	in.Start.Calibration = stored
	return nil
}

// Truth gives a device's hidden values by qubit or pair.
func Truth(d experiments.Device) map[string]map[string]float64 {
	truth, pairs := d.Truth()
	maps.Copy(truth, pairs)
	return truth
}

func qubitName(index int) string { return "Q" + strconv.Itoa(index) }

// qubits lists those to which an entry applies in this instance.
func (in *Instance) qubits(s scope) (indexes []int) {
	if len(s.If) > 0 && !slices.Contains(s.If, in.diagnosis) {
		return nil
	}
	for i := range in.Qubits {
		if s.On == "" || s.On == "all" || s.On == "chosen" && i == in.chosen || s.On == qubitName(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (d draw) from(random *rand.Rand) float64 {
	if len(d.Value) == 0 {
		return 0
	}
	low, high := d.Value[0], d.Value[len(d.Value)-1]
	x := low + (high-low)*random.Float64()
	if d.EitherSign && random.IntN(2) == 0 {
		return -x
	}
	return x
}
