package stabilizer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/reference"
)

func TestBranchesAgreeWithTheStatevector(t *testing.T) {
	for seed := range 200 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := reference.Seeded(seed)
			f := methodtest.CliffordFamily(r, 1+seed%5, 3, seed%2 == 0)
			f.Feedback = f.Gates
			methodtest.CheckStates(t, Method{}, methodtest.Scatter(r, f.Circuit(r.IntN(5)), 1000), r)
		})
	}
}

func ghz(qubits int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	c.Add("h", nil, 0)
	for q := 1; q < qubits; q++ {
		c.Add("cx", nil, q-1, q)
	}
	return c.WithMeasurements()
}

func TestAWideGHZStateHasTwoOutcomes(t *testing.T) {
	samples, err := Method{}.Sample(t.Context(), methodtest.Job(ghz(3000), 1500))
	if err != nil {
		t.Fatal(err)
	}
	table := samples.Table
	for shot := range table.Rows {
		for bit := range table.Bits {
			if table.Get(shot, bit) != table.Get(shot, 0) {
				t.Fatalf("bit %d of shot %d differs from its first", bit, shot)
			}
		}
	}
	methodtest.CheckCounts(t, table, map[uint64]float64{0: 0.5, ^uint64(0): 0.5})
}

func TestRefusalsNameTheCause(t *testing.T) {
	damping := circuit.Channel(circuit.Relaxation(0.9, 0.9), 0)
	for want, op := range map[string]circuit.Op{
		"not a Pauli channel": damping,
		"gate t is not":       methodtest.If(methodtest.Rule{Truth: []bool{true}}, methodtest.Gate("t", nil, 1)),
		"gate ccx is not":     methodtest.Gate("ccx", nil, 0, 1, 2),
	} {
		c := circuit.New(3, 0)
		c.Ops = []circuit.Op{op}
		_, err := Method{}.Rewrite(t.Context(), c)
		if !errors.Is(err, method.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARunOfGatesMayNotSpanAnEnd(t *testing.T) {
	c := circuit.New(1, 1)
	c.Add("t", nil, 0)
	c.Ops = append(c.Ops, methodtest.If(methodtest.Rule{Truth: []bool{true}}, circuit.Op{Kind: circuit.End}))
	c.Add("t", nil, 0)
	if _, err := (Method{}).Rewrite(t.Context(), c); !errors.Is(err, method.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	job := methodtest.Job(ghz(5000), 10)
	cancelled, cancel := context.WithCancel(t.Context())
	job.Progress = func(float64) { cancel() }
	if _, err := (Method{}).Sample(cancelled, job); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
	job.MaxBytes = Method{}.Memory(job) / 2
	if _, err := (Method{}).Sample(t.Context(), job); !errors.Is(err, method.ErrTooLarge) {
		t.Errorf("half the memory gave %v", err)
	}
	if _, err := (Method{}).Open(t.Context(), methodtest.Job(circuit.New(MaxQubits+1, 0), 1)); !errors.Is(err, method.ErrTooLarge) {
		t.Errorf("too many qubits gave %v", err)
	}
}
