package lab

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/lab/internal/challenge"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
)

// An Attempt is one try at a challenge, and is the [Caller] to give the agent.
//
// Its tools run in a private lab that holds only the attempt's device, calibration
// and steps, so no argument can reach anything else. Each step is copied to the
// real lab before its reply is sent.
type Attempt struct {
	lab, private *Lab
	removeFolder func() error
	instance     *challenge.Instance
	seed         uint64
	raw          bool

	// mutex makes calls take turns, as they would on one instrument.
	mutex sync.Mutex
	// record is nil until the first call, so that a client which only lists the tools leaves none.
	record *store.Record
	ended  bool
	// copied is the Seq of the latest step in the private lab that has been copied.
	copied   int64
	measured []string
}

// StartAttempt draws a challenge's instance from a seed. With raw, experiments
// give no fits. The attempt must be closed before the lab is.
func (l *Lab) StartAttempt(ctx context.Context, challengeID string, seed uint64, raw bool) (*Attempt, error) {
	in, err := drawInstance(challengeID, seed, raw)
	if err != nil {
		return nil, err
	}
	folder, remove, err := newAttemptFolder(l.config.DataDir)
	if err != nil {
		return nil, err
	}
	private, err := Open(ctx, Config{DataDir: folder, MaxQubits: l.config.MaxQubits, MaxMemory: l.config.MaxMemory, MaxTime: l.config.MaxTime})
	if err != nil {
		return nil, errors.Join(err, remove())
	}
	a := &Attempt{lab: l, private: private, removeFolder: remove, instance: in, seed: seed, raw: raw}
	err = private.store.Write(func(tx *store.Tx) error {
		_, err := private.install(tx, in.Start, "", "the start of the challenge")
		return err
	})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Tools lists the tools that the attempt offers.
func (a *Attempt) Tools() []Tool { return attemptTools(a.raw) }

type attemptKey struct{}

// attemptOf returns the attempt whose call this is.
func attemptOf(ctx context.Context) (*Attempt, error) {
	a, ok := ctx.Value(attemptKey{}).(*Attempt)
	if !ok {
		return nil, refuse(codeConflict, "no challenge is under way here: an attempt starts with qlab mcp --challenge ID")
	}
	return a, nil
}

// Call runs one of the attempt's tools.
func (a *Attempt) Call(ctx context.Context, request Request) (Reply, error) {
	reply, err := a.call(ctx, request)
	if err != nil {
		return Reply{}, AsError(err)
	}
	return reply, nil
}

func (a *Attempt) call(ctx context.Context, request Request) (Reply, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	ctx, leave, err := a.private.enter(context.WithValue(ctx, attemptKey{}, a))
	if err != nil {
		return Reply{}, err
	}
	defer leave()
	if err := a.admit(ctx, &request); err != nil {
		return Reply{}, err
	}
	reply, err := a.private.Call(ctx, request)
	if a.record != nil && !a.ended {
		if err := a.copySteps(context.WithoutCancel(ctx)); err != nil {
			return Reply{}, err
		}
	}
	return reply, err
}

// admit refuses what the attempt withholds, and begins its record.
func (a *Attempt) admit(ctx context.Context, request *Request) error {
	tools := a.Tools()
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == request.Tool })
	if i < 0 {
		return refuse(codeUnknownTool, "the tool '%.60s' is not offered in this challenge", request.Tool)
	}
	if a.record != nil && !a.ended {
		a.ended = errors.Is(a.lab.store.Confirm(ctx, a.record.Seq), store.ErrTaken) // someone cancelled it
	}
	if a.ended && !tools[i].ReadOnly {
		return refuse(codeConflict, "the attempt has ended, so nothing more can be run or changed")
	}
	arguments, _ := schema.Parse(request.Arguments) // the tool refuses what cannot be read
	if a.raw && request.Tool == "set_calibration" && arguments["experiment_id"] != nil {
		return refuse(codeInvalidArgument, "fits are withheld in this challenge, so a record has none to take: give values")
	}
	if arguments != nil && (request.Tool == "run_circuit" || arguments["background"] != nil) {
		delete(arguments, "background") // the next call would wait for the run anyway
		if request.Tool == "run_circuit" && arguments["seed"] == nil {
			arguments["seed"] = 0 // the same calls then give the same counts; the device mixes in its clock
		}
		request.Arguments = mustEncode(arguments)
	}
	// Clients list the history as resources when they connect.
	if a.record != nil || request.Tool == "history_list" {
		return nil
	}
	r := a.lab.newRecordOf(context.WithValue(ctx, callKey{}, &call{Request: *request}), finishTool, attemptType, a.instance.ID, labels{})
	r.Kind, r.Summary = kind.Workflow, "under way"
	r.Params = mustEncode(challengeParams{a.instance.ID, a.instance.BudgetSeconds, a.raw})
	r.Setup = string(mustEncode(attemptSetup{a.instance.Start, a.seed}))
	if err := a.lab.store.Begin(r); err != nil {
		return err
	}
	a.record = r
	return nil
}

// copySteps copies the private lab's new records to the real one, as the attempt's steps.
func (a *Attempt) copySteps(ctx context.Context) error {
	before := a.copied
	for page, err := range a.private.store.FrozenPages(ctx, store.Filter{Since: a.copied + 1}) {
		if err != nil {
			return err
		}
		arrays, err := a.private.store.OpenArrays(ctx, page)
		if err != nil {
			return err
		}
		for _, step := range page {
			seq := step.Seq
			a.noteMeasured(&step)
			step.Seq, step.ParentID, step.CalibrationVersion = 0, a.record.ID, nil // its version is none of this lab's
			if err := a.lab.store.Finish(ctx, &step, arrays[seq], nil); err != nil {
				return err
			}
			a.copied = seq
		}
	}
	if a.copied == before {
		return nil
	}
	submission, err := a.submission(ctx)
	if err != nil {
		return err
	}
	a.record.Progress = submission.SpentSeconds / a.instance.BudgetSeconds
	a.record.Summary = fmt.Sprintf("under way, after %.4g s of %g s", submission.SpentSeconds, a.instance.BudgetSeconds)
	err = a.lab.store.Report(&a.record.Header)
	if errors.Is(err, store.ErrTaken) {
		return nil // the next call finds that it has ended
	}
	return err
}

// ranOnDevice reports whether a record took data from the simulated device.
func ranOnDevice(r *store.Record) bool {
	return r.Setup != "" && r.ErrorCode == "" && (r.Kind == kind.Experiment || r.Kind == kind.Circuit)
}

func (a *Attempt) noteMeasured(step *store.Record) {
	if !ranOnDevice(step) {
		return
	}
	qubits := strings.Split(step.Target, "-")
	var ran compute.CircuitResults
	if step.Kind == kind.Circuit && decode(step.Results, &ran) == nil {
		qubits = a.instance.Start.QubitNames()[:ran.NumQubits]
	}
	a.measured = slices.Compact(slices.Sorted(slices.Values(append(a.measured, qubits...))))
}

// submission is what the attempt has done so far.
func (a *Attempt) submission(ctx context.Context) (challenge.Submission, error) {
	current, err := a.private.setup(ctx)
	if err != nil {
		return challenge.Submission{}, err
	}
	start := a.instance.Start
	return challenge.Submission{
		Changes: changedValues(start.Calibration, current.Calibration), Measured: a.measured,
		SpentSeconds: secondsBetween(start.Device.Hours, current.Device.Hours),
	}, nil
}

func secondsBetween(from, toHours float64) float64 { return math.Round(3600e3*(toHours-from)) / 1e3 }

// finish stores the score. The private lab gets the record too, so that the
// experiment_id in the reply can be shown.
func (a *Attempt) finish(ctx context.Context, result compute.Result) error {
	r := *a.record
	r.Status, r.Progress, r.Summary, r.Results = store.Success, 1, result.Summary, store.JSON(result.Results)
	if err := a.lab.store.Finish(ctx, &r, nil, nil); err != nil {
		return err
	}
	a.ended, r.Seq = true, 0
	warn(ctx, "keeping the attempt's own copy of its record", a.private.store.Finish(ctx, &r, nil, nil))
	return nil
}

// Close ends the attempt. One that was begun and not finished is recorded as
// interrupted, as it is after a crash.
func (a *Attempt) Close() error {
	err := a.private.Close()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.record != nil && !a.ended {
		a.ended = true
		fail(a.record, refuse(codeInterrupted, "the attempt stopped before finish_challenge was called"))
		failure := a.lab.store.Finish(context.Background(), a.record, nil, nil)
		if !errors.Is(failure, store.ErrTaken) {
			err = errors.Join(err, failure)
		}
	}
	return errors.Join(err, a.removeFolder())
}
