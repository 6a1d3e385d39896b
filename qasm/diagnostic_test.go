package qasm_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

func faultyProgram(file txtar.File) (written, source, reported string) {
	written, reported, _ = strings.Cut(string(file.Data), "=>\n")
	if rest, ok := strings.CutPrefix(written, "+"); ok {
		return written, header + "qubit[2] q;\nbit[2] c;\n" + rest, reported
	}
	return written, written, reported
}

func TestDiagnostics(t *testing.T) {
	archive, gateList := readArchive(t, "diagnostics.txtar"), regexp.MustCompile(`(Supported gates: ).*`)
	for i, file := range archive.Files {
		written, source, want := faultyProgram(file)
		c, diagnostics := qasm.Compile(source, qasm.Options{})
		got := gateList.ReplaceAllString(rendered(source, diagnostics), "$1…")
		archive.Files[i].Data = []byte(written + "=>\n" + got)
		if got != want && !*update {
			t.Errorf("%s: got\n%s\nwant\n%s", file.Name, got, want)
		}
		if (c == nil) != strings.Contains(got, ": error: ") {
			t.Errorf("%s: there must be a circuit exactly when there is no error", file.Name)
		}
	}
	if *update {
		if err := os.WriteFile(testdata+"diagnostics.txtar", txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCodes(t *testing.T) {
	for statement, want := range map[string]string{
		"foo q;": "INVALID_GATE", "h q[1];": "QUBIT_OUT_OF_RANGE", "h q": "INVALID_CIRCUIT", "h q;": "NO_MEASUREMENT",
	} {
		if _, got := qasm.Compile(header+"qubit[1] q;"+statement, qasm.Options{}); len(got) != 1 || got[0].Code != want {
			t.Errorf("%s gave %+v, want %s", statement, got, want)
		}
	}
}

func TestUnknownGateListsTheSupportedOnes(t *testing.T) {
	_, got := qasm.Compile("qubit q; foo q;", qasm.Options{})
	for _, g := range circuit.Gates() {
		if !strings.Contains(got[0].Message+",", " "+g.Name+",") {
			t.Errorf("%s is missing from %q", g.Name, got[0].Message)
		}
	}
}

func TestRenderIsShortAndHarmless(t *testing.T) {
	source := "qubit q; /* \x1b[2J\u202e" + strings.Repeat("long ", 5000) + "\a */ \x1b " + strings.Repeat("id q; ", 5000)
	_, diagnostics := qasm.Compile(source, qasm.Options{})
	text := diagnostics[0].Render("a\x1b.qasm", source)
	if len(text) > 400 || strings.ContainsAny(text, "\x1b\a\u202e") {
		t.Errorf("rendered as %q", text)
	}
}
