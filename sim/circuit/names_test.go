package circuit

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"h", "cx", "rx", "swap", "shots", "center_freq", "num_points", "θ1"}
	for typed, want := range map[string]string{
		"H": "h", "cxx": "cx", "sawp": "swap", "shot": "shots", "centre_freq": "center_freq",
		"freq": "center_freq", "numPoints": "num_points", "θ2": "θ1",
		"q": "", "": "", "banana": "", strings.Repeat("shots", 100): "",
	} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	c := New(2, 2)
	c.QubitRegisters = append(c.QubitRegisters, Register{Name: "ancilla", Offset: 2, Size: 1, Scalar: true})
	c.Variables = []Variable{{Register: Register{Name: "k", Offset: 2, Size: 8}}}
	got := strings.Join([]string{c.QubitName(1), c.QubitName(2), c.BitName(1), c.BitName(5), c.BitName(10)}, " ")
	if want := "q[1] ancilla c[1] k[3] "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
