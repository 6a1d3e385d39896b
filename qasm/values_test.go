package qasm_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// Each row is "type | variables | expression | value".
const valueTable = `
int | int a = 7; int b = -2; | a / b * 10 + a % b | -29
int | int a = 2; | -a ** 2 + a ** 3 ** 2 | 508
float | int a = 2; | a ** -1 | 0.5
int | int a = 6; | a & 3 ^ 1 << 2 | 6
int | int a = 0x1F; | a + 0b1_0 + 0o10 + 010 + 1_000 | 1051
int | float x = -2.7; | int(x) | -2
int[4] | int a = 7; | a + 1 | -8
uint[4] | int a = -1; | a | 15
uint[64] | int a = -1; | a | 18446744073709551615
int | int a = 9223372036854775807; | a + 1 | -9223372036854775808
uint[100] | uint[100] a = 1; | (a << 99) + (a << 100) | 633825300114114700748351602688
int | uint[4] a = 5; | ~a | 10
int | int[4] a = -8; | a >> 1 | -4
int | uint[4] a = 15; | a + a | 30
int | bit[4] c = "1110"; | int[4](c) * 100 + uint[4](c) | -186
bit[4] | int a = -3; | bit[4](a) | 1101
bit[4] | bit[4] c = "1001"; | rotl(c, 1) | 0011
bit[4] | bit[4] c = "1001"; | rotr(c, 5) | 1100
bit[4] | bit[4] c = "1001"; | ~c ^ (c << 1) | 0100
int | bit[2] c = "01"; | ~(c ^ 3) + (c|8) | 10
bit[3] | bit[4] c = "1100"; | c[3:-1:1] | 011
bit[2] | int[8] a = -2; | a[{-1, 0}] | 01
int | bit[70] c = 2**69 + 5; | popcount(c) | 3
bool | bit b = 1; int a = 0; | b && !a || 1 / a == 0 | true
bool | int a = 3; | a in {0, 3} && !(a + 1 in {3}) | true
bool | float x = 0.5; | bool(x) && x <= 0.5 && x > 0 && x != 1 | true
float | float x = 2; | sqrt(x * 8) + floor(-0.5) + ceiling(x / 8) + mod(7.5, x) + pow(x, 3) | 13.5
float | float x = 1; | log(exp(x)) + cos(x - 1) + arccos(x) + sin(0) + arctan(x) * 4 - pi | 2
float[32] | float x = 0.1; | x | 0.10000000149011612
bit[4] | angle[4] a = 7 * pi / 8; | bit[4](a) | 0111
bit[4] | angle[4] a = -pi / 2; | bit[4](a + a) | 1000
bit[4] | angle[4] a = pi / 8; | bit[4](-a * 3) | 1101
bit[4] | angle[4] a = pi; | bit[4](a / 4 + (a >> 3)) | 0011
bit[6] | angle[2] a = pi / 2; angle[6] b = pi / 32; | bit[6](a + b) | 010001
bit[8] | float x = 2 * pi * 127 / 512; | bit[8](angle[8](x)) | 01000000
uint | angle[4] a = pi; angle[4] b = pi / 4; | a / b | 4
bool | angle a = 5 * pi / 2; | a == pi / 2 && a < 2 * pi | true
float | bit[2] c = "11"; | angle[2](c) / pi | 1.5
complex | complex z = 1 + 2im; | z * z - 1.5 im | -3+2.5im
float | complex[float[64]] z = 3 - 4im; | real(z / 1im) + imag(z) + abs(z) | -3
float | duration d = 1ms; | (d + 2 * 500us) / 1ms | 2
`

// TestValues computes each expression before the run, during it, and from the
// printed form of the latter.
func TestValues(t *testing.T) {
	declaration := regexp.MustCompile(`(\S+) (\w+) = ([^;]*);`)
	for row := range strings.Lines(strings.TrimSpace(valueTable)) {
		parts := strings.Split(strings.TrimSpace(row), " | ")
		typ, variables, expression, want := parts[0], parts[1], parts[2], parts[3]
		program := func(variables string) *circuit.Circuit {
			source := fmt.Sprintf("%squbit q; x q; bit m = measure q; %s output %s r; r = %s;", header, variables, typ, expression)
			return mustCompile(t, source, qasm.Options{})
		}
		during := program(declaration.ReplaceAllString(variables, "$1 $2; if (m) $2 = $3;"))
		for when, c := range map[string]*circuit.Circuit{
			"before": program(variables), "during": during, "printed": mustCompile(t, qasm.Print(during), qasm.Options{}),
		} {
			if got := run(t, c).Outputs["r"]; got[want] != shots {
				t.Errorf("%s: %s %s gave %v, want %s", when, variables, expression, got, want)
			}
		}
	}
}

func TestInputs(t *testing.T) {
	for _, test := range []struct {
		typ   string
		given any
		want  string
	}{
		{"float", json.Number("-1.5e-3"), "-0.0015"},
		{"float", "1/2", "0.5"},
		{"uint[64]", json.Number("18446744073709551615"), "18446744073709551615"},
		{"int", 5.0, "5"},
		{"bit[4]", "0011", "0011"},
		{"bit[4]", 5, "0101"},
		{"bool", true, "true"},
		{"complex", []any{1, -2}, "1-2im"},
		{"array[int, 2]", "[1, 2]", "{1, 2}"},
		{"int", 2.5, "does not fit the type int"},
		{"uint[2]", 4, "does not fit the type uint[2]"},
		{"uint", -1, "does not fit the type uint"},
		{"bit[2]", "101", "the sizes differ"},
		{"float", "NaN", "not a finite value"},
		{"float", "1; qubit q", "not a finite value"},
		{"float", "measure $0", "not a finite value"},
		{"float", nil, "not a finite value"},
		{"array[int, 2]", []any{1}, "a list of 2 values"},
	} {
		source := fmt.Sprintf("input %s v; output %[1]s r; r = v; qubit q;", test.typ)
		c, diagnostics := qasm.Compile(source, qasm.Options{Inputs: map[string]any{"v": test.given}})
		if c == nil {
			if !strings.Contains(diagnostics[0].Message, test.want) {
				t.Errorf("%s given %v: %s, want %s", test.typ, test.given, diagnostics[0].Message, test.want)
			}
		} else if got := run(t, c).Outputs["r"]; got[test.want] != shots {
			t.Errorf("%s given %v is %v, want %s", test.typ, test.given, got, test.want)
		}
	}
}

func TestUnknownInputNamesTheNearest(t *testing.T) {
	c, diagnostics := qasm.Check("input float theta; qubit q;", qasm.Options{Inputs: map[string]any{"thet": 1}})
	if c != nil || !strings.Contains(diagnostics[0].Message, "did you mean 'theta'?") {
		t.Errorf("got %+v", diagnostics)
	}
}

func TestCheckLeavesInputsOpen(t *testing.T) {
	const source = header + `input float theta; input int n; qubit[3] q;
		rx(theta) q[0]; for int i in [0:n] h q[1]; x q[0:n];`
	if c, diagnostics := qasm.Check(source, qasm.Options{}); c == nil || c.NumGates() != 2 {
		t.Errorf("want a circuit of the 2 gates that can be counted:\n%s", rendered(source, diagnostics))
	}
	if c, _ := qasm.Check(source+"h q[3];", qasm.Options{}); c != nil {
		t.Error("an index out of range passed")
	}
}
