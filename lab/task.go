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
		task.MaxQubits = maxStatevectorQubits // it met the limit of the process that queued it
	}
	if r.Kind == kindExperiment {
		task.Experiment = r.Type
	}
	return task
}

// prepareTask prepares a record that is a single circuit or experiment.
func (l *Lab) prepareTask(r *store.Record) (*job, error) {
	task := l.task(r)
	prepared, err := compute.Prepare(task)
	if err != nil {
		return nil, err
	}
	return &job{
		memory: prepared.Memory, deviceSeconds: prepared.DeviceSeconds, heavy: compute.Wide(prepared.Memory),
		run: func(ctx context.Context, progress func(float64)) (*runResult, error) {
			return resultOf(prepared.Run(ctx, progress))
		},
		distribute: func(ctx context.Context, to executor, progress func(float64)) (*runResult, error) {
			return to.run(ctx, task, progress)
		},
	}, nil
}

func resultOf(result *compute.Result, err error) (*runResult, error) {
	if err != nil {
		return nil, err
	}
	return &runResult{Result: *result}, nil
}
