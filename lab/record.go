package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// The kinds of record. Package kind says how each is shown.
const (
	kindValidation = kind.Validation
	kindCircuit    = kind.Circuit
	kindExperiment = kind.Experiment
	kindExercise   = kind.Exercise
	kindWorkflow   = kind.Workflow
)

const (
	maxTags      = 64
	maxTagSize   = 128
	maxNotesSize = 1 << 20
)

// labels are what a caller may say about a new record.
type labels struct {
	Notes string   `json:"notes" help:"Kept with the record."`
	Tags  []string `json:"tags" help:"To find the record by."`
}

// check refuses labels past their limits, and tidies the tags.
func (b *labels) check() error {
	var tags []string
	for _, tag := range b.Tags {
		tag = strings.TrimSpace(tag)
		if len(tag) > maxTagSize {
			return refuse(codeInvalidArgument, "the tag '%.30s…' exceeds the limit of %d bytes: put long text in notes", tag, maxTagSize)
		} else if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > maxTags {
			return refuse(codeInvalidArgument, "the number of tags exceeds the limit of %d", maxTags)
		}
	}
	b.Tags = tags
	if len(b.Notes) > maxNotesSize {
		return refuse(codeInvalidArgument, "notes exceed the limit of %d MiB", maxNotesSize>>20)
	}
	return nil
}

// labelsIn takes the labels from refused arguments, if they are valid.
func labelsIn(arguments map[string]any) labels {
	var b labels
	if schema.Decode(map[string]any{"notes": arguments["notes"], "tags": arguments["tags"]}, &b) != nil || b.check() != nil {
		return labels{}
	}
	return b
}

// newRecord starts a record of the tool that is being called. The caller
// freezes the rest into it.
func (l *Lab) newRecord(ctx context.Context, recordType, target string, b labels) *store.Record {
	return l.newRecordOf(ctx, callOf(ctx).tool.Name, recordType, target, b)
}

// newRecordOf starts a record of any tool, for work done on behalf of another.
func (l *Lab) newRecordOf(ctx context.Context, tool, recordType, target string, b labels) *store.Record {
	now, c := l.now().UTC(), callOf(ctx)
	return &store.Record{
		Header: store.Header{
			// The date sorts ids and tells people when; 60 random bits make them unique.
			ID:      now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:12]),
			Created: now.UnixMicro(), Kind: l.tools[tool].kind, Type: recordType, Target: target, Tags: b.Tags,
		},
		Tool: tool, Client: wording.Clip(cmp.Or(c.Client, "go"), 120), Engine: compute.Engine, Notes: b.Notes,
		Author: PersonOf(ctx).Name, ParentID: c.replayOf, Replay: c.replayOf != "",
	}
}

// drawSeed returns the seed that was given, or else a new one.
func drawSeed(given *int64) *int64 {
	if given != nil {
		return given
	}
	return new(mathrand.Int64N(1 << 53))
}

// fail marks a record with the reason why it has no results.
func fail(r *store.Record, reason *Error) {
	r.Status = store.Failed
	switch reason.Code {
	case codeCancelled:
		r.Status = store.Cancelled
	case codeInterrupted:
		r.Status = store.Interrupted
	}
	r.Error, r.ErrorCode, r.Summary = wording.Clip(reason.Message, maxMessageSize), reason.Code, reason.Message
	if len(reason.Diagnostics) > 0 {
		r.Results = mustEncode(map[string]any{"diagnostics": reason.Diagnostics})
	}
}

// record reads a record that a user has named.
func (l *Lab) record(ctx context.Context, id string) (*store.Record, error) {
	r, err := l.store.Record(ctx, strings.TrimSpace(id))
	return r, noSuchRecord(id, err)
}

func noSuchRecord(id string, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(codeNotFound, "record '%.80s' not found: history_list gives the ids that exist", id)
	}
	return err
}

// A Receipt is the part of a reply that names its record.
type Receipt struct {
	ExperimentID string `json:"experiment_id"`
	Status       string `json:"status"`
	// URL is the record's page, while a dashboard is being served.
	URL string `json:"url,omitempty"`
	// Note explains the status: why a queued run will not start yet, for one.
	Note string `json:"note,omitempty"`
}

func (l *Lab) receipt(r *store.Record) Receipt {
	receipt := Receipt{ExperimentID: r.ID, Status: r.Status}
	if r.Status == store.Queued {
		receipt.Note = l.queueProblem()
	}
	if server := l.store.ServerURL(); server != "" {
		receipt.URL = server + "/records/" + r.ID
	}
	return receipt
}
