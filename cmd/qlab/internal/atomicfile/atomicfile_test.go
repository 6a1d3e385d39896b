package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestFailureLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old")
	must(t, Write(old, 0o666, text("before")))
	failure := errors.New("disk full")
	for _, path := range []string{old, filepath.Join(dir, "new")} {
		err := Write(path, 0o666, func(w io.Writer) error { return errors.Join(text("half")(w), failure) })
		if !errors.Is(err, failure) {
			t.Errorf("got %v, want the writer's error", err)
		}
	}
	wantContent(t, old, "before")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and permissions")
	}
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "dotfiles", "client"), 0o755))
	must(t, os.Symlink("dotfiles/client", filepath.Join(dir, "client")))
	link, target := filepath.Join(dir, "client", "link"), filepath.Join(dir, "dotfiles", "target")
	must(t, os.Symlink("../target", link))

	must(t, Write(link, 0o600, text("through a dangling link")))
	must(t, os.Chmod(target, 0o666))
	must(t, Write(link, 0o600, text("again")))

	wantContent(t, target, "again")
	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o666 {
		t.Errorf("permissions became %v", info.Mode())
	}
	must(t, Write(os.DevNull, 0o600, text("a device is written directly")))
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	readOnly := filepath.Join(dir, "read-only")
	must(t, os.WriteFile(readOnly, nil, 0o400))
	for path, want := range map[string]string{
		dir:                                "is a directory",
		readOnly:                           "is read-only",
		filepath.Join(dir, "missing", "x"): "cannot write " + filepath.Join(dir, "missing", "x"),
	} {
		if err := Write(path, 0o666, text("x")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestUnfinishedFileHasNoName(t *testing.T) {
	dir := t.TempDir()
	probe, supported := openUnnamed(dir, 0o600)
	if !supported {
		t.Skip("this system has no unnamed files")
	}
	must(t, probe.Close())
	must(t, Write(filepath.Join(dir, "new"), 0o666, func(w io.Writer) error {
		if entries, _ := os.ReadDir(dir); len(entries) != 0 {
			t.Errorf("a kill now would leave %v", entries)
		}
		return text("whole")(w)
	}))
	wantContent(t, filepath.Join(dir, "new"), "whole")
}

func TestOnlyAbandonedFilesAreRemoved(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-time.Hour)
	const abandoned, inUse, recent, foreign = ".qlab-AAAAAAAA.partial", ".qlab-BBBBBBBB.partial", ".qlab-CCCCCCCC.partial", "mine.partial"
	for _, name := range []string{abandoned, inUse, recent, foreign} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		if name != recent {
			must(t, os.Chtimes(filepath.Join(dir, name), old, old))
		}
	}
	writer, err := os.Open(filepath.Join(dir, inUse))
	must(t, err)
	defer writer.Close()
	tryLock(writer)
	must(t, Write(filepath.Join(dir, "new"), 0o666, text("x")))
	for _, name := range []string{abandoned, inUse, recent, foreign} {
		if _, err := os.Stat(filepath.Join(dir, name)); (err != nil) != (name == abandoned) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
