package lab

import (
	"context"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
)

type annotateArgs struct {
	recordID
	Notes    *string   `json:"notes" help:"The new notes."`
	Tags     *[]string `json:"tags" help:"The new tags."`
	Previous struct {
		Notes *string   `json:"notes"`
		Tags  *[]string `json:"tags"`
	} `json:"previous" help:"What you edited. Others' changes since then are kept."`
}

type annotation struct {
	ExperimentID string `json:"experiment_id"`
	labels
	// Merged says that the notes also hold what someone else had saved.
	Merged bool `json:"merged,omitempty"`
	Truncation
}

func (l *Lab) annotate(_ context.Context, args annotateArgs) (*annotation, error) {
	var r *store.Record
	err := l.store.Write(func(tx *store.Tx) (err error) {
		if r, err = tx.Record(strings.TrimSpace(args.ExperimentID)); err != nil {
			return err
		}
		next := args.applyTo(labels{r.Notes, r.Tags})
		if err := next.check(); err != nil {
			return err
		}
		r, err = tx.Annotate(r.ID, &next.Notes, &next.Tags)
		return err
	})
	if err != nil {
		return nil, noSuchRecord(args.ExperimentID, err)
	}
	reply := &annotation{ExperimentID: r.ID, labels: labels{Tags: r.Tags}, Merged: args.Notes != nil && *args.Notes != r.Notes}
	reply.Notes = reply.fitText("notes", r.Notes, replyBudget-shorten.Size(reply)-200)
	return reply, nil
}

func (args annotateArgs) applyTo(stored labels) labels {
	next := stored
	switch {
	case args.Notes != nil && args.Previous.Notes != nil:
		next.Notes = mergeNotes(*args.Previous.Notes, stored.Notes, *args.Notes)
	case args.Notes != nil:
		next.Notes = *args.Notes
	}
	switch {
	case args.Tags != nil && args.Previous.Tags != nil:
		next.Tags = mergeTags(*args.Previous.Tags, stored.Tags, *args.Tags)
	case args.Tags != nil:
		next.Tags = *args.Tags
	}
	return next
}

// A browser turns every line ending in a text area into \n.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// mergeNotes returns edited, or both texts if previous is no longer what is stored.
func mergeNotes(previous, stored, edited string) string {
	if stored == "" || stored == edited || lineEndings.Replace(stored) == lineEndings.Replace(previous) {
		return edited
	}
	added := strings.TrimSpace(strings.TrimPrefix(edited, previous))
	if added == "" {
		return stored
	}
	return stored + "\n\n" + added
}

// mergeTags makes the edit's additions and removals in the stored tags.
func mergeTags(previous, stored, edited []string) []string {
	removedByOthers := func(tag string) bool { return slices.Contains(previous, tag) && !slices.Contains(stored, tag) }
	addedByOthers := slices.DeleteFunc(slices.Clone(stored), func(tag string) bool { return slices.Contains(previous, tag) })
	return append(slices.DeleteFunc(slices.Clone(edited), removedByOthers), addedByOthers...)
}
