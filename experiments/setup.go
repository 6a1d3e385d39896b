package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Setup is a device and what the lab believes about it: all that a run
// depends on besides its parameters and its seed.
type Setup struct {
	Device      Device      `json:"device"`
	Calibration Calibration `json:"calibration"`
}

// NewSetup draws a device of the default model from a seed. It comes either
// calibrated at the factory, or with nothing known but its design values.
func NewSetup(seed uint64, qubits int, calibrated bool) (Setup, error) {
	return Device{Seed: seed, Qubits: qubits}.Setup(calibrated)
}

// QubitNames lists the qubits along the line.
func (s Setup) QubitNames() []string {
	names := make([]string, s.Device.Qubits)
	for i := range names {
		names[i] = qubitName(i)
	}
	return names
}

// PairNames lists the pairs of neighbours along the line.
func (s Setup) PairNames() []string {
	names := []string{}
	for i := range s.Device.Qubits - 1 {
		names = append(names, pairName(i))
	}
	return names
}

// pairName names the pair of a qubit and the next.
func pairName(first int) string { return qubitName(first) + "-" + qubitName(first+1) }

// qubit finds a qubit of this device by any of its spellings.
func (s Setup) qubit(name any) (int, error) {
	index, ok := qubitIndex(name)
	if !ok || index >= s.Device.Qubits {
		return 0, fmt.Errorf("unknown qubit %s; the device has %s", quote(name), strings.Join(s.QubitNames(), ", "))
	}
	return index, nil
}

// Validate is [Schema.Validate] on this device: it also refuses unknown qubits,
// takes defaults from the calibration, and warns of settings that physics says
// will not work.
func (s Setup) Validate(name string, given map[string]any) Validation {
	e, err := find(name)
	if err != nil {
		return Validation{Params: map[string]any{}, Errors: []Problem{{"experiment_name", err.Error()}}, Warnings: []Problem{}}
	}
	v, _ := s.validate(e, given)
	return v
}

func (s Setup) validate(e *experiment, given map[string]any) (Validation, known) {
	schema := e.schema()
	v := schema.Validate(given)
	k, ok := s.locate(e, &v)
	if !ok {
		return v, k
	}
	if e.defaults != nil {
		for name, value := range schema.clamp(e.defaults(k)) {
			if given[name] == nil {
				v.Params[name] = value
			}
		}
	}
	if len(v.Errors) > 0 {
		return v, k
	}
	if e.warn != nil {
		v.Warnings = append(v.Warnings, e.warn(v.Params, k)...)
	}
	v.DeviceSeconds = s.Device.seconds(e.workload(v.Params, k))
	return v, k
}

// locate finds the qubit or the pair that the parameters name.
func (s Setup) locate(e *experiment, v *Validation) (known, bool) {
	if v.Params["qubit"] == nil {
		return known{}, false
	}
	index, err := s.qubit(v.Params["qubit"])
	if err != nil {
		v.Target = ""
		v.refuse("qubit", "%v", err)
		return known{}, false
	}
	if !e.onPair {
		return known{s.Calibration, index}, true
	}
	partner := index + 1
	if v.Params["partner"] != nil {
		partner, err = s.qubit(v.Params["partner"])
	} else if partner == s.Device.Qubits {
		partner = index - 1
	}
	switch {
	case err != nil:
		v.refuse("partner", "%v", err)
	case partner < 0:
		v.refuse("partner", "%s needs two qubits, and the device has one", e.name)
	case partner != index+1 && partner != index-1:
		v.refuse("partner", "%s is not a neighbour of %s; the pairs are %s", qubitName(partner), qubitName(index),
			strings.Join(s.PairNames(), ", "))
	default:
		first := min(index, partner)
		v.Params["partner"], v.Target = qubitName(partner), pairName(first)
		return known{s.Calibration, first}, true
	}
	return known{}, false
}

// Run measures the device and fits the data. The same setup, parameters and
// seed always give the same outcome. A bad fit is an outcome, not an error.
func (s Setup) Run(ctx context.Context, name string, given map[string]any, seed uint64) (*Outcome, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	if err := s.Device.check(); err != nil {
		return nil, err
	}
	v, k := s.validate(e, given)
	if err := v.err(); err != nil {
		return nil, err
	}
	t, err := e.measure(newBench(ctx, s, e, v, k, seed), v.Params)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	outcome := e.outcome(t, v.Params, k)
	if s.Device.Scenario != nil && s.Device.Scenario.Raw {
		return e.withoutFit(outcome), nil
	}
	return outcome, nil
}

// withoutFit keeps only what was measured. Even the error bars come from the fitted curve.
func (e *experiment) withoutFit(o *Outcome) *Outcome {
	raw := &Outcome{Results: map[string]Estimate{}}
	for _, a := range o.Arrays {
		if slices.ContainsFunc(e.columns, func(c column) bool { return c.name == a.Name }) {
			raw.Arrays = append(raw.Arrays, a)
		}
	}
	return raw
}
