package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// An import is too large for one transaction, which would lock other writers
// out. It is made atomic by a journal instead: the input is copied into the
// data directory and checked there, and giving the copy this name commits it.
// It is then applied in short transactions, by the next process if this one dies.
const journalName = "import.pending"

// ErrImportPending wraps the reason why a committed import has not been finished yet.
var ErrImportPending = errors.New("the import is unfinished, and the next qlab to start will finish it")

func (s *Store) journal() string { return filepath.Join(s.dir, journalName) }

func (s *Store) importLock() *flock.Flock { return flock.New(filepath.Join(s.dir, "import.lock")) }

func (s *Store) lockImports(ctx context.Context) (*flock.Flock, error) {
	lock := s.importLock()
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	return lock, err
}

// Import applies all of input or none. Nothing changes unless check accepts it;
// apply may then be given it more than once, and must skip what it has done.
// If another process's import was left unfinished, resume is given that first.
func (s *Store) Import(ctx context.Context, input io.Reader, check, apply, resume func(io.Reader) error) error {
	lock, err := s.lockImports(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := s.applyJournal(resume); err != nil {
		return err
	}
	err = writeAtomically(s.journal(), func(temp string) error {
		file, err := os.OpenFile(temp, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		// Checked as it is copied, so that a file of another kind is refused at once.
		copied := &tee{from: input, to: reserveWriter{file, s}}
		if err := check(copied); err != nil || copied.err != nil {
			return cmp.Or(copied.err, err)
		}
		if _, err := io.Copy(io.Discard, copied); err != nil {
			return err
		}
		return s.CheckSpace("this archive", copied.size+chunkSize, chunkSize) // even a small one must not be left pending
	})
	if err != nil {
		return err
	}
	return s.applyJournal(apply)
}

// A reserveWriter writes a file in the data directory, but not into the reserve.
type reserveWriter struct {
	file  io.Writer
	store *Store
}

func (w reserveWriter) Write(p []byte) (int, error) {
	if usableSpace(w.store.path)-int64(len(p)) < int64(dataReserve) {
		return 0, noSpace(w.store.path)
	}
	return w.file.Write(p)
}

// A tee copies what is read, and remembers a failure of either side, which its
// reader would report as a damaged archive.
type tee struct {
	from io.Reader
	to   io.Writer
	size int64
	err  error
}

func (t *tee) Read(p []byte) (int, error) {
	n, err := t.from.Read(p)
	if _, writeErr := t.to.Write(p[:n]); writeErr != nil {
		err = writeErr
	}
	t.size += int64(n)
	if !errors.Is(err, io.EOF) {
		t.err = cmp.Or(t.err, err)
	}
	return n, err
}

// ResumeImport finishes an import whose process died, and removes the copy of
// one that died before it was committed.
func (s *Store) ResumeImport(apply func(io.Reader) error) error {
	_, pendingErr := os.Stat(s.journal())
	_, tempErr := os.Stat(s.journal() + tempSuffix)
	if pendingErr != nil && tempErr != nil {
		return nil
	}
	lock := s.importLock()
	defer lock.Close()
	if owned, err := lock.TryLock(); !owned {
		return err
	}
	_ = os.Remove(s.journal() + tempSuffix) // if it is there at all
	return s.applyJournal(apply)
}

func (s *Store) applyJournal(apply func(io.Reader) error) error {
	file, err := os.Open(s.journal())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = errors.Join(apply(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrImportPending, err)
	}
	return os.Remove(s.journal())
}

func (s *Store) examineImports() error {
	lock := s.importLock()
	defer lock.Close()
	if _, err := os.Stat(s.journal()); err != nil {
		return nil
	}
	if idle, _ := lock.TryLock(); !idle {
		return nil
	}
	return fmt.Errorf("an import could not be finished: free some disk space, or give it up by deleting %s", s.journal())
}
