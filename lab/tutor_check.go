package lab

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/tutor"
)

type (
	// A Mismatch is the first case that an answer gets wrong, as data to draw.
	Mismatch = tutor.Mismatch
	// A State is a state of some qubits, made ready to read and to draw.
	State = tutor.State
)

// An ExerciseResult is the results of an exercise's record.
type ExerciseResult = kind.Attempt

// ExerciseReply is the reply of check_exercise. A queued check has no result yet.
type ExerciseReply struct {
	*ExerciseResult
	ExerciseID string `json:"exercise_id"`
	Learner    string `json:"learner"`
	// NextExerciseID follows a pass, while anything is left to solve, and
	// NextLessonID when that exercise is in another lesson.
	NextLessonID   string `json:"next_lesson_id,omitempty"`
	NextExerciseID string `json:"next_exercise_id,omitempty"`
	Receipt
	Truncation
}

type checkArgs struct {
	ExerciseID string `json:"exercise_id" required:"true" help:"An exercise such as 1-1-a, from get_lesson."`
	Circuit    string `json:"circuit" required:"true" help:"The learner's OpenQASM 2 or 3 program, or only the lines that complete the starter."`
	learnerArg
	Seed int64 `json:"seed" min:"0" max:"9007199254740991" help:"Decides the sample counts, never the verdict."`
	deliveryOptions
	limited
}

// attemptParams are frozen into an attempt's record, so that a replay gives
// the same hint however far the learner has come since.
type attemptParams struct {
	ExerciseID      string `json:"exercise_id"`
	Learner         string `json:"learner"`
	EarlierFailures int    `json:"earlier_failures"`
}

func (l *Lab) checkExercise(ctx context.Context, args checkArgs) (*ExerciseReply, error) {
	e, err := l.exercise(args.ExerciseID)
	if err != nil {
		return nil, err
	}
	learner, err := learnerFor(ctx, args.Learner, true)
	if err != nil {
		return nil, err
	}
	s, err := l.learnerState(ctx, learner)
	if err != nil {
		return nil, err
	}
	failures, err := l.hintsUsed(ctx, s.standings[e.ID])
	if err != nil {
		return nil, err
	}
	r := l.newRecord(ctx, e.ID, s.name, args.labels)
	r.Source, r.Seed, r.Params = args.Circuit, &args.Seed, mustEncode(attemptParams{e.ID, s.name, failures})
	// A valid answer is kept as a whole program, which can be drawn and run.
	c, whole, diagnostics := e.Compile(ctx, args.Circuit)
	if c != nil {
		r.Source = whole
	}
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply := &ExerciseReply{ExerciseID: e.ID, Learner: s.name, Receipt: l.receipt(r)}
	if !r.Finished() {
		return reply, nil
	}
	if err := decode(r.Results, &reply.ExerciseResult); err != nil {
		return nil, err
	}
	if c != nil {
		reply.Diagnostics = diagnostics // placed in the text that was sent
	}
	all := len(reply.Counts)
	if all > args.limit() {
		reply.Counts = shorten.Counts(reply.Counts, args.limit())
		reply.cut(fmt.Sprintf("counts has the %d most frequent of %d outcomes: qca_history_show gives them all", args.limit(), all))
	}
	next := s.unsolvedAfter(e)
	if reply.Passed && next != nil {
		reply.NextExerciseID = next.ID
		if next.Lesson != e.Lesson {
			reply.NextLessonID = next.Lesson.ID
		}
	}
	return reply, nil
}

// hintsUsed counts a learner's failures, without the answers that did not compile.
func (l *Lab) hintsUsed(ctx context.Context, s store.Standing) (int, error) {
	if s.Failures == 0 {
		return 0, nil
	}
	invalid, err := l.store.CountInvalidAttempts(ctx, s.Learner, s.Exercise)
	return max(s.Failures-invalid, 0), err
}

func (l *Lab) exercise(id string) (*tutor.Exercise, error) {
	course, err := l.course()
	if err != nil {
		return nil, err
	}
	id = strings.TrimSpace(id)
	e := course.Exercise(id)
	if e != nil {
		return e, nil
	}
	advice := "ids look like 1-1-a, and get_lesson gives them"
	lesson := cmp.Or(course.Lesson(id), course.Lesson(id[:max(strings.LastIndex(id, "-"), 0)]))
	if lesson != nil && lesson.Exercises != nil {
		advice = fmt.Sprintf("lesson %s has %s to %s", lesson.ID, lesson.Exercises[0].ID, lesson.Exercises[len(lesson.Exercises)-1].ID)
	}
	return nil, refuse(codeUnknownExercise, "unknown exercise '%.60s': %s", id, advice)
}

func (l *Lab) prepareAttempt(_ context.Context, r *store.Record) (*job, error) {
	var params attemptParams
	if err := decode(r.Params, &params); err != nil {
		return nil, err
	}
	e, err := l.exercise(params.ExerciseID)
	if err != nil {
		return nil, err
	}
	return &job{run: func(ctx context.Context, _ func(float64)) (*runResult, error) {
		verdict, err := e.Check(ctx, r.Source, uint64(*r.Seed))
		if err != nil {
			return nil, err
		}
		result := ExerciseResult{Verdict: *verdict, NewlySolved: new(false)}
		if !result.Passed {
			result.NewlySolved, result.Hint = nil, e.Hint(verdict, params.EarlierFailures)
		}
		out := &runResult{Result: compute.Result{Summary: attemptSummary(e, verdict), Failed: !result.Passed, Results: mustEncode(result)}}
		if !r.Replay {
			out.commit = func(tx *store.Tx) error { return countAttempt(tx, r, result) }
		}
		return out, nil
	}}, nil
}

// countAttempt decides newly_solved inside the record's own transaction, so
// that of two passes that race exactly one is the first.
func countAttempt(tx *store.Tx, r *store.Record, result ExerciseResult) error {
	first, err := tx.CountAttempt(r)
	if result.Passed {
		result.NewlySolved = &first
		r.Results = mustEncode(result)
	}
	return err
}

func attemptSummary(e *tutor.Exercise, v *tutor.Verdict) string {
	if v.Passed {
		return e.Title + ": passed"
	}
	mistakes := strings.ReplaceAll(strings.Join(v.Slips, ", "), "_", " ")
	return e.Title + ": " + cmp.Or(mistakes, "wrong result")
}
