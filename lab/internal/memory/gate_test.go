package memory

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const gib = 1 << 30

// gateWith stands for a process that always sees that much free, as one does
// until admitted runs touch their pages.
func gateWith(dir string, free int64) *Gate {
	g := NewGate(dir, 0)
	g.measure = func() capacity { return capacity{free, 16 * gib, machine} }
	return g
}

type request struct {
	waiting chan string
	done    chan error
	release func()
}

func ask(ctx context.Context, g *Gate, need int64) *request {
	r := &request{waiting: make(chan string, 1), done: make(chan error, 1)}
	go func() {
		var err error
		r.release, err = g.Reserve(ctx, need, func(reason string) { r.waiting <- reason })
		r.done <- err
	}()
	return r
}

func (r *request) mustWait(t *testing.T) *request {
	t.Helper()
	select {
	case <-r.waiting:
	case err := <-r.done:
		t.Fatalf("it did not wait: %v", err)
	}
	return r
}

func (r *request) mustEnter(t *testing.T) *request {
	t.Helper()
	select {
	case reason := <-r.waiting:
		t.Fatalf("it is %s", reason)
	case err := <-r.done:
		if err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestWideRunsTakeTurnsAcrossGatesWhileSmallOnesPass(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	a, b := gateWith(dir, 7*gib), gateWith(dir, 7*gib)
	first := ask(ctx, a, 4*gib).mustEnter(t)
	second := ask(ctx, b, 4*gib).mustWait(t)
	// This one would fit, but passing could keep the second waiting for ever.
	third := ask(ctx, a, gib).mustWait(t)
	ask(ctx, b, 64<<20).mustEnter(t).release()

	first.release()
	second.mustEnter(t)
	third.mustEnter(t).release()
	second.release()
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the ledger still has %v", left)
	}
}

func TestCancelledRunLeavesTheLine(t *testing.T) {
	g := gateWith(t.TempDir(), 7*gib)
	defer ask(t.Context(), g, 4*gib).mustEnter(t).release()
	ctx, cancel := context.WithCancel(t.Context())
	waiter := ask(ctx, g, 4*gib).mustWait(t)
	cancel()
	if err := <-waiter.done; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	ask(t.Context(), g, gib).mustEnter(t).release()
}

func TestRunThatCanNeverFitIsRefusedByName(t *testing.T) {
	limited := gateWith(t.TempDir(), 7*gib)
	limited.limit = 2 * gib
	for want, g := range map[string]*Gate{"the 3.0 GiB that this machine has free (of 16 GiB)": gateWith(t.TempDir(), 3*gib), "2.0 GiB set by --max-memory": limited} {
		for _, err := range []error{g.Check(4 * gib), <-ask(t.Context(), g, 4*gib).done, g.Check(1<<63 - 1)} {
			if _, short := errors.AsType[*Shortage](err); !short || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want a shortage of %s", err, want)
			}
		}
	}
}

func TestRunWaitsForMemoryThatAnotherHasTouched(t *testing.T) {
	dir := t.TempDir()
	defer ask(t.Context(), gateWith(dir, 7*gib), 4*gib).mustEnter(t).release()
	if err := gateWith(dir, 3*gib).Check(4 * gib); err != nil {
		t.Errorf("it will fit once the other has ended, but: %v", err)
	}
}

func TestDeadProcessHoldsNoMemory(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "6442450944_7516192768_0dead"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	ask(t.Context(), gateWith(dir, 7*gib), 4*gib).mustEnter(t).release()
}

func TestThisMachineIsMeasured(t *testing.T) {
	if have := measure(); have.free <= 0 || have.free > have.total {
		t.Errorf("got %+v", have)
	}
}
