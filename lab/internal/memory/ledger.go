package memory

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A ledger lists the runs that hold memory or wait for it. Each is an empty file,
// with its figures in its name, that its process keeps locked. A crash therefore
// releases the memory, and the ledger works on a full disk.
type ledger struct{ dir string }

type entry struct {
	// ticket is unique, and sorts by the time of asking.
	ticket string
	bytes  int64
	// budget is what all admitted runs may take together. It is 0 while this one waits.
	budget int64
}

const entryName = "%d_%d_%s"

func newEntry(bytes int64) entry {
	return entry{ticket: fmt.Sprintf("%020d%s", time.Now().UnixNano(), rand.Text()[:8]), bytes: bytes}
}

func (e entry) admitted() bool { return e.budget > 0 }

// read passes the entries of running processes to decide, under the ledger's lock.
func (l ledger) read(decide func([]entry) error) error {
	lock := flock.New(filepath.Join(l.dir, "lock"))
	defer lock.Close()
	err := os.MkdirAll(l.dir, 0o700)
	if err == nil {
		err = lock.Lock()
	}
	var files []os.DirEntry
	if err == nil {
		files, err = os.ReadDir(l.dir)
	}
	if err != nil {
		return fmt.Errorf("cannot read which runs hold memory: %w", err)
	}
	var entries []entry
	for _, file := range files {
		var e entry
		if _, err := fmt.Sscanf(file.Name(), entryName, &e.bytes, &e.budget, &e.ticket); err == nil && l.alive(file.Name()) {
			entries = append(entries, e)
		}
	}
	return decide(entries)
}

// alive reports whether a process holds the entry, and removes it if none does.
func (l ledger) alive(name string) bool {
	probe := flock.New(filepath.Join(l.dir, name), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close()
	if free {
		_ = os.Remove(probe.Path()) // or else the next reader does
	}
	return !free && err == nil
}

// add may only be called from within read, which would otherwise remove the file
// before it is locked.
func (l ledger) add(e entry) (remove func(), err error) {
	lock := flock.New(filepath.Join(l.dir, fmt.Sprintf(entryName, e.bytes, e.budget, e.ticket)))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot reserve memory: %w", err)
	}
	return func() {
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}, nil
}
