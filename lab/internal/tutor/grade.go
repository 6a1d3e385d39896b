package tutor

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	// maxOperations bounds an answer, which is run once for each trial.
	maxOperations = 5000
	// maxCheckTime stops an answer with too many loops or measurements.
	// Real answers take a thousandth of it.
	maxCheckTime = 10 * time.Second
	// maxAnswerQubits is high, so that a wide answer is told its width and the right one.
	maxAnswerQubits = 63
	// Counts illustrate an answer and never grade it.
	countShots = 1024
	// maxOutcomeBits keeps counts small whatever registers an answer declares.
	maxOutcomeBits = 32

	tooManyOperations = "TOO_MANY_OPERATIONS"
)

// A Verdict is the result of checking one answer.
type Verdict struct {
	Passed   bool   `json:"passed"`
	Feedback string `json:"feedback"`
	// Slips names what went wrong, for programs; Feedback says it in words.
	Slips    []string  `json:"slips,omitempty"`
	Mismatch *Mismatch `json:"mismatch,omitempty"`
	// Counts samples the answer as written. It is empty if that was not run.
	Counts          map[string]int    `json:"counts"`
	ValidationError string            `json:"validation_error,omitempty"`
	Diagnostics     []qasm.Diagnostic `json:"diagnostics,omitempty"`
}

// Check grades an answer. Whatever is wrong with the answer is in the verdict:
// an error means that ctx ended or that the exercise is at fault. The seed
// decides the counts and nothing else.
func (e *Exercise) Check(ctx context.Context, source string, seed uint64) (*Verdict, error) {
	k, err := e.check()
	if err != nil {
		return nil, err
	}
	c, source, diagnostics := e.Compile(ctx, source)
	v := &Verdict{Counts: map[string]int{}, Diagnostics: diagnostics}
	if c == nil {
		d := firstError(diagnostics)
		if d.Code == tooManyOperations {
			v.Diagnostics = nil
			return v.fail(tooLarge(fmt.Sprintf("over %d", answerOptions.MaxOperations))), nil
		}
		v.ValidationError = fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
		return v.fail(mistake{"invalid_circuit", "The program does not compile: " + v.ValidationError}), ctx.Err()
	}
	timed, cancel := context.WithTimeout(ctx, maxCheckTime)
	defer cancel()
	checked, m := k.prepare(timed, c, source)
	if checked == nil {
		return v.fail(m), ctx.Err()
	}
	v.Counts, err = sample(timed, c, seed)
	if err == nil {
		err = k.grade(timed, v, checked, source)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		v.fail(mistake{"too_large", fmt.Sprintf("Your program loops or measures too often to be followed exactly within %v.", maxCheckTime)})
	} else if err != nil {
		v.fail(mistake{"run_failed", fmt.Sprintf("The program compiles, but cannot be run to its end: %v.", err)})
	}
	return v, ctx.Err()
}

func (v *Verdict) fail(mistakes ...mistake) *Verdict {
	v.Passed = false
	for _, s := range mistakes {
		v.Slips = append(v.Slips, s.name)
		v.Feedback = strings.TrimSpace(v.Feedback + "\n" + s.text)
	}
	return v
}

// prepare returns the circuit that trials run for an answer that compiled to c, or
// else nil and the mistake that rules the answer out before it is simulated.
func (k *check) prepare(ctx context.Context, c *circuit.Circuit, source string) (*circuit.Circuit, mistake) {
	if c.NumQubits != k.qubits {
		return nil, mistake{"wrong_width", fmt.Sprintf("This exercise is on exactly %s, and your program declares %d. Start from `qubit[%d] q;`.",
			wording.Count(k.qubits, "qubit"), c.NumQubits, k.qubits)}
	}
	size := countOps(c)
	if size <= maxOperations && k.hidden != nil {
		var m mistake
		c, m = k.compileWithQueries(ctx, source)
		if c == nil {
			return nil, m
		}
		size = countOps(c)
	}
	if size > maxOperations {
		return nil, tooLarge(strconv.Itoa(size))
	}
	return c, mistake{}
}

func tooLarge(size string) mistake {
	return mistake{"too_large", fmt.Sprintf("Your program comes to %s operations, and an answer may have at most %d.", size, maxOperations)}
}

// grade fills in the verdict on an answer that compiled and fits.
func (k *check) grade(ctx context.Context, v *Verdict, c *circuit.Circuit, source string) error {
	a := k.newAttempt(c)
	a.source = source
	if err := k.brokenRule(a); err != nil {
		v.fail(mistake{"rule_broken", fmt.Sprintf("Your circuit breaks a rule of this exercise: %v.", err)})
		if has(a.unmeasured, circuit.Measure) && k.fixable(a) && k.passes(ctx, withOps(c, measuringLast(c.Ops)), nil) {
			v.fail(measuredTooEarly(first(a.unmeasured, circuit.Measure)))
		}
		return nil
	}
	if k.lacksMeasurement(a) {
		v.fail(notMeasured)
		return nil
	}
	f, err := k.firstFailure(ctx, a)
	switch {
	case err != nil:
		return err
	case f == nil:
		v.Passed, v.Feedback = true, k.passText(ctx, a)
	default:
		f = f.withOtherMeasurements(ctx, a)
		v.Mismatch, v.Feedback = f.report(c)
		v.fail(k.diagnose(ctx, a, f)...)
	}
	return nil
}

func sample(ctx context.Context, c *circuit.Circuit, seed uint64) (map[string]int, error) {
	counts := map[string]int{}
	result, err := sim.Run(ctx, c, sim.Options{Shots: countShots, Seed: seed, Threads: 1})
	if err != nil {
		return counts, err
	}
	for i, outcome := range result.Outcomes {
		if len(outcome) <= maxOutcomeBits && len(counts) < 256 {
			counts[outcome] = result.Counts[i]
		}
	}
	return counts, nil
}
