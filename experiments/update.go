package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Measurement is a finished experiment, as its record tells of it.
type Measurement struct {
	ID, Experiment, Target string
	Params                 map[string]any
	Results                map[string]Estimate
	Fit                    Verdict
	// DeviceSeconds is the time that it took on a realistic device.
	DeviceSeconds float64
	// ForInstrument stores results as they were measured. The simulated device
	// scales some to the length of its own gates.
	ForInstrument bool
}

// UsablePart returns the measurement with only its usable results, and the names
// of those that the calibration would otherwise have stored. ok is false if it
// would store none of the rest.
func (m Measurement) UsablePart() (usable Measurement, skipped []string, ok bool) {
	e, err := find(m.Experiment)
	if m.Fit.Good() || err != nil {
		return m, nil, m.Fit.Good()
	}
	usable, usable.Results = m, maps.Clone(m.Results)
	maps.DeleteFunc(usable.Results, func(_ string, result Estimate) bool { return !result.Usable })
	for _, name := range e.calibrates {
		result, measured := m.Results[name]
		ok = ok || result.Usable
		if measured && !result.Usable {
			skipped = append(skipped, name)
		}
	}
	return usable, skipped, ok
}

// Measured returns the update that a measurement makes. The receiver and hours
// are the calibration and the device's clock that it ran under.
func (c Calibration) Measured(m Measurement, hours float64) (update Calibration, err error) {
	e, err := find(m.Experiment)
	if err != nil {
		return update, err
	}
	target, err := c.Target(m.Target)
	if err != nil {
		return update, err
	}
	scale := 1.0
	if e.rescale != nil && !m.ForInstrument {
		scale = e.rescale(m.Params)
	}
	for _, name := range e.calibrates {
		result, ok := m.Results[name]
		if !ok {
			continue
		}
		s := slot{target, name}
		if findQuantity(name).realistic && !c.isRealistic() {
			return update, fmt.Errorf("this calibration has no %s: only that of a realistic device holds one", name)
		}
		v := Value{
			Value: round(scale*result.Value, 10), Stderr: round(scale*result.Stderr, 4),
			Source: fromFit, ExperimentID: m.ID, Hours: hours, Basis: c.basis(s),
		}
		if c.admit(s, v.Value) != nil {
			return update, fmt.Errorf("the fit puts %s of %s at %s, which no calibration can hold; measure again", name, target, plain(v.Value))
		}
		update.put(s, v)
	}
	if len(update.Values) == 0 {
		return update, fmt.Errorf("the fit did not determine %s", strings.Join(e.calibrates, " or "))
	}
	c.addPiHalfRatio(&update, target, m)
	return update, nil
}

// addPiHalfRatio stores a measurement's pi_half_amplitude with its pi_amplitude.
// Compression depends on the amplitude, so only a pulse as long as a gate's tells of it.
func (c Calibration) addPiHalfRatio(update *Calibration, target string, m Measurement) {
	s, half, whole := slot{target, piHalfRatio}, m.Results[piHalfAmplitude], m.Results[piAmplitude]
	v := update.at(slot{target, piAmplitude})
	if v.Value == 0 || v.Value != whole.Value || half.Usable != whole.Usable {
		return
	}
	v.Value, v.Stderr, v.Basis = round(half.Value/whole.Value, 10), round(half.Stderr/whole.Value, 4), nil
	if c.admit(s, v.Value) == nil {
		update.put(s, v)
	}
}

// admit checks that a number may stand in a slot.
func (c Calibration) admit(s slot, x float64) error {
	if _, ok := c.Values[s.target][s.quantity]; !ok {
		return fmt.Errorf("%s has no value %s; %s", s.target, quote(s.quantity),
			choices(s.quantity, slices.Sorted(maps.Keys(c.Values[s.target]))))
	}
	q := findQuantity(s.quantity)
	if err := checkRange(x, q.low, q.high, q.Unit); err != nil {
		return fmt.Errorf("%s of %s: %w", s.quantity, s.target, err)
	}
	return nil
}

const valuesExample = `{"Q0": {"qubit_freq": 4.9}}`

// ByHand returns the update that sets values such as {"Q0": {"qubit_freq": 4.9}}
// or {"Q0.qubit_freq": 4.9}, when the device's clock reads hours.
func (c Calibration) ByHand(values map[string]any, hours float64) (update Calibration, err error) {
	if err := c.collect(&update, "", values); err != nil {
		return Calibration{}, err
	}
	if len(update.Values) == 0 {
		return update, fmt.Errorf("values is empty; give something like %s", valuesExample)
	}
	after := c.With(update)
	for s, v := range update.all {
		v.Source, v.Hours, v.Basis = fromHand, hours, after.basis(s)
		update.put(s, v)
	}
	return update, nil
}

// collect reads the values of a target, or at the top level if target is empty.
func (c Calibration) collect(update *Calibration, target string, values map[string]any) (err error) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, nested := values[key].(map[string]any)
		name, quantity, dotted := strings.Cut(key, ".")
		switch {
		case target != "":
			err = c.collectOne(update, slot{target, key}, values[key])
		case nested && (key == "qubits" || key == "pairs"): // as get_calibration groups them
			err = c.collect(update, "", inner)
		case dotted || nested:
			if dotted {
				inner = map[string]any{quantity: values[key]}
			}
			if name, err = c.Target(name); err == nil {
				err = c.collect(update, name, inner)
			}
		default:
			err = fmt.Errorf("%s must be a qubit or a pair that holds an object, as in %s", quote(key), valuesExample)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// collectOne reads a number, or an object with a value as get_calibration gives.
func (c Calibration) collectOne(update *Calibration, s slot, given any) error {
	fields, isObject := given.(map[string]any)
	if isObject {
		given = fields["value"]
	}
	x, ok := asNumber(given)
	if !ok {
		return fmt.Errorf("%s of %s must be a plain number, not %s", quote(s.quantity), s.target, quote(given))
	}
	q := findQuantity(s.quantity)
	if stated, _ := fields["unit"].(string); stated != "" && q.Name != "" && stated != q.Unit {
		return fmt.Errorf("%s of %s is kept%s, not in %s", s.quantity, s.target, cmp.Or(inUnit(q.Unit), " without a unit"), quote(stated))
	}
	if err := c.admit(s, x); err != nil {
		return err
	}
	v := Value{Value: x}
	if stderr, ok := asNumber(fields["stderr"]); ok && stderr > 0 {
		v.Stderr = stderr
	}
	update.put(s, v)
	return nil
}

// With returns the calibration after an update. It leaves out the update's
// qubits and pairs that this one lacks.
func (c Calibration) With(update Calibration) Calibration {
	var after Calibration
	for s, v := range c.all {
		if updated, ok := update.Values[s.target][s.quantity]; ok {
			v = updated
		}
		after.put(s, v)
	}
	return after
}

// Doubted returns the same values, each stale for that reason.
func (c Calibration) Doubted(reason string) Calibration {
	var doubted Calibration
	for s, v := range c.all {
		v.Doubt = reason
		doubted.put(s, v)
	}
	return doubted
}

// A Change is a value that differs between two calibrations, if only in where
// it came from.
type Change struct {
	Target string  `json:"target"`
	Name   string  `json:"name"`
	Old    float64 `json:"old"`
	New    float64 `json:"new"`
	Unit   string  `json:"unit"`
}

// Since lists what has changed from an earlier calibration.
func (c Calibration) Since(before Calibration) []Change {
	var changes []Change
	for s, v := range c.all {
		if old := before.at(s); !reflect.DeepEqual(old, v) {
			q := findQuantity(s.quantity)
			changes = append(changes, Change{s.target, s.quantity, old.Value, v.Value, q.Unit})
		}
	}
	return changes
}
