package lab

import (
	"context"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

func equivalenceTool() Tool {
	return Tool{
		Name: "check_equivalence", Title: "Compare two circuits", kind: kindValidation,
		Description: "Check that two programs have the same unitary, up to a global phase, and the same final measurements. " +
			"Gives an input on which they differ, or null and a reason if undecided.",
		method: typed((*Lab).checkEquivalence), prepare: (*Lab).prepareEquivalence,
	}
}

type equivalenceArgs struct {
	Circuit string         `json:"circuit" required:"true"`
	Other   string         `json:"other" required:"true"`
	Inputs  map[string]any `json:"inputs"`
	ignoredLimit
	runOptions
}

// EquivalenceReply is the reply of check_equivalence. A queued one has no results yet.
type EquivalenceReply struct {
	Receipt
	*compute.EquivalenceResults
	Truncation
}

func (l *Lab) checkEquivalence(ctx context.Context, args equivalenceArgs) (*EquivalenceReply, error) {
	r := l.newRecord(ctx, kind.Equivalence, "", args.labels)
	r.Source, r.Seed = args.Circuit, drawSeed(args.Seed)
	r.Params = mustEncode(compute.EquivalenceParams{Other: args.Other, Inputs: args.Inputs, Choice: l.choose(compute.Auto)})
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply := &EquivalenceReply{Receipt: l.receipt(r)}
	if !r.Finished() {
		return reply, nil
	}
	err := decode(r.Results, &reply.EquivalenceResults)
	if example := reply.Counterexample; err == nil && example != nil {
		example.Preparation = reply.fitText("counterexample's preparation", example.Preparation, limited{args.Limit}.budget()/2)
	}
	return reply, err
}

func (l *Lab) prepareEquivalence(ctx context.Context, r *store.Record) (*job, error) {
	prepared, err := compute.PrepareEquivalence(ctx, l.task(r))
	if err != nil {
		return nil, err
	}
	return &job{memory: prepared.Memory, run: func(ctx context.Context, progress func(float64)) (*runResult, error) {
		return resultOf(prepared.Run(ctx, progress))
	}}, nil
}
