package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qlab/qlab/lab"
)

var update = flag.Bool("update", false, "rewrite the snapshots and the generated documents")

// snapshot compares text with a file, named from the top of the project.
func snapshot(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("..", "..", name)
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(path)
	if changes := diff.Diff(name, bytes.ReplaceAll(kept, []byte("\r\n"), []byte("\n")), "now", []byte(text)); err != nil || changes != nil {
		t.Errorf("%s is out of date (%v). Whatever was released must stay; if it does, run go test ./cmd/qlab -update\n%s", name, err, changes)
	}
}

func sortedLines(lines []string) string {
	slices.Sort(lines)
	return strings.Join(lines, "\n") + "\n"
}

func TestToolsKeepTheirSchemas(t *testing.T) {
	tools := lab.Tools()
	for _, tool := range tools {
		text, err := json.MarshalIndent(object{
			"group": tool.Group, "input": tool.InputSchema(), "output": tool.OutputSchema(),
			"hints": object{"read_only": tool.ReadOnly, "destructive": tool.Destructive, "idempotent": tool.Idempotent},
		}, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		snapshot(t, "testdata/promises/tools/"+tool.Name+".json", string(text)+"\n")
	}
	if kept, err := os.ReadDir("../../testdata/promises/tools"); len(kept) != len(tools) {
		t.Errorf("there are %d tools, but %d were promised (%v)", len(tools), len(kept), err)
	}
}

func TestCommandsKeepTheirFlags(t *testing.T) {
	var lines []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			line := cmd.CommandPath() + " --" + f.Name + " " + f.Value.Type()
			if f.Shorthand != "" {
				line += " -" + f.Shorthand
			}
			if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
				line += " = " + f.DefValue
			}
			lines = append(lines, line)
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).rootCommand())
	snapshot(t, "testdata/promises/flags.txt", sortedLines(lines))
}
