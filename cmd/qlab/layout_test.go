package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/qlab/qlab/"

type goPackage struct {
	ImportPath, Name, Doc, Export string
	Imports                       []string
}

func listPackages(t *testing.T, args ...string) (packages []goPackage) {
	list := exec.Command("go", append([]string{"list", "-json=ImportPath,Name,Doc,Export,Imports"}, args...)...)
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(strings.NewReader(string(output))); ; {
		var p goPackage
		if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
			return packages
		} else if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
}

// layers lists the packages from the top down. A package belongs to the entry
// that matches it best, and imports only its own entry and lower layers.
var layers = [][]string{
	{"cmd"},
	{"web", "lab/mcpserver", "lab/remote", "lab/cluster"},
	{"lab"},
	{"lab/internal"},
	{"experiments", "migrations"},
	{"qasm", "sim"},
	{"sim/circuit"},
}

func place(path string) (layer int, entry string) {
	for i, entries := range layers {
		for _, e := range entries {
			if within(path, e) && len(e) > len(entry) {
				layer, entry = i, e
			}
		}
	}
	return layer, entry
}

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

// importers names the only package that may import each of these.
var importers = map[string]string{
	"github.com/mark3labs/mcp-go": "lab/mcpserver",
	"github.com/nats-io":          "lab/cluster",
	"github.com/labstack/echo":    "web",
	"database/sql":                "lab/internal/store",
	"modernc.org/sqlite":          "lab/internal/store",
}

// barred lists what a package must not know: the data's origin, or the database.
var barred = map[string][]string{
	"experiments/internal/fit": {"experiments/internal/device"},
	"lab/internal/compute":     {"lab/internal/store"},
	"lab/cluster":              {"lab/internal/store"},
}

func TestImportsRunOneWay(t *testing.T) {
	for _, p := range listPackages(t, module+"...") {
		name := strings.TrimPrefix(p.ImportPath, module)
		layer, entry := place(name)
		if entry == "" || p.Doc == "" {
			t.Errorf("%s is in no layer, or has no doc comment", name)
		}
		for _, path := range p.Imports {
			imported, ours := strings.CutPrefix(path, module)
			if below, other := place(imported); ours && (below <= layer && other != entry || slices.Contains(barred[name], imported)) {
				t.Errorf("%s must not import %s", name, imported)
			}
			for library, importer := range importers {
				if within(path, library) && !within(name, importer) {
					t.Errorf("%s imports %s, which only %s may", name, path, importer)
				}
			}
			if first, _, _ := strings.Cut(path, "/"); name == "sim/circuit" && strings.Contains(first, ".") {
				t.Errorf("%s imports %s, which is not in the standard library", name, path)
			}
		}
	}
}
