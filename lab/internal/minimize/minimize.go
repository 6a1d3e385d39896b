// Package minimize searches for the lowest value of a function of angles.
package minimize

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// The methods. The first two are for exact values, and the others for estimates.
const (
	LBFGS      = "lbfgs"
	NelderMead = "nelder_mead"
	CMAES      = "cma_es"
	SPSA       = "spsa"
)

// ErrUndefined is what Evaluate returns for a point outside the function's domain.
// The search goes on elsewhere; any other error ends it.
var ErrUndefined = errors.New("undefined")

// A Problem is a function with values from −1 to 1, and where to start.
type Problem struct {
	Method string
	Start  []float64
	// Evaluate returns the value at x, and sets gradient unless that is nil.
	Evaluate       func(x, gradient []float64) (float64, error)
	MaxEvaluations int
	Seed           uint64
}

// A Solution is the best point that a search found.
type Solution struct {
	X         []float64
	Converged bool
	value     float64
}

type search struct {
	Problem
	random *rand.Rand
	// values has the result of each evaluation so far.
	values []float64
	err    error
}

// Run returns the solution. The same problem and values always give the same one.
func Run(p Problem) (Solution, error) {
	s := &search{Problem: p, random: rand.New(rand.NewPCG(p.Seed, 0))}
	run := s.withRestarts
	switch p.Method {
	case CMAES:
		run = s.evolve
	case SPSA:
		run = s.perturb
	}
	solution := run()
	return solution, s.err
}

func (s *search) done() bool { return s.err != nil || len(s.values) >= s.MaxEvaluations }

// evaluate gives +Inf where the function is undefined, and once the search is done.
func (s *search) evaluate(x, gradient []float64) float64 {
	value, err := 0.0, ErrUndefined
	if !s.done() && !slices.ContainsFunc(x, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		value, err = s.Evaluate(x, gradient)
	}
	if err != nil {
		value = math.Inf(1)
		clear(gradient)
	}
	if err != nil && !errors.Is(err, ErrUndefined) {
		s.err = err
	}
	s.values = append(s.values, value)
	return value
}

// status has gonum stop when the search is done.
func (s *search) status() (optimize.Status, error) {
	if s.done() {
		return optimize.FunctionEvaluationLimit, nil
	}
	return optimize.NotTerminated, nil
}

// near returns a random point at about that distance from x along each axis.
func (s *search) near(x []float64, distance float64) []float64 {
	moved := slices.Clone(x)
	for i := range moved {
		moved[i] += distance * s.random.NormFloat64()
	}
	return moved
}

// saddleJump is enough to leave a saddle, where a local method stops at once.
const saddleJump = 0.1

// restarts are the places to search from again, in turn. Those around the best
// point find its lower neighbours, and those around the start undo a bad first descent.
var restarts = []struct {
	aroundStart bool
	distance    float64
}{{false, saddleJump}, {true, 0.3}, {true, 0.5}, {false, 0.5}, {true, 0.3}, {true, 0.5}, {true, 1}, {false, 1}}

// withRestarts searches again until many restarts in a row find nothing better, or
// several from around the start end at the best value.
func (s *search) withRestarts() Solution {
	const improvement, enoughRepeats = 1e-9, 6
	patience := min(max(96/len(s.Start), 1), 3*len(restarts))
	best, confirmed := s.descend(s.Start), false
	for failures, repeats := 0, 0; failures < patience && repeats < enoughRepeats && !s.done(); {
		if best.value < -1+improvement && best.Converged {
			return best // no value is lower
		}
		restart, centre := restarts[failures%len(restarts)], best.X
		if restart.aroundStart {
			centre = s.Start
		}
		trial := s.descend(s.near(centre, restart.distance))
		failures, confirmed = failures+1, confirmed || !s.done()
		switch {
		case trial.value < best.value-improvement:
			// A descent from a random point does not end on a saddle.
			best, confirmed, failures, repeats = trial, true, 1, 0
		case trial.value < best.value+improvement:
			if restart.aroundStart {
				repeats++
			}
			if !best.Converged && trial.Converged {
				best = trial
			}
		}
	}
	best.Converged = best.Converged && confirmed
	return best
}

// descend runs a local method, and returns the best point that it evaluated.
func (s *search) descend(start []float64) Solution {
	// Where a line search fails, a gradient below flat means that only rounding is left.
	const tolerance, flat, stall = 1e-8, 1e-6, 1e-14
	best, slope := Solution{X: start, value: math.Inf(1)}, math.Inf(1)
	var at, gradient []float64
	var value float64
	// gonum's first step has the length 1, so it works in units that keep that step in the start's basin.
	const unit = 0.25
	visit := func(offset []float64) float64 {
		if slices.Equal(offset, at) {
			return value
		}
		at = append(at[:0], offset...)
		x := floats.AddScaledTo(make([]float64, len(start)), start, unit, offset)
		value = s.evaluate(x, gradient)
		if value < best.value {
			best.X, best.value, slope = x, value, floats.Norm(gradient, math.Inf(1))
		}
		return value
	}
	problem := optimize.Problem{Func: visit, Status: s.status}
	settings := &optimize.Settings{GradientThreshold: tolerance, Converger: &optimize.FunctionConverge{Absolute: stall, Iterations: 20 * len(start)}}
	var method optimize.Method = &optimize.NelderMead{SimplexSize: 1}
	if s.Method == LBFGS {
		gradient, method = make([]float64, len(start)), &optimize.LBFGS{Store: 30}
		settings.Converger = &optimize.FunctionConverge{Absolute: stall, Iterations: 3}
		problem.Grad = func(into, x []float64) {
			visit(x)
			floats.ScaleTo(into, unit, gradient)
		}
	}
	_, err := optimize.Minimize(problem, make([]float64, len(start)), settings, method)
	best.Converged = err == nil && !s.done() || gradient != nil && slope < flat
	return best
}
