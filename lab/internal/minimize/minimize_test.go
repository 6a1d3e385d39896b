package minimize

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// saddle is stationary where all its angles are 0, and its lowest value is −1.
func saddle(x, gradient []float64) (value float64, err error) {
	pairs := float64(len(x) / 2)
	for i := 0; i < len(x); i += 2 {
		value += math.Sin(x[i]) * math.Sin(x[i+1]) / pairs
		if gradient != nil {
			gradient[i], gradient[i+1] = math.Cos(x[i])*math.Sin(x[i+1])/pairs, math.Sin(x[i])*math.Cos(x[i+1])/pairs
		}
	}
	return value, nil
}

func TestEveryMethodLeavesASaddle(t *testing.T) {
	for method, test := range map[string]struct{ noise, tolerance float64 }{LBFGS: {0, 1e-12}, NelderMead: {0, 1e-10}, CMAES: {0.02, 0.04}, SPSA: {0.02, 0.02}} {
		worst := 0.0
		for seed := range uint64(20) {
			noise, calls := rand.New(rand.NewPCG(seed, 1)), 0
			solution, err := Run(Problem{Method: method, Start: make([]float64, 6), MaxEvaluations: 1500, Seed: seed, Evaluate: func(x, gradient []float64) (float64, error) {
				calls++
				value, err := saddle(x, gradient)
				return value + test.noise*noise.NormFloat64(), err
			}})
			value, _ := saddle(solution.X, nil)
			worst = max(worst, value+1)
			if err != nil || value > -1+test.tolerance || calls > 1500 || method == LBFGS && !solution.Converged {
				t.Errorf("%s, seed %d: %+v has the value %g after %d calls (%v)", method, seed, solution, value, calls, err)
			}
		}
		t.Log(method, worst)
	}
}

func TestASearchKeepsToItsDomainAndItsBudget(t *testing.T) {
	for _, method := range []string{LBFGS, NelderMead, CMAES, SPSA} {
		calls, stop := 0, errors.New("stop")
		problem := Problem{Method: method, Start: []float64{0, 0}, MaxEvaluations: 500, Evaluate: func(x, gradient []float64) (float64, error) {
			calls++
			if slices.Max(x) > 1.7 {
				return 0, ErrUndefined
			}
			return saddle(x, gradient)
		}}
		solution, err := Run(problem)
		if value, _ := saddle(solution.X, nil); err != nil || value > -0.9 {
			t.Errorf("%s: %+v has the value %g (%v)", method, solution, value, err)
		}
		calls, problem.MaxEvaluations = 0, 1
		if solution, _ := Run(problem); calls != 1 || solution.Converged {
			t.Errorf("%s: %+v after %d calls", method, solution, calls)
		}
		problem.MaxEvaluations, problem.Evaluate = 500, func(_, _ []float64) (float64, error) { return 0, stop }
		if _, err := Run(problem); !errors.Is(err, stop) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}
