package qasm_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

// gateChain defines g0 to gN, each made of the one before by a format.
func gateChain(height int, format string) string {
	var text strings.Builder
	for i := 1; i <= height; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

func nest(open, middle, closing string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
}

const doubling = "gate g%d a { g%d a; g%[2]d a; }"

func TestLimits(t *testing.T) {
	for name, test := range map[string]struct {
		source, want string
		slow         bool
	}{
		"exponential gates":      {source: "gate g0 a { x a; }" + gateChain(100, doubling) + "g100 q;", want: "10 million"},
		"exponential by loops":   {source: "gate g0 a { x a; }" + gateChain(20, doubling) + "for int i in [0:99] g20 q;", want: "10 million"},
		"exponential in a shot":  {source: "gate g0 a { x a; }" + gateChain(100, doubling) + "pow(2) @ g100 q;", want: "10 million"},
		"power of a wide gate":   {source: "qubit[8] r; gate g a,b,c,d,e,f,i,j { x a; } pow(0.5) @ g r[0],r[1],r[2],r[3],r[4],r[5],r[6],r[7];", want: "limit of 7"},
		"exponential calls":      {source: "def g0() { }" + gateChain(60, "def g%d() { g%d(); g%[2]d(); }") + "g60();", want: "limit", slow: true},
		"endless loop":           {source: "while (true) { x q; }", want: "never ends"},
		"endless measuring":      {source: "bit c; while (true) { c = measure q; }", want: "never ends"},
		"endless counting":       {source: "int i; while (i >= 0) { x q; i += 1; }", want: "10 million", slow: true},
		"a break never taken":    {source: "bit c; for int i in [0:1000000000] { h q; measure q; if (c) break; }", want: "10 million", slow: true},
		"long loop":              {source: "for int i in [0:9223372036854775807] x q;", want: "10 million"},
		"endless recursion":      {source: "def f(int n) -> int { return f(n + 1) + f(n); } f(0);", want: "limit of 256"},
		"deep gates":             {source: "gate g0 a { x a; }" + gateChain(300, "gate g%d a { g%d a; }"), want: "limit of 256"},
		"deep parentheses":       {source: "rx(" + nest("(", "1", ")", 100_000) + ") q;", want: "limit of 256"},
		"deep signs":             {source: "rx(" + nest("-", "1", "", 100_000) + ") q;", want: "limit of 256"},
		"deep powers":            {source: "rx(" + nest("1**", "1", "", 100_000) + ") q;", want: "limit of 256"},
		"deep blocks":            {source: nest("{", "", "}", 100_000), want: "limit of 256"},
		"deep branches":          {source: nest("if (true) ", "x q;", "", 100_000), want: "limit of 256"},
		"deep modifiers":         {source: nest("inv @ ", "x q;", "", 100_000), want: "limit of 256"},
		"long sum":               {source: "rx(" + nest("1+", "1", "", 100_000) + ") q;", want: "limit of 10000"},
		"deep in every way":      {source: "def f() -> int { return f()" + nest("+1", "", "", 9000) + "; } f();", want: "limit of 50000"},
		"huge bit register":      {source: "bit[4000000000] c;", want: "limit of 65536"},
		"many bit registers":     {source: "bit[60000] c; bit[60000] d;", want: "limit of 65536"},
		"huge array":             {source: "array[int, 1000, 1000, 1000] a;", want: "limit of 1048576"},
		"huge number":            {source: "int n = 9**9**9;", want: "limit of 65536"},
		"huge shift":             {source: "int n = 1 << 4000000000;", want: "limit of 65536"},
		"doubling alias":         {source: "bit[2] g0;" + gateChain(60, "let g%d = g%d ++ g%[2]d;"), want: "limit of 65536"},
		"doubling formula":       {source: "gate g(t) a { float s = t; for int i in [0:99] s = s + s; rx(s) a; }", want: "limit"},
		"huge source":            {source: strings.Repeat(" ", 16<<20), want: "16 MiB"},
		"a great many errors":    {source: strings.Repeat("foo q;\n", 100_000), want: "limit of 100 errors"},
		"a great many bad bytes": {source: strings.Repeat("\x01;", 100_000), want: "limit of 100 errors"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.slow && testing.Short() {
				t.Skip("takes millions of steps")
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			c, got := qasm.Compile(header+"qubit q;\n"+test.source, qasm.Options{})
			runtime.ReadMemStats(&after)
			got = slices.DeleteFunc(got, func(d qasm.Diagnostic) bool { return d.Severity != "error" })
			if c != nil || len(got) != 1 && len(got) != 100 || !strings.Contains(got[len(got)-1].Message, test.want) {
				t.Errorf("want one error with %q, got %+v", test.want, got[:min(len(got), 3)])
			}
			if grown := (after.Sys - before.Sys) >> 20; grown > 300 {
				t.Errorf("the refusal took %d MiB", grown)
			}
		})
	}
}

func TestWithinTheLimits(t *testing.T) {
	for name, test := range map[string]struct {
		source string
		gates  int
	}{
		"256 parentheses":   {"rx(" + nest("(", "1", ")", 256) + ") q;", 1},
		"256 blocks":        {nest("{", "x q;", "}", 256), 1},
		"a long else-if":    {nest("if (false) { } else ", "x q;", "", 1000), 1},
		"a long sum":        {"rx(" + nest("1+", "1", "", 5000) + ") q;", 1},
		"empty gates":       {"gate g0 a { }" + gateChain(200, doubling) + "g200 q;", 0},
		"built in two goes": {"gate g0 a { x a; }" + gateChain(19, doubling) + "g19 q; h q;", 1<<19 + 1},
	} {
		if got := mustCompile(t, header+"qubit q;"+test.source, qasm.Options{}).NumGates(); got != test.gates {
			t.Errorf("%s: %d gates, want %d", name, got, test.gates)
		}
	}
}
