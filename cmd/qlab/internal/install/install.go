// Package install registers qlab in the settings of MCP clients.
//
// Settings files belong to their users, so they are edited as text: everything
// but qlab's own entry stays byte for byte as it was. Each edit is parsed again
// and compared with the original before it may be written.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/qlab/qlab/cmd/qlab/internal/atomicfile"
)

// serverName is the name of qlab's entry in every client.
const serverName = "qlab"

// A Scope says whose settings to change.
type Scope int

// The scopes.
const (
	Global  Scope = iota // the user's, for every project
	Project              // those in the project's folder
)

// A Machine holds what decides where settings are.
type Machine struct {
	OS      string // as runtime.GOOS
	Home    string
	Project string
	Getenv  func(string) string
}

// ThisMachine describes the running system, with the working directory as the project.
func ThisMachine() (Machine, error) {
	home, homeErr := os.UserHomeDir()
	project, projectErr := os.Getwd()
	return Machine{OS: runtime.GOOS, Home: home, Project: project, Getenv: os.Getenv}, errors.Join(homeErr, projectErr)
}

// A Change is an edit of one settings file, planned but not yet written.
type Change struct {
	Path          string
	Before, After []byte
	// Note is what else the user must do before the client starts qlab, or "".
	Note  string
	scope Scope
}

// Install plans the change that makes a client start command as the server
// "qlab". Other settings of an entry that is already there are kept.
func (m Machine) Install(name string, scope Scope, command []string) (Change, error) {
	c, files, err := m.read(name, scope)
	if err != nil {
		return Change{}, err
	}
	// Of the files that the client reads, prefer the one that has the entry, then one that exists.
	i := slices.IndexFunc(files, settings.hasEntry)
	if i < 0 {
		i = max(0, slices.IndexFunc(files, func(s settings) bool { return s.raw != nil }))
	}
	after, err := files[i].withEntry(c.entry(command))
	return Change{files[i].path, files[i].raw, after, c.trust[scope], scope}, err
}

// Uninstall plans the changes that remove qlab from a client: none if it is not there.
func (m Machine) Uninstall(name string, scope Scope) ([]Change, error) {
	_, files, err := m.read(name, scope)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range files {
		if !file.hasEntry() {
			continue
		}
		after, err := file.withoutEntry()
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{file.path, file.raw, after, "", scope})
	}
	return changes, nil
}

func (m Machine) read(name string, scope Scope) (client, []settings, error) {
	c, paths, err := m.locate(name, scope)
	if err != nil {
		return c, nil, err
	}
	files := make([]settings, len(paths))
	for i, path := range paths {
		if files[i], err = readSettings(c, path); err != nil {
			return c, nil, err
		}
	}
	return c, files, nil
}

// Needed reports whether the change alters the file.
func (c Change) Needed() bool { return !bytes.Equal(c.Before, c.After) }

// Apply writes the change, whole or not at all.
func (c Change) Apply() error {
	if !c.Needed() {
		return nil
	}
	// Clients put API keys into a user's settings; a project's are shared.
	dirPerm, filePerm := fs.FileMode(0o700), fs.FileMode(0o600)
	if c.scope == Project {
		dirPerm, filePerm = 0o777, 0o666
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), dirPerm); err != nil {
		return err
	}
	return atomicfile.Write(c.Path, filePerm, func(w io.Writer) error {
		// A running client may have saved its settings since they were read.
		now, _ := os.ReadFile(c.Path)
		if !bytes.Equal(now, c.Before) {
			return fmt.Errorf("%s changed while it was being edited; run the command again", c.Path)
		}
		_, err := w.Write(c.After)
		return err
	})
}

// Diff shows the lines that the change removes and adds.
func (c Change) Diff() string {
	before, after := slices.Collect(bytes.Lines(c.Before)), slices.Collect(bytes.Lines(c.After))
	for len(before) > 0 && len(after) > 0 && bytes.Equal(before[0], after[0]) {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && bytes.Equal(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var diff []byte
	for _, line := range before {
		diff = fmt.Appendf(diff, "- %s\n", bytes.TrimRight(line, "\r\n"))
	}
	for _, line := range after {
		diff = fmt.Appendf(diff, "+ %s\n", bytes.TrimRight(line, "\r\n"))
	}
	return string(diff)
}
