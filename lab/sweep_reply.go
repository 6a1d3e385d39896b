package lab

import (
	"context"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/sweep"
	"github.com/qlab/qlab/lab/internal/wording"
)

// SweepReply is the reply of run_sweep. A queued sweep has no results yet.
type SweepReply struct {
	Receipt
	Points    int      `json:"points"`
	Succeeded int      `json:"succeeded"`
	Failed    int      `json:"failed"`
	Seed      int64    `json:"seed"`
	Summary   string   `json:"summary,omitempty"`
	Backends  []string `json:"backends,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Arrays names the record's arrays, and Rows shows its first points.
	Arrays []string   `json:"arrays,omitempty"`
	Rows   []SweepRow `json:"rows,omitempty"`
	Truncation
}

// A SweepRow is one point of a sweep.
type SweepRow = sweep.Row

func (l *Lab) sweepReply(ctx context.Context, r *store.Record, points int, size limited) (*SweepReply, error) {
	reply := SweepReply{Receipt: l.receipt(r), Points: points, Seed: *r.Seed}
	if !r.Finished() {
		return &reply, nil
	}
	var results compute.SweepResults
	if err := decode(r.Results, &results); err != nil {
		return nil, err
	}
	reply.Succeeded, reply.Failed, reply.Summary = results.Succeeded, results.Failed, r.Summary
	reply.Backends, reply.Warnings = results.Backends, results.Warnings
	arrays, err := l.store.Arrays(ctx, r.Seq)
	if err != nil {
		return nil, err
	}
	for _, a := range arrays {
		reply.Arrays = append(reply.Arrays, a.Name)
	}
	all, err := sweep.FirstRows(ctx, results, arrays, min(points, size.limit()))
	if err != nil {
		return nil, err
	}
	return within(size, func(limit int) (*SweepReply, error) {
		part := reply
		part.Rows = wording.First(all, limit)
		if len(part.Rows) < points {
			part.cut(fmt.Sprintf("rows has the first %d of %d points: qca_get_array reads them all from the arrays", len(part.Rows), points))
		}
		return &part, nil
	})
}
