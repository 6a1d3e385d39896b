package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

const (
	defaultApprovalTime = time.Hour
	maxApprovalTime     = 7 * 24 * time.Hour
)

// A Decision answers a request of run_experiment.
type Decision struct {
	ExperimentID string
	Approve      bool
	// Note is kept with the record and in the audit log.
	Note string
	// ValidFor is how long an approved measurement may wait to start; 0 means an hour.
	ValidFor time.Duration
}

// A Decider takes a person's decisions: a [Lab], or a client of another server.
// No tool does.
type Decider interface {
	Decide(context.Context, Decision) (*Receipt, error)
}

// Decide approves a request that awaits approval, or rejects one that has not started.
func (l *Lab) Decide(ctx context.Context, d Decision) (*Receipt, error) {
	if err := authorize(ctx, Operator, "deciding on a measurement"); err != nil {
		return nil, err
	}
	if d.ValidFor < 0 || d.ValidFor > maxApprovalTime {
		return nil, refuse(codeInvalidArgument, "an approval may be valid for up to %g hours, not %s", maxApprovalTime.Hours(), d.ValidFor)
	}
	decision := l.newDecision(PersonOf(ctx).Name, d.Approve, d.Note, d.ValidFor)
	var r *store.Record
	err := l.store.Write(func(tx *store.Tx) (err error) {
		r, err = tx.Record(strings.TrimSpace(d.ExperimentID))
		switch {
		case err != nil:
			return noSuchRecord(d.ExperimentID, err)
		case r.Tool != measureTool:
			return refuse(codeInvalidArgument, "record %s is from %s: only %s needs approval", r.ID, r.Tool, measureTool)
		case r.Finished():
			return store.ErrTaken
		case d.Approve:
			return l.approveIn(tx, r, *decision)
		}
		return l.rejectIn(tx, r, *decision)
	})
	if errors.Is(err, store.ErrTaken) {
		return nil, l.alreadyDecided(ctx, d.ExperimentID)
	} else if err != nil {
		return nil, err
	}
	receipt := l.receipt(r)
	receipt.Note = r.Summary
	return &receipt, nil
}

func (l *Lab) alreadyDecided(ctx context.Context, id string) error {
	h, err := l.header(ctx, id)
	if err != nil {
		return err
	}
	return refuse(codeConflict, "record %s no longer awaits approval: its status is %s (%s)", h.ID, h.Status, h.Summary)
}

func (l *Lab) newDecision(by string, approved bool, note string, validFor time.Duration) *script.Decision {
	d := &script.Decision{Approved: approved, By: by, At: l.now().UTC(), Note: wording.Clip(strings.TrimSpace(note), 500)}
	if approved {
		d.Expires = d.At.Add(cmp.Or(validFor, defaultApprovalTime))
	}
	return d
}

// keepDecision puts a decision in a record's results, and in the audit log with what it was about.
func (l *Lab) keepDecision(tx *store.Tx, r *store.Record, action string, d script.Decision) error {
	details := script.DetailsIn(r.Results)
	if details == nil {
		return refuse(codeConflict, "record %s holds no request that can be decided", r.ID)
	}
	details.Decision = &d
	r.Results = details.Results()
	about := fmt.Sprintf("%s for %s, script sha256 %s, params %s", r.Type, r.Author, details.SHA256, r.Params)
	return l.audit(tx, d.By, action, r.ID, strings.TrimPrefix(d.Note+"; "+about, "; "))
}

func (l *Lab) approveIn(tx *store.Tx, r *store.Record, d script.Decision) error {
	frozen, err := frozenScriptOf(r)
	if err != nil || frozen.Script == nil {
		return refuse(codeConflict, "record %s holds no script", r.ID)
	}
	if err := l.keepDecision(tx, r, "approved", d); err != nil {
		return err
	}
	r.Summary = "approved by " + d.By + "; waiting for the qlab serve, qlab mcp or qlab worker that has its script"
	return tx.Approve(r, frozen.Script.Folder, d.Expires.UnixMicro())
}

func (l *Lab) rejectIn(tx *store.Tx, r *store.Record, d script.Decision) error {
	if err := l.keepDecision(tx, r, "rejected", d); err != nil {
		return err
	}
	return endUnstarted(tx, r, refuse("REJECTED", "%s", strings.TrimSuffix("rejected by "+d.By+": "+d.Note, ": ")))
}

// endUnstarted records a measurement as cancelled, with the reason.
func endUnstarted(tx *store.Tx, r *store.Record, reason *Error) error {
	fail(r, reason)
	summary, _, _ := strings.Cut(r.Summary, "\n")
	r.Status, r.Summary = store.Cancelled, wording.Clip(summary, 200)
	return tx.EndUnstarted(r)
}

// expire ends a measurement that did not start while its approval was valid.
func (l *Lab) expire(id string) error {
	err := l.store.Write(func(tx *store.Tx) error {
		r, err := tx.Record(id)
		if err != nil {
			return err
		}
		return endUnstarted(tx, r, refuse("APPROVAL_EXPIRED", "nothing was run: the approval expired before the measurement could start. Call run_experiment again"))
	})
	if errors.Is(err, store.ErrTaken) {
		return nil
	}
	return err
}
