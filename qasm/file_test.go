package qasm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/qlab/qlab/qasm"
)

const saved = "OPENQASM 2.0;\ninclude \"qelib1.inc\"; // déjà vu\nqreg q[2];\nrx(-1/2) q[0];\ncx q[0], q[1];\n"

func TestSavedFormsGiveTheSameCircuit(t *testing.T) {
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(strings.ReplaceAll(saved, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := qasm.Print(mustCompile(t, saved, qasm.Options{}))
	for name, form := range map[string]struct {
		raw string
		// text says that the form can also arrive in a tool call, undecoded.
		text bool
	}{
		"byte-order mark":     {"\ufeff" + saved, true},
		"CRLF":                {strings.ReplaceAll(saved, "\n", "\r\n"), true},
		"CR":                  {strings.ReplaceAll(saved, "\n", "\r"), true},
		"no last newline":     {strings.TrimSpace(saved), true},
		"non-breaking spaces": {strings.ReplaceAll(saved, " ", "\u00a0"), true},
		"spaces of no width":  {strings.ReplaceAll(saved, ";", "\u200b;"), true},
		"word processor":      {strings.NewReplacer(`"q`, "“q", `c"`, "c”", "-", "−").Replace(saved), true},
		"Ctrl-Z":              {saved + "\x1a", false},
		"PowerShell":          {encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), false},
		"UTF-16BE":            {encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)), false},
		"UTF-16LE, no mark":   {encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), false},
		"UTF-16BE, no mark":   {encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)), false},
		"UTF-32":              {encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)), false},
		"Windows-1252":        {strings.ReplaceAll(encode(charmap.Windows1252), " ", "\xa0"), false},
	} {
		t.Run(name, func(t *testing.T) {
			decoded, err := qasm.Decode([]byte(form.raw))
			if err != nil {
				t.Fatal(err)
			}
			sources := []string{decoded}
			if form.text {
				sources = append(sources, form.raw)
			}
			for _, source := range sources {
				c := mustCompile(t, source, qasm.Options{})
				if got := qasm.Print(c); got != want || c.Ops[1].Line != 5 {
					t.Errorf("the last gate is on line %d of\n%s", c.Ops[1].Line, got)
				}
			}
		})
	}
}

func TestDecodeRefusesBinary(t *testing.T) {
	if _, err := qasm.Decode([]byte("QISKIT\x0c\x01\x02\x00\x00")); err == nil || !strings.Contains(err.Error(), "binary") {
		t.Errorf("got %v", err)
	}
}

func writeFiles(t *testing.T, files map[string]string) (main string) {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "main.qasm")
}

func TestReadFileResolvesIncludesBesideTheFile(t *testing.T) {
	source, err := qasm.ReadFile(writeFiles(t, map[string]string{
		"main.qasm":     header + "// include \"absent.inc\";\ninclude \"lib/outer.inc\"; qubit q; outer q;",
		"lib/outer.inc": "\ufeffinclude 'inner.inc';\r\ngate outer a { inner a; } // no last newline",
		"lib/inner.inc": "gate inner a { x a; }",
		"stdgates.inc":  "never read",
	}))
	if err != nil {
		t.Fatal(err)
	}
	expectOutcomes(t, mustCompile(t, source, qasm.Options{}), map[string]float64{"1": 1})
}

func TestFaultsAreNamedByTheirOwnFileAndLine(t *testing.T) {
	source, err := qasm.ReadFile(writeFiles(t, map[string]string{
		"main.qasm":    header + "qubit q; h p; include \"lib/mine.inc\"; x q[4];\ncx q;",
		"lib/mine.inc": "// gates\n\ngate g a { rx a; }\n",
	}))
	if err != nil {
		t.Fatal(err)
	}
	_, diagnostics := qasm.Compile(source, qasm.Options{})
	got := rendered(source, diagnostics)
	for _, want := range []string{
		"test.qasm:2:12: ", " 2 | qubit q; h p;\n", "lib/mine.inc:3:12: ", " 3 | gate g a { rx a; }\n",
		"test.qasm:2:43: ", " x q[4];\n", "test.qasm:3:1: ", " 3 | cx q;\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from\n%s", want, got)
		}
	}
}

func TestBadIncludes(t *testing.T) {
	for want, files := range map[string]map[string]string{
		`main.qasm:2:1: cannot include "absent.inc"`: {"main.qasm": "\ninclude \"absent.inc\";"},
		"includes itself":    {"main.qasm": `include "a.inc";`, "a.inc": `include "./main.qasm";`},
		"not a regular file": {"main.qasm": `include ".";`},
		"1000 includes":      {"main.qasm": strings.Repeat(`include "a.inc";`, 40), "a.inc": strings.Repeat(`include "b.inc";`, 40), "b.inc": ""},
	} {
		if _, err := qasm.ReadFile(writeFiles(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCompileReadsNoFile(t *testing.T) {
	path := writeFiles(t, map[string]string{"main.qasm": "gate secret a { }"})
	if c, _ := qasm.Compile(`include "`+path+`"; qubit q; secret q;`, qasm.Options{}); c != nil {
		t.Error("the file was read")
	}
}
