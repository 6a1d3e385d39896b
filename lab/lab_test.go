package lab

import (
	"encoding/json"
	"testing"
)

type object = map[string]any

const (
	qasmHeader  = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n"
	bellProgram = qasmHeader + "qubit[2] q;\nbit[2] c;\nh q[0];\ncx q[0], q[1];\nc = measure q;\n"
)

// openLab opens a lab until the test ends, in a new directory unless config has one.
func openLab(t testing.TB, config Config) *Lab {
	t.Helper()
	if config.DataDir == "" {
		config.DataDir = t.TempDir()
	}
	l, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

// ask calls a tool that must reply.
func ask[R any](t testing.TB, l *Lab, tool string, arguments any) (reply R) {
	t.Helper()
	var text json.RawMessage
	err := Ask(t.Context(), l, tool, arguments, &text)
	if err == nil {
		err = json.Unmarshal(text, &reply)
	}
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	return reply
}

// refusalOf calls a tool that must refuse.
func refusalOf(t testing.TB, l *Lab, tool string, arguments any) *Error {
	t.Helper()
	var reply json.RawMessage
	err := Ask(t.Context(), l, tool, arguments, &reply)
	if err == nil {
		t.Fatalf("%s was not refused: %.300s", tool, reply)
	}
	return AsError(err)
}

func TestEveryToolThatRunsSomethingTakesTheSameOptions(t *testing.T) {
	for _, tool := range Tools() {
		var arguments struct{ Properties object }
		if err := json.Unmarshal(tool.InputSchema(), &arguments); err != nil {
			t.Fatal(err)
		}
		runs := tool.kind != "" && tool.kind != kindValidation || arguments.Properties["background"] != nil
		for _, option := range []string{"notes", "tags", "plot", "background", "limit"} {
			if runs && arguments.Properties[option] == nil {
				t.Errorf("%s lacks %s", tool.Name, option)
			}
		}
	}
}
