package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/challenge"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
)

const (
	finishTool = "finish_challenge"
	// attemptType is the type of an attempt's record, whose target is the challenge.
	attemptType      = "challenge"
	maxDiagnosisSize = 4000
)

// challengeTools are offered only in an attempt.
func challengeTools() []Tool {
	return group("challenge", []Tool{{
		Name: "get_challenge", Title: "Get the challenge", ReadOnly: true, Idempotent: true,
		Description: "Start here. Get this attempt's goal, its qubits, and the seconds of device time that it may spend and has spent. " +
			"A run takes 1 s and about 250 us a shot; qca_validate_params gives its device_seconds for free.",
		method: typed((*Lab).getChallenge),
	}, {
		Name: finishTool, Title: "Finish the challenge", Destructive: true,
		Description: "End the attempt, and have the calibration in force scored against the hidden truth, from 0 to 100. " +
			"Nothing can be measured or changed afterwards. An attempt that never calls this scores 0.",
		method: typed((*Lab).finishChallenge), prepare: (*Lab).prepareRescore,
	}})
}

// A Challenge is a scored calibration task.
type Challenge struct {
	ID            string  `json:"challenge_id"`
	Title         string  `json:"title"`
	Qubits        int     `json:"num_qubits"`
	BudgetSeconds float64 `json:"budget_seconds"`
}

// Challenges lists the challenges. Their IDs and titles hint at the answers, so no tool gives them.
func Challenges() (list []Challenge) {
	for _, c := range challenge.All() {
		list = append(list, Challenge{c.ID, c.Title, c.Qubits, c.BudgetSeconds})
	}
	return list
}

// challengeParams are the params of an attempt's record.
type challengeParams struct {
	ChallengeID   string  `json:"challenge_id"`
	BudgetSeconds float64 `json:"budget_seconds"`
	Raw           bool    `json:"raw"`
}

// attemptSetup is the frozen setup of an attempt's record. The seed is kept
// there, and not in the record's own field, because no reply shows a setup.
type attemptSetup struct {
	experiments.Setup
	Seed uint64 `json:"challenge_seed"`
}

func drawInstance(id string, seed uint64, raw bool) (*challenge.Instance, error) {
	c := challenge.Find(id)
	if c == nil {
		var known []string
		for _, c := range challenge.All() {
			known = append(known, c.ID)
		}
		return nil, refuse(codeNotFound, "challenge '%.60s' not found%s", id, schema.Suggest(id, known))
	}
	return c.Draw(seed, raw)
}

type challengeReply struct {
	Goal          string   `json:"goal"`
	Qubits        []string `json:"qubits"`
	BudgetSeconds float64  `json:"budget_seconds"`
	SpentSeconds  float64  `json:"spent_seconds"`
	Finished      bool     `json:"finished"`
}

func (*Lab) getChallenge(ctx context.Context, _ noArguments) (*challengeReply, error) {
	a, err := attemptOf(ctx)
	if err != nil {
		return nil, err
	}
	submission, err := a.submission(ctx)
	reply := &challengeReply{a.instance.Goal, a.instance.Start.QubitNames(), a.instance.BudgetSeconds, submission.SpentSeconds, a.ended}
	if a.raw {
		reply.Goal += " Experiments give their data and no fit: read it with qca_get_array or a plot, and give set_calibration values."
	}
	return reply, err
}

type finishArgs struct {
	Diagnosis string `json:"diagnosis" help:"What is wrong, in the form that the goal asks for, if it asks."`
}

type finishReply struct {
	ExperimentID string `json:"experiment_id"`
	challenge.Score
}

func (*Lab) finishChallenge(ctx context.Context, args finishArgs) (*finishReply, error) {
	a, err := attemptOf(ctx)
	if err != nil {
		return nil, err
	}
	if len(args.Diagnosis) > maxDiagnosisSize {
		return nil, refuse(codeInvalidArgument, "the diagnosis exceeds the limit of %d bytes: give the qubit and one word", maxDiagnosisSize)
	}
	submission, err := a.submission(ctx)
	if err != nil {
		return nil, err
	}
	submission.Diagnosis = args.Diagnosis
	score, result := scoreAttempt(a.instance, submission)
	return &finishReply{a.record.ID, score}, a.finish(context.WithoutCancel(ctx), result)
}

func scoreAttempt(in *challenge.Instance, submission challenge.Submission) (challenge.Score, compute.Result) {
	results := challenge.Results{Score: in.Score(submission), Submission: submission}
	schema.Fill(&results)
	summary := fmt.Sprintf("scored %g of 100, in %.4g s of %g s", results.Score.Score, submission.SpentSeconds, in.BudgetSeconds)
	return results.Score, compute.Result{Summary: summary, Results: mustEncode(results)}
}

// prepareRescore replays an attempt by scoring again what it submitted. Each of
// its steps is a record with a replay of its own.
func (l *Lab) prepareRescore(_ context.Context, r *store.Record) (*job, error) {
	in, _, err := instanceOf(r)
	if err != nil {
		return nil, err
	}
	return &job{run: func(ctx context.Context, _ func(float64)) (*runResult, error) {
		original, err := l.record(ctx, r.ParentID)
		if err != nil {
			return nil, err
		}
		if original.Status != store.Success {
			return nil, refuse(codeConflict, "attempt %s never reached finish_challenge, so it has no score to repeat", original.ID)
		}
		var submitted challenge.Submission
		err = decode(original.Results, &submitted)
		_, result := scoreAttempt(in, submitted)
		return &runResult{Result: result}, err
	}}, nil
}

// instanceOf draws the instance of an attempt's record again.
func instanceOf(r *store.Record) (*challenge.Instance, attemptSetup, error) {
	var params challengeParams
	var frozen attemptSetup
	if r.Type != attemptType || decode(r.Params, &params) != nil || decode([]byte(r.Setup), &frozen) != nil {
		return nil, frozen, refuse(codeInvalidArgument, "record %s is no attempt at a challenge", r.ID)
	}
	in, err := drawInstance(params.ChallengeID, frozen.Seed, params.Raw)
	return in, frozen, err
}

// attemptTools are those that an attempt may call. What is left out either does
// the agent's work, as tune_up does, or has no bearing on the device.
func attemptTools(raw bool) []Tool {
	offered := []string{
		"qca_backend_status", "qca_list_experiments", "qca_get_schema", "qca_validate_params", dryRunTool,
		"qca_history_show", "qca_list_arrays", "qca_get_array", "history_list", "history_compare",
		"get_calibration", "set_calibration", "list_backends", "validate_circuit", "run_circuit",
	}
	if !raw {
		offered = append(offered, "fit_data")
	}
	return append(challengeTools(), slices.DeleteFunc(Tools(), func(t Tool) bool { return !slices.Contains(offered, t.Name) })...)
}
