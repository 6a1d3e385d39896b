package qasm_test

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A sampler is a context that notes the live heap at every few checks for cancellation.
type sampler struct {
	context.Context
	checks int
	peak   int64
}

func (s *sampler) Err() error {
	s.checks++
	if s.checks%8 == 0 {
		s.peak = max(s.peak, liveBytes())
	}
	return nil
}

func TestCompilingKeepsToItsMemory(t *testing.T) {
	const limit = 16 << 20
	for name, test := range map[string]struct {
		source string
		fits   bool
	}{
		"a long loop":         {source: "for int i in [1:200000] { h q[0]; cx q[0], q[1]; }"},
		"doubling gates":      {source: "gate g0 a { x a; }" + gateChain(23, doubling) + "g23 q[0];"},
		"a long gate":         {source: "gate g a {" + strings.Repeat("x a;\n", 400_000) + "} g q;"},
		"a long subroutine":   {source: "def f(qubit a) {" + strings.Repeat("x a;\n", 400_000) + "}"},
		"many statements":     {source: strings.Repeat("x q;\n", 200_000)},
		"many conditions":     {source: "bit c = measure q[0]; for int i in [1:100000] if (c == 1) x q;"},
		"a large array":       {source: "array[int, 1000000] a;"},
		"a loop that fits":    {source: "for int i in [1:100000] rx(i) q[0];", fits: true},
		"a gate that fits":    {source: "gate g a {" + strings.Repeat("x a;\n", 60_000) + "} g q[0];", fits: true},
		"statements that fit": {source: strings.Repeat("x q[0];\n", 100_000), fits: true},
	} {
		t.Run(name, func(t *testing.T) {
			source, ctx := header+"qubit[2] q;"+test.source, &sampler{Context: t.Context()}
			before := liveBytes()
			c, diagnostics := qasm.CompileContext(ctx, source, qasm.Options{MaxMemory: limit})
			if used := max(ctx.peak, liveBytes()) - before; used > limit*5/4 {
				t.Errorf("compiling held %d MiB", used>>20)
			}
			if (c != nil) != test.fits || !test.fits && (len(diagnostics) != 1 || diagnostics[0].Code != "OUT_OF_MEMORY") {
				t.Errorf("got %+v", diagnostics)
			}
		})
	}
}

func TestCompilingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, source := range []string{"int i; while (i >= 0) { i += 1; }", "def f() {" + strings.Repeat("x q;", 100_000) + "}"} {
		c, diagnostics := qasm.CheckContext(ctx, source, qasm.Options{})
		if c != nil || len(diagnostics) != 1 || diagnostics[0].Code != "CANCELLED" {
			t.Errorf("got %+v", diagnostics)
		}
	}
}

// A long body is compiled as it is parsed, and must behave as a short one does.
func TestALongGateBody(t *testing.T) {
	padding := "/*" + strings.Repeat(" ", 1<<16) + "*/\n"
	for _, source := range []string{
		"gate g(t) a, b { @\nfloat u = t / 2; for int i in [0:1] { rx(u) a; } cx a, b; } qubit[2] q; g(0.3) q[1], q[0]; int u;",
		"gate g a { @\nx b; foo a; x a } qubit q; g q;",
		"gate h a { @\nx a; } qubit q; h q;",
		"gate g a { @\nx a; measure a; g a; }",
	} {
		var results [2]string
		for i, filler := range []string{"\n", padding} {
			c, diagnostics := qasm.Compile(header+strings.Replace(source, "@", filler, 1), qasm.Options{})
			for _, d := range diagnostics {
				results[i] += d.Message + "\n"
			}
			if c != nil {
				results[i] += qasm.Print(c)
			}
		}
		if results[0] != results[1] {
			t.Errorf("a short body gives\n%s\nand a long one\n%s", results[0], results[1])
		}
	}
}
