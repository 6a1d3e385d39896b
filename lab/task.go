package lab

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/qasm"
)

// task is the part of a record that compute needs.
func (l *Lab) task(r *store.Record) compute.Task {
	task := compute.Task{
		Source: r.Source, Params: json.RawMessage(r.Params), Seed: uint64(*r.Seed),
		Setup: json.RawMessage(r.Setup), MaxQubits: l.config.MaxQubits, MaxMemory: l.memory.Capacity(),
	}
	if r.Seq != 0 {
		task.MaxQubits = maxStatevectorQubits // it met the limit of the process that queued it
	}
	if r.Kind == kindExperiment {
		task.Experiment = r.Type
	}
	return task
}

// compileOptions holds a program to this lab's limits.
func (l *Lab) compileOptions(inputs map[string]any) qasm.Options {
	return qasm.Options{Inputs: inputs, MaxQubits: l.config.MaxQubits, MaxMemory: l.memory.Capacity()}
}

// prepareTask prepares a record that is a single circuit or experiment.
func (l *Lab) prepareTask(ctx context.Context, r *store.Record) (*job, error) {
	task := l.task(r)
	prepared, err := compute.Prepare(ctx, task)
	if err != nil {
		return nil, err
	}
	r.Target = cmp.Or(prepared.Target, r.Target)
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
