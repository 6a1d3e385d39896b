package atomicfile

import (
	"crypto/rand"
	"io/fs"
	"os"
	"regexp"
	"time"
)

var tempPattern = regexp.MustCompile(`^\.qlab-[A-Z2-7]{8}\.partial$`)

// A temp is a file that is being written. Where the system allows, it has no name
// until it is complete, so that a killed process leaves nothing.
type temp struct {
	*os.File
	path    string
	unnamed bool
}

// createTemp takes a dir that is empty or ends in a separator.
func createTemp(dir string, perm fs.FileMode) (*temp, error) {
	removeAbandoned(dir)
	t := &temp{path: dir + ".qlab-" + rand.Text()[:8] + ".partial"}
	t.File, t.unnamed = openUnnamed(dir+".", perm)
	if !t.unnamed {
		var err error
		t.File, err = os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return nil, err
		}
	}
	tryLock(t.File)
	return t, nil
}

// finish leaves the complete file on disk at t.path.
func (t *temp) finish() error {
	err := t.Sync()
	if err == nil && t.unnamed {
		err = link(t.File, t.path)
	}
	if err != nil {
		return err
	}
	return t.Close()
}

// removeAbandoned removes the temporary files of killed processes. A new one may
// not be locked yet, so only those that have not changed for a minute go.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !tempPattern.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		file, err := os.Open(dir + entry.Name())
		if err != nil {
			continue
		}
		abandoned := tryLock(file)
		_ = file.Close()
		if abandoned {
			_ = os.Remove(file.Name())
		}
	}
}
