package tutor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// statedTolerance lets a lesson round what it states to three decimals.
const statedTolerance = 1e-3

// verify runs everything in a lesson, and reports where the file is not true.
func (l *Lesson) verify(ctx context.Context) error {
	var errs []error
	for _, e := range l.examples {
		errs = append(errs, e.verify(ctx))
	}
	for _, b := range l.spheres {
		errs = append(errs, verifySpheres(b))
	}
	for _, e := range l.Exercises {
		errs = append(errs, e.verify(ctx))
	}
	return errors.Join(errs...)
}

func (e example) verify(ctx context.Context) error {
	c, diagnostics := qasm.Compile(e.source, qasm.Options{MaxQubits: maxQubits})
	if c == nil {
		d := firstError(diagnostics)
		return place{e.place.file, e.place.line + max(d.Line-e.added, 0)}.errorf("%s", d.Message)
	}
	got, err := outcomesOf(ctx, c, nil)
	if err != nil {
		return e.place.errorf("the example does not run: %w", err)
	}
	for _, claim := range e.claims {
		text, ok := claim.field("Outcomes")
		if ok {
			err = verifyOutcomes(strings.TrimSuffix(text, "."), got)
		} else {
			text, _ = claim.field("Final state")
			err = verifyState(ctx, strings.TrimSuffix(text, "."), c)
		}
		if err != nil {
			return claim.place.errorf("%w", err)
		}
	}
	return nil
}

func verifySpheres(b block) error {
	for i, line := range strings.Split(b.text, "\n") {
		at := place{b.place.file, b.place.line + 1 + i}
		ket, point, _ := strings.Cut(line, ":")
		var stated [3]float64
		_, unread := fmt.Sscanf(strings.NewReplacer("−", "-", " ", "").Replace(point), "(%g,%g,%g)", &stated[0], &stated[1], &stated[2])
		state, err := parseKet(ket)
		if unread != nil || err != nil || state.qubits() != 1 {
			return at.errorf(`write a state of one qubit and its Bloch vector, as in "|+⟩: (1, 0, 0)"`)
		}
		v := state.normalised().bloch(0)
		if !floats.EqualApprox(v[:], stated[:], statedTolerance) {
			return at.errorf("the Bloch vector of this state is (%v, %v, %v)", rounded(v[0]), rounded(v[1]), rounded(v[2]))
		}
	}
	return nil
}

func verifyOutcomes(text string, got distribution) error {
	want, err := parseOutcomes(text)
	if err != nil {
		return err
	}
	holds := want.score(got) > 1-statedTolerance
	for outcome, p := range want.exact {
		holds = holds && math.Abs(got[outcome]-p) < statedTolerance
	}
	if !holds {
		return errors.New("the example above gives " + got.String())
	}
	return nil
}

// verifyState compares an example with the amplitudes stated, global phase
// included, since a learner will compare them with explain_circuit's.
func verifyState(ctx context.Context, text string, c *circuit.Circuit) error {
	want, err := parseKet(text)
	if err != nil {
		return err
	}
	branches, err := sim.Branches(ctx, withoutFinalMeasurements(c), nil)
	for _, b := range branches {
		if len(want) != len(b.State) || !cmplxs.EqualApprox(want, b.State, statedTolerance) {
			return errors.New("the example above ends in " + vector(b.State).String())
		}
	}
	return err
}

func (e *Exercise) verify(ctx context.Context) error {
	if _, err := e.check(); err != nil {
		return err
	}
	var errs []error
	for _, a := range e.solutions {
		errs = append(errs, e.expect(ctx, a, true))
	}
	for _, a := range e.wrongAnswers {
		errs = append(errs, e.expect(ctx, a, false))
	}
	v, err := e.Check(ctx, e.Starter, 0)
	if err == nil && v.Passed {
		errs = append(errs, e.place.errorf("the starter of %s already passes", e.ID))
	}
	return errors.Join(errs...)
}

func (e *Exercise) expect(ctx context.Context, a answer, pass bool) error {
	v, err := e.Check(ctx, e.program(a), 0)
	switch {
	case err != nil:
		return err
	case v.ValidationError != "" && a.mistake != "invalid_circuit":
		return a.place.errorf("this answer does not compile: %s", firstError(v.Diagnostics).Message)
	case pass && !v.Passed:
		return a.place.errorf("this solution does not pass its check. %s", v.Feedback)
	case !pass && v.Passed:
		return a.place.errorf("this wrong answer passes the check")
	case a.mistake != "" && !slices.Contains(v.Slips, a.mistake):
		return a.place.errorf("this wrong answer is not found to be %s. %s", a.mistake, v.Feedback)
	}
	return nil
}
