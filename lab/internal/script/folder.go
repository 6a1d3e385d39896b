package script

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/wording"
)

import _ "embed"

//go:embed discover.py
var discoverProgram string

const (
	defaultTimeout = 5 * time.Minute
	// maxDiscoveryTime bounds reading the folder, which runs none of its code.
	maxDiscoveryTime = time.Minute
)

// A Folder is a [Host] on this machine.
type Folder struct {
	dir, python string
	timeout     time.Duration

	mu sync.Mutex
	// known is the last catalogue, and signature that of the files it was read from.
	known     Catalogue
	signature [sha256.Size]byte
}

// Open checks that there is a folder and an interpreter. By default that is
// python3 or python, and a script may take five minutes.
func Open(dir, python string, timeout time.Duration) (*Folder, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err == nil {
		_, err = os.ReadDir(absolute)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of experiments: %w", err)
	}
	if timeout < 0 {
		return nil, errors.New("a script's time limit must be positive")
	}
	python, err = findPython(python)
	if err != nil {
		return nil, err
	}
	return &Folder{dir: absolute, python: python, timeout: cmp.Or(timeout, defaultTimeout)}, nil
}

func findPython(given string) (path string, err error) {
	candidates := []string{"python3", "python"}
	if given != "" {
		candidates = []string{given}
	} else if runtime.GOOS == "windows" { // where python3 may only open a shop
		slices.Reverse(candidates)
	}
	for _, name := range candidates {
		path, err = exec.LookPath(name)
		if err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("experiment scripts need Python: name an interpreter with --python (%w)", err)
}

// Dir is the folder's absolute path.
func (f *Folder) Dir() string { return f.dir }

// Ready implements [Host].
func (*Folder) Ready(context.Context) error { return nil }

// List implements [Host]. It starts Python only when a file has changed.
func (f *Folder) List(ctx context.Context) (Catalogue, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	signature, err := f.sign()
	if err != nil || signature == f.signature {
		return f.known, err
	}
	found, err := f.discover(ctx)
	if err == nil {
		f.known, f.signature = found, signature
	}
	return found, err
}

// sign hashes the folder's Python files, and those further down that scripts import.
func (f *Folder) sign() (signature [sha256.Size]byte, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return signature, fmt.Errorf("cannot read the folder of experiments: %w", err)
	}
	paths := map[string]bool{}
	for _, entry := range entries {
		paths[entry.Name()] = strings.HasSuffix(entry.Name(), ".py") && !entry.IsDir()
	}
	for _, s := range f.known.Scripts {
		for path := range s.Files {
			paths[path] = true
		}
	}
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if paths[path] {
			text, err := os.ReadFile(filepath.Join(f.dir, path))
			fmt.Fprintf(sum, "%q %v %d\n%s", path, err, len(text), text)
		}
	}
	return [sha256.Size]byte(sum.Sum(nil)), nil
}

func (f *Folder) discover(ctx context.Context) (Catalogue, error) {
	ctx, cancel := context.WithTimeout(ctx, maxDiscoveryTime)
	defer cancel()
	// With -I, no file of the folder can stand in for a standard module.
	cmd := exec.CommandContext(ctx, f.python, "-I", "-", f.dir)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(discoverProgram), &stderr, environment()
	output, err := cmd.Output()
	var found Catalogue
	if err == nil {
		err = compute.Decode(output, &found)
	}
	if err != nil {
		return found, fmt.Errorf("%s cannot read the experiment scripts, which takes Python 3.9 or later: %w. %s", f.python, err, lastLine(stderr.String()))
	}
	return found.checked(), nil
}

// checked resolves each script's fit, and turns a second script of one name into a problem.
func (c Catalogue) checked() Catalogue {
	var registry experiments.Registry
	valid := Catalogue{Problems: c.Problems}
	for _, s := range c.Scripts {
		extended, err := registry.With(experiments.Entry{Schema: s.Schema, Source: s.File, BuiltIn: s.Fit})
		if err != nil {
			valid.Problems = append(valid.Problems, Problem{File: s.File, Message: err.Error()})
			continue
		}
		registry = extended
		entry, _ := registry.Lookup(s.Name)
		s.Fit = entry.BuiltIn
		valid.Scripts = append(valid.Scripts, s)
	}
	return valid
}

// environment is this process's without qlab's own variables, which hold its tokens.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name := strings.ToUpper(variable)
		return slices.ContainsFunc([]string{"QLAB_", "QCA_", "NATS_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return wording.Clip(text[strings.LastIndexByte(text, '\n')+1:], 500)
}
