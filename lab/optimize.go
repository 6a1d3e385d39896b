package lab

import (
	"context"
	"fmt"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

func optimizeTool() Tool {
	return Tool{
		Name: "optimize_circuit", Title: "Optimize a circuit", kind: kindWorkflow,
		Description: "Minimize an observable over a program's float and angle inputs, as in VQE or QAOA. The arrays values and parameters have each evaluation.",
		method:      typed((*Lab).optimize), prepare: (*Lab).prepareOptimization, partialResult: (*Lab).bestSoFar,
	}
}

type optimizeArgs struct {
	Circuit        string             `json:"circuit" required:"true"`
	Observable     compute.Observable `json:"observable" required:"true"`
	Initial        map[string]any     `json:"initial" help:"Start values by name."`
	Inputs         map[string]any     `json:"inputs" help:"Held fixed."`
	Method         string             `json:"method" enum:"lbfgs,nelder_mead,spsa,cma_es"`
	Maximize       bool               `json:"maximize"`
	MaxEvaluations int                `json:"max_evaluations" min:"1" max:"100000"`
	backendArgument
	Noise compute.NoiseRules `json:"noise" max:"4096" help:"As in run_circuit."`
	Shots int                `json:"shots" default:"1024" min:"2" max:"100000" help:"Where values cannot be exact."`
	ignoredLimit
	runOptions
}

// OptimizationReply is the reply of optimize_circuit. A queued one has no results yet.
type OptimizationReply struct {
	Receipt
	Seed int64 `json:"seed"`
	*compute.OptimizationResults
	// Arrays names the record's arrays.
	Arrays []string `json:"arrays,omitempty"`
	Truncation
}

func (l *Lab) optimize(ctx context.Context, args optimizeArgs) (*OptimizationReply, error) {
	r := l.newRecord(ctx, kind.Optimization, args.Backend, args.labels)
	r.Source, r.Seed = args.Circuit, drawSeed(args.Seed)
	r.Params = mustEncode(compute.OptimizationParams{
		Observable: string(args.Observable), Initial: args.Initial, Inputs: args.Inputs, Method: args.Method, Maximize: args.Maximize,
		MaxEvaluations: args.MaxEvaluations, Shots: args.Shots, Choice: l.choose(args.Backend), Noise: args.Noise,
	})
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply := &OptimizationReply{Receipt: l.receipt(r), Seed: *r.Seed}
	if !r.Finished() {
		return reply, nil
	}
	if err := decode(r.Results, &reply.OptimizationResults); err != nil {
		return nil, err
	}
	if names := reply.ParameterNames; args.Limit == nil && len(names) > defaultLimit {
		reply.ParameterNames = wording.First(names, defaultLimit)
		reply.cut(fmt.Sprintf("parameter_names has the first %d of %d: qca_history_show with a larger limit gives them all", defaultLimit, len(names)))
	}
	arrays, err := l.store.Arrays(context.WithoutCancel(ctx), r.Seq)
	for _, a := range arrays {
		reply.Arrays = append(reply.Arrays, a.Name)
	}
	return reply, err
}

func (l *Lab) prepareOptimization(ctx context.Context, r *store.Record) (*job, error) {
	search, err := compute.PrepareOptimization(ctx, l.task(r))
	if err != nil {
		return nil, err
	}
	return &job{memory: search.Memory, run: func(ctx context.Context, progress func(float64)) (*runResult, error) {
		// A search that was interrupted starts again and takes the same steps, which are saved already.
		spans, err := l.store.Parts(ctx, r.Seq)
		if err != nil {
			return nil, err
		}
		saver := historySaver{store: l.store, seq: r.Seq, history: &search.History, last: time.Now()}
		for _, span := range spans {
			saver.saved += span.Count
		}
		result, err := search.Run(ctx, progress, saver.saveIfDue)
		if err != nil {
			_ = saver.save() // the record keeps what was saved earlier, and says why it ended
		}
		return resultOf(result, err)
	}}, nil
}

// A historySaver stores an optimization's evaluations as it goes, so that whoever
// cancels it finds its best point.
type historySaver struct {
	store   *store.Store
	seq     int64
	history *compute.History
	saved   int
	last    time.Time
}

func (s *historySaver) saveIfDue() error {
	const every = 100 * time.Millisecond
	if time.Since(s.last) < every {
		return nil
	}
	return s.save()
}

func (s *historySaver) save() error {
	span := store.Span{First: s.saved, Count: s.history.Len() - s.saved}
	if span.Count <= 0 {
		return nil
	}
	part, err := s.history.Part(span.First)
	if err == nil {
		err = s.store.SavePart(s.seq, span, part)
	}
	s.saved, s.last = s.history.Len(), time.Now()
	return err
}

// bestSoFar makes the results of an optimization from the evaluations that it has saved.
func (l *Lab) bestSoFar(ctx context.Context, r *store.Record) (*runResult, error) {
	var params compute.OptimizationParams
	if err := decode(r.Params, &params); err != nil {
		return nil, err
	}
	spans, err := l.store.Parts(ctx, r.Seq)
	if err != nil {
		return nil, err
	}
	var history compute.History
	for _, span := range spans {
		part, err := l.store.Part(ctx, r.Seq, span)
		if err == nil {
			err = history.AddPart(part)
		}
		if err != nil {
			return nil, err
		}
	}
	return resultOf(history.Best(params))
}
