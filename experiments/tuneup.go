package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxTries bounds the runs of one step, the first included.
const maxTries = 5

// A TuneUp calibrates qubits as an engineer would. It has only what an agent
// has: the calibration, the chip's design, and experiments to run.
type TuneUp struct {
	// Start is the calibration to improve, and Hours the device's clock.
	Start Calibration
	Hours float64
	// Qubits are tuned, and then the pairs among them. None means all.
	Qubits []string
	// Measure runs an experiment under a calibration. A bad fit is no error.
	Measure func(under Calibration, experiment string, params map[string]any) (Measurement, error)
	// Progress, unless nil, is called with the fraction that is done.
	Progress func(done float64)
}

// Targets lists the qubits and the pairs that Run will tune.
func (t TuneUp) Targets() ([]string, error) {
	chosen := map[string]bool{}
	for _, name := range t.Qubits {
		target, err := t.Start.Target(name)
		if err != nil {
			return nil, err
		}
		for qubit := range strings.SplitSeq(target, "-") {
			chosen[qubit] = true
		}
	}
	return slices.DeleteFunc(t.Start.Targets(), func(target string) bool {
		return len(chosen) > 0 && slices.ContainsFunc(strings.Split(target, "-"), func(qubit string) bool { return !chosen[qubit] })
	}), nil
}

// Run returns the update that its good fits make, and a reason for each target
// that it had to leave unfinished.
func (t TuneUp) Run() (update Calibration, failures map[string]string, err error) {
	targets, err := t.Targets()
	if err != nil {
		return update, nil, err
	}
	w := tuner{TuneUp: t, working: t.Start}
	rounds := []func(target string) (string, error){w.tune}
	if t.Start.isRealistic() {
		rounds = append(rounds, w.refresh)
	}
	failures = map[string]string{}
	for r, run := range rounds {
		for i, target := range targets {
			qubits := strings.Split(target, "-")
			switch {
			case failures[target] != "":
			case failures[qubits[0]] != "" || failures[qubits[len(qubits)-1]] != "":
				failures[target] = "one of its qubits could not be tuned"
			default:
				failures[target], err = run(target)
			}
			if err != nil {
				return update, nil, err
			}
			if t.Progress != nil {
				t.Progress(float64(r*len(targets)+i+1) / float64(len(rounds)*len(targets)))
			}
		}
	}
	maps.DeleteFunc(failures, func(_, failure string) bool { return failure == "" })
	return w.update, failures, nil
}

// A tuner is a tune-up under way. Its Hours advance with each run.
type tuner struct {
	TuneUp
	// working is what experiments run under, and update what has been measured.
	working, update Calibration
}

// tune runs a target's experiments. If they fail under its stored values, it
// starts once more from the design values.
func (w *tuner) tune(target string) (failure string, err error) {
	failure, err = w.runAll(target)
	if failure == "" || err != nil {
		return failure, err
	}
	design := designCalibration(maxQubits, w.Start.isRealistic()).Values[target]
	w.working = w.working.With(Calibration{map[string]map[string]Value{target: design}})
	return w.runAll(target)
}

// runAll runs every experiment, in the order of their needs, and then again those
// whose values a later one made stale.
func (w *tuner) runAll(target string) (failure string, err error) {
	failure, err = w.runPass(target, false)
	if failure != "" || err != nil {
		return failure, err
	}
	return w.runPass(target, true)
}

func (w *tuner) runPass(target string, onlyStale bool) (failure string, err error) {
	needed := func(quantity string) bool {
		s := slot{target, quantity}
		return w.working.has(s) && (!onlyStale || w.working.whyStale(s, w.Hours) != "")
	}
	searches := w.Start.isRealistic() && !onlyStale
	for _, e := range catalogue {
		switch {
		case !slices.ContainsFunc(e.calibrates, needed), searches && e == rabiOscillation:
		case searches && e == qubitSpectroscopy:
			failure, err = w.findQubit(target)
		default:
			failure, err = w.step(e, target)
		}
		if failure != "" || err != nil {
			break
		}
	}
	return failure, err
}

// A timedMeasurement also has the device's clock when it began.
type timedMeasurement struct {
	Measurement
	hours float64
}

func (w *tuner) measure(under Calibration, e *experiment, p params) (timedMeasurement, error) {
	m, err := w.Measure(under, e.name, p)
	timed := timedMeasurement{m, w.Hours}
	w.Hours += m.DeviceSeconds / 3600
	return timed, err
}

// step runs one experiment, following each bad fit's suggestion, and takes the
// first good fit.
func (w *tuner) step(e *experiment, target string) (failure string, err error) {
	qubit, _, _ := strings.Cut(target, "-")
	p := params{"qubit": qubit}
	maps.Copy(p, e.firstTry)
	if w.Start.isRealistic() {
		maps.Copy(p, fewerShots[e])
	}
	for try := 1; ; try++ {
		m, err := w.measure(w.working, e, p)
		if err != nil {
			return "", err
		}
		if m.Fit.Good() {
			return w.take(m), nil
		}
		p = m.Fit.SuggestedParams
		if len(p) == 0 || try == maxTries {
			return fmt.Sprintf("%s: %s", e.name, m.Fit.Reason), nil
		}
	}
}

func (w *tuner) take(m timedMeasurement) (failure string) {
	update, err := w.working.Measured(m.Measurement, m.hours)
	if err != nil {
		return fmt.Sprintf("%s: %v", m.Experiment, err)
	}
	w.working = w.working.With(update)
	for s, v := range update.all {
		w.update.put(s, v)
	}
	return ""
}
