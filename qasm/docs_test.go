package qasm_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/sim/circuit"
)

const languagePage = "../docs/language.md"

func gateTable() string {
	table := "| Gate | Also | Qubits | In | What it does |\n|---|---|---|---|---|\n"
	for _, g := range circuit.Gates() {
		call, aliases, files := g.Name, "", []string{}
		if len(g.Params) > 0 {
			call += "(" + strings.Join(g.Params, ", ") + ")"
		}
		if len(g.Aliases) > 0 {
			aliases = "`" + strings.Join(g.Aliases, "`, `") + "`"
		}
		if compile.Provides("qelib1.inc", g.Name) {
			files = append(files, "2")
		}
		if compile.Provides("stdgates.inc", g.Name) || g.Name == "gphase" {
			files = append(files, "3")
		}
		table += fmt.Sprintf("| `%s` | %s | %d | %s | %s |\n", call, aliases, g.Qubits, strings.Join(files, ", "), g.Help)
	}
	return table
}

func readPage(t *testing.T) string {
	page, err := os.ReadFile(languagePage)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

func TestGateTableIsCurrent(t *testing.T) {
	const marker = "<!-- The rest is generated: go test ./qasm -update -->\n\n"
	prose, table, _ := strings.Cut(readPage(t), marker)
	if *update {
		if err := os.WriteFile(languagePage, []byte(prose+marker+gateTable()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != gateTable() {
		t.Error("the gate table is stale: run go test ./qasm -update")
	}
}

func TestProgramsOnThePageCompileCleanly(t *testing.T) {
	programs := regexp.MustCompile("(?s)```qasm\n(.*?)```").FindAllStringSubmatch(readPage(t), -1)
	if len(programs) == 0 {
		t.Fatal("the page has no programs")
	}
	for _, program := range programs {
		if _, diagnostics := qasm.Check(program[1], qasm.Options{}); len(diagnostics) > 0 {
			t.Error(rendered(program[1], diagnostics))
		}
	}
}
