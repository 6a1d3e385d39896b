package lab

import (
	"context"
	"encoding/json"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

// task is the part of a record that compute needs.
func (l *Lab) task(r *store.Record) compute.Task {
	task := compute.Task{
		Source: r.Source, Params: json.RawMessage(r.Params), Seed: uint64(*r.Seed),
		Setup: json.RawMessage(r.Setup), MaxQubits: l.config.MaxQubits,
	}
	if r.Seq != 0 {
		task.MaxQubits = mostQubits // it met the limit of the process that queued it
	}
	if r.Kind == kindExperiment {
		task.Experiment = r.Type
	}
	return task
}

// prepareTask prepares a record that is a single circuit or experiment.
func (l *Lab) prepareTask(r *store.Record) (*work, error) {
	task := l.task(r)
	job, err := compute.Prepare(task)
	if err != nil {
		return nil, err
	}
	return &work{
		memory: job.Memory, heavy: compute.Wide(job.Memory),
		run: func(ctx context.Context, progress func(float64)) (*outcome, error) {
			return outcomeOf(job.Run(ctx, progress))
		},
		share: func(ctx context.Context, to site, progress func(float64)) (*outcome, error) {
			return to.run(ctx, task, progress)
		},
	}, nil
}

func outcomeOf(result *compute.Result, err error) (*outcome, error) {
	if err != nil {
		return nil, err
	}
	return &outcome{Result: *result}, nil
}
