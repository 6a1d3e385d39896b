package lab

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

// An emptyingCluster loses its last worker as soon as it is given a task.
type emptyingCluster struct{ empty atomic.Bool }

func (c *emptyingCluster) Status() ClusterStatus {
	if c.empty.Load() {
		return ClusterStatus{Connected: true, Problem: "no worker"}
	}
	return ClusterStatus{Connected: true, Workers: 1, Threads: 1}
}

func (c *emptyingCluster) Run(ctx context.Context, _ compute.Task, _ bool, _ func(float64)) (*compute.Result, error) {
	c.empty.Store(true)
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestForegroundWorkRunsHereOnceItsLastWorkerLeaves(t *testing.T) {
	for tool, arguments := range map[string]object{
		runCircuitTool: {"circuit": qasmHeader + "qubit[21] q;\nh q;\nt q;\n"},
		sweepTool:      circuitSweep(object{"circuit": rotations}, object{"theta": []int{1, 2, 3}, "phi": []int{1, 2, 3}}),
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			cluster := new(emptyingCluster)
			l := openLab(t, Config{Cluster: cluster})
			receipt := ask[Receipt](t, l, tool, arguments)
			if receipt.Status != store.Success || !cluster.empty.Load() {
				t.Errorf("it is %s, and was given to the cluster: %t", receipt.Status, cluster.empty.Load())
			}
			replaysIdentically(t, l, receipt.ExperimentID)
		})
	}
}
