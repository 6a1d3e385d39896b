package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const leaseDir = "leases"

// A lease shows other processes that this one is alive. It is a file lock, so
// it ends at the moment its process does, whatever the clock does.
type lease struct {
	dir, owner string
	lock       *flock.Flock
}

func takeLease(dataDir string) (*lease, error) {
	l := &lease{dir: filepath.Join(dataDir, leaseDir), owner: strings.ToLower(rand.Text())}
	l.lock = flock.New(l.file(l.owner, ".lock"))
	err := os.MkdirAll(l.dir, 0o700)
	if err == nil {
		err = l.lock.Lock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the data directory: %w", err)
	}
	return l, nil
}

func (l *lease) file(owner, suffix string) string { return filepath.Join(l.dir, owner+suffix) }

func (l *lease) release() {
	_ = l.lock.Close() // the lock ends with the process in any case
	l.removeFiles(l.owner)
}

func (l *lease) removeFiles(owner string) {
	for _, suffix := range []string{".url", string(Runner), string(Dispatcher), ".lock"} {
		_ = os.Remove(l.file(owner, suffix))
	}
}

// publish writes a file that is valid for as long as the lease is held.
func (l *lease) publish(suffix, text string) error {
	return os.WriteFile(l.file(l.owner, suffix), []byte(text), 0o600)
}

// alive reports whether an owner still holds its lease. If that cannot be
// determined, it reports true.
func (l *lease) alive(owner string) bool {
	owner, _, _ = strings.Cut(owner, takeOverMark)
	if owner == l.owner {
		return true
	}
	probe := flock.New(l.file(owner, ".lock"), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// owners lists the processes that have a file with the suffix.
func (l *lease) owners(suffix string) []string {
	entries, _ := os.ReadDir(l.dir) // an unreadable directory counts as empty
	var owners []string
	for _, entry := range entries {
		if owner, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			owners = append(owners, owner)
		}
	}
	return owners
}

// removeDead removes dead processes' files. A new file may not be locked yet,
// so only old ones go.
func (l *lease) removeDead() {
	for _, owner := range l.owners(".lock") {
		if info, err := os.Stat(l.file(owner, ".lock")); err == nil && time.Since(info.ModTime()) > time.Minute && !l.alive(owner) {
			l.removeFiles(owner)
		}
	}
}

// Announce tells the processes that share the directory where this one serves
// the dashboard.
func (s *Store) Announce(url string) error { return s.lease.publish(".url", url) }

// ServerURL returns the address that a running process has announced, preferring
// this one's, or "".
func (s *Store) ServerURL() string {
	owners := s.lease.owners(".url")
	if slices.Contains(owners, s.lease.owner) {
		owners = []string{s.lease.owner}
	}
	for _, owner := range owners {
		if url, err := os.ReadFile(s.lease.file(owner, ".url")); err == nil && s.lease.alive(owner) {
			return string(url)
		}
	}
	return ""
}
