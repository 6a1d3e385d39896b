package lab

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// newAttemptFolder names the folder of an attempt's private lab, and removes
// those that crashed attempts left. A lock beside each says that it is in use.
func newAttemptFolder(dataDir string) (folder string, remove func() error, err error) {
	const suffix = ".lock"
	parent := filepath.Join(dataDir, "attempts")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", nil, err
	}
	removeLocked := func(lock *flock.Flock) error {
		err := errors.Join(os.RemoveAll(strings.TrimSuffix(lock.Path(), suffix)), lock.Close())
		_ = os.Remove(lock.Path()) // another process may have been quicker
		return err
	}
	entries, err := os.ReadDir(parent)
	if err != nil {
		return "", nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		lock := flock.New(filepath.Join(parent, entry.Name()))
		if unused, _ := lock.TryLock(); unused {
			_ = removeLocked(lock) // the next attempt tries again
		}
	}
	folder = filepath.Join(parent, strings.ToLower(rand.Text()))
	lock := flock.New(folder + suffix)
	return folder, sync.OnceValue(func() error { return removeLocked(lock) }), lock.Lock()
}
