package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/qlab/qlab/migrations"
)

// closedLab returns the file of a lab with one record, "r".
func closedLab(t *testing.T) string {
	s := openIn(t, t.TempDir())
	add(t, s, newRecord("r"), noise(1<<16))
	must(t, s.Close())
	return s.path
}

func executeOn(t *testing.T, path, statement string) {
	db := connect(path, "")
	defer db.Close()
	_, err := db.Exec(statement)
	must(t, err)
}

// withMigration adds one to the schema until the test ends, and returns the version before it.
func withMigration(t *testing.T, statements string) int {
	names, err := fs.Glob(migrations.Files, "*.sql")
	must(t, err)
	files := fstest.MapFS{fmt.Sprintf("%05d_next.sql", len(names)+1): {Data: []byte("-- +goose Up\n" + statements)}}
	for _, name := range names {
		text, err := migrations.Files.ReadFile(name)
		must(t, err)
		files[name] = &fstest.MapFile{Data: text}
	}
	schema = files
	t.Cleanup(func() { schema = migrations.Files })
	return len(names)
}

func TestUnusableFileIsRefusedUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(t *testing.T, path string)
		want   string
	}{
		"newer": {func(t *testing.T, path string) {
			executeOn(t, path, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
		}, "newer qlab"},
		"foreign": {func(t *testing.T, path string) {
			must(t, os.Remove(path))
			executeOn(t, path, "CREATE TABLE recipes (name TEXT)")
		}, "not a qlab database"},
		"text":       {func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte("my notes\n"), 0o600)) }, "not a qlab database"},
		"emptied":    {func(t *testing.T, path string) { must(t, os.Truncate(path, 0)) }, "is damaged: it is empty"},
		"cut short":  {func(t *testing.T, path string) { must(t, os.Truncate(path, 100_000)) }, "is damaged"},
		"bad schema": {func(t *testing.T, path string) { overwrite(t, path, 100, noise(4000)) }, "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := closedLab(t)
			c.damage(t, path)
			before, _ := os.ReadFile(path)
			_, err := Open(t.Context(), filepath.Dir(path))
			wantError(t, err, c.want)
			wantError(t, err, path)
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file changed")
			}
		})
	}
}

func overwrite(t *testing.T, path string, offset int64, raw []byte) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	_, err = file.WriteAt(raw, offset)
	must(t, err)
}

func TestMigrationFirstTakesABackup(t *testing.T) {
	path := closedLab(t)
	version := withMigration(t, "UPDATE records SET notes = 'migrated', checksum = NULL;")
	if number(t, openIn(t, filepath.Dir(path)), "SELECT notes = 'migrated' FROM records") != 1 {
		t.Error("the migration did not run")
	}

	schema = migrations.Files
	restored := t.TempDir()
	must(t, os.Rename(fmt.Sprintf("%s.schema-%d.backup", path, version), filepath.Join(restored, fileName)))
	s := openIn(t, restored)
	if number(t, s, "SELECT notes = '' FROM records") != 1 {
		t.Error("the backup was taken after the migration")
	}
	wantUndamaged(t, s)
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	dir := filepath.Dir(closedLab(t))
	withMigration(t, "DELETE FROM records;\nSELECT * FROM no_such_table;")
	_, err := Open(t.Context(), dir)
	wantError(t, err, "no_such_table")
	schema = migrations.Files
	if number(t, openIn(t, dir), "SELECT count(*) FROM records") != 1 {
		t.Error("the record is gone")
	}
}

func TestOddPathsWorkAndStayPrivate(t *testing.T) {
	name := "a b#c%41&_x=1 实验 é"
	if runtime.GOOS != "windows" {
		name += "?mode=memory'\""
	}
	dir := filepath.Join(t.TempDir(), name, "lab")
	s := openIn(t, dir)
	add(t, s, newRecord("r"))
	must(t, s.Announce("http://127.0.0.1:1"))
	must(t, s.Backup(t.Context(), filepath.Join(dir, name)))
	if info, err := os.Stat(filepath.Join(dir, fileName)); err != nil || info.Size() == 0 {
		t.Fatalf("the database is elsewhere (%v)", err)
	}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}
