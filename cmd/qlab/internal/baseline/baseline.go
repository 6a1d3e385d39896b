// Package baseline has three agents for the challenges, against which others are
// measured. Like any agent, they have only an attempt's tools.
package baseline

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

// An Agent works on a challenge, and returns its diagnosis.
type Agent struct {
	Name string
	work func(*session) (diagnosis string)
}

// Agents lists the baselines, from the worst to the best.
func Agents() []Agent {
	return []Agent{
		{"nothing", func(*session) string { return "" }},
		{"defaults", followDefaults},
		{"reference", solve},
	}
}

// Attempt makes one whole attempt, and returns its score.
func (a Agent) Attempt(ctx context.Context, attempt lab.Caller) (score float64, err error) {
	s := &session{ctx: ctx, caller: attempt, client: "baseline/" + a.Name}
	s.call("get_challenge", nil, &s.challenge)
	var diagnosis string
	if s.err == nil {
		diagnosis = a.work(s)
	}
	var reply struct{ Score float64 }
	s.call("finish_challenge", object{"diagnosis": diagnosis}, &reply)
	return reply.Score, s.err
}

type object = map[string]any

// A session keeps its first error, after which its calls do nothing.
type session struct {
	ctx    context.Context
	caller lab.Caller
	client string
	err    error
	// fits says that the agent can fit data itself.
	fits      bool
	challenge struct {
		Goal   string
		Qubits []string
	}
}

// call leaves reply as it is if the call is refused for the budget or for a
// value, which an agent must expect.
func (s *session) call(tool string, arguments object, reply any) {
	if s.err != nil {
		return
	}
	encoded, err := json.Marshal(arguments)
	var answer lab.Reply
	if err == nil {
		answer, err = s.caller.Call(s.ctx, lab.Request{Tool: tool, Arguments: encoded, Client: s.client})
	}
	if err == nil && reply != nil {
		err = json.Unmarshal(answer.JSON, reply)
	}
	if err == nil {
		return
	}
	switch lab.AsError(err).Code {
	case "BUDGET_EXCEEDED", "INVALID_PARAMS", "INVALID_ARGUMENT", "BAD_FIT":
	default:
		s.err = err
	}
}

// A run is an experiment's reply. One that was refused has no ID.
type run struct {
	ID      string `json:"experiment_id"`
	Results map[string]experiments.Estimate
	Fit     experiments.Verdict
	Params  object
	Arrays  []string
	// ownFit says that the agent made the fit itself.
	ownFit bool
}

func (s *session) run(experiment, qubit string, params object) (r run) {
	all := object{"qubit": qubit}
	maps.Copy(all, params)
	s.call("qca_run_dry_run", object{"experiment_name": experiment, "params": all}, &r)
	if s.fits && r.ID != "" && r.Fit.Quality == "" {
		s.fitRaw(experiment, &r)
	}
	return r
}

func (s *session) apply(r run) {
	if r.ownFit {
		s.applyOwnFit(r)
	} else {
		s.call("set_calibration", object{"experiment_id": r.ID}, nil)
	}
}

// followDefaults is the loop with no judgement: on each qubit it runs each
// experiment's defaults, copies suggested_params, and applies a good fit.
func followDefaults(s *session) string {
	const maxTries = 5
	var list struct{ Experiments []struct{ Name string } }
	s.call("qca_list_experiments", nil, &list)
	for _, qubit := range s.challenge.Qubits {
		for _, e := range list.Experiments {
			r := s.run(e.Name, qubit, nil)
			for try := 1; try < maxTries && !r.Fit.Good() && len(r.Fit.SuggestedParams) > 0; try++ {
				r = s.run(e.Name, qubit, r.Fit.SuggestedParams)
			}
			if r.Fit.Good() {
				s.apply(r)
			}
		}
	}
	return ""
}
