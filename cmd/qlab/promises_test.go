package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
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

func TestPackagesKeepTheirExportedNames(t *testing.T) {
	compiled := map[string]string{}
	var public []string
	for _, p := range listPackages(t, "-export", "-deps", ".") {
		compiled[p.ImportPath] = p.Export
		if strings.HasPrefix(p.ImportPath, module) && p.Name != "main" && !strings.Contains(p.ImportPath, "/internal") {
			public = append(public, p.ImportPath)
		}
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var lines []string
	for _, path := range public {
		p, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			for _, line := range describeName(p.Scope().Lookup(name)) {
				lines = append(lines, strings.TrimPrefix(path, module)+"."+line)
			}
		}
	}
	snapshot(t, "testdata/promises/api.txt", sortedLines(lines))
}

// describeName gives a line for an exported name, and one for each of its fields and methods.
func describeName(o types.Object) (lines []string) {
	show := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	if _, isType := o.(*types.TypeName); !o.Exported() {
		return nil
	} else if !isType {
		return []string{o.Name() + " " + show(o.Type())}
	}
	var addFields func(types.Type)
	addFields = func(t types.Type) {
		for f := range t.Underlying().(*types.Struct).Fields() {
			if _, isStruct := f.Type().Underlying().(*types.Struct); f.Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s", o.Name(), f.Name(), show(f.Type())))
			} else if f.Embedded() && isStruct {
				addFields(f.Type())
			}
		}
	}
	if _, isStruct := o.Type().Underlying().(*types.Struct); isStruct {
		lines = append(lines, o.Name()+" struct")
		addFields(o.Type())
	} else {
		lines = append(lines, o.Name()+" "+show(o.Type().Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", o.Name(), method.Obj().Name(), show(method.Type())))
		}
	}
	return lines
}
