package main

import (
	"strings"
	"testing"
)

func TestAProgramThatCannotBeReadIsRefusedInJSON(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("main.qasm", header+`include "absent.inc";`)
	for _, args := range [][]string{{"run", "main.qasm"}, {"validate", "main.qasm"}, {"run", "absent.qasm"}, {"sweep", "main.qasm", "theta=0,1"}} {
		result := s.run(append(args, "--json")...)
		refusal := parseObject(t, result.stdout)
		if result.status != exitFailure || refusal.text("code") != "INVALID_CIRCUIT" || !strings.Contains(refusal.text("error"), "absent.") {
			t.Errorf("%v: %+v", args, result)
		}
	}
}

func TestInstallPrintsWhatElseTheClientNeeds(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.fails(0, "trust", "install", "gemini")
	s.fails(0, "trust", "install", "codex", "--scope", "project")
}
