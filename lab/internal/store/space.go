package store

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// A reserve is the number of bytes that a write must leave free on the disk.
// SQLite needs space even to delete, so new data never gets the last of it.
type reserve int64

const (
	dataReserve reserve = 16 << 20
	// failureReserve lets a call that has no space for its results record why.
	failureReserve reserve = 8 << 20
	// noReserve is for writes that free space, or change the status of a stored record.
	noReserve reserve = 0

	// Below lowSpace the log is emptied after every commit. It then holds no space,
	// and no pages that the database file has yet to find space for.
	lowSpace = 128 << 20

	// The spare file holds space in case another program fills the disk. It is
	// deleted when a write with noReserve, or opening the lab, needs that space.
	spareName = "lab.db.spare"
	spareSize = 2 << 20
)

// freeSpace is a variable so that a test can fill the disk.
var freeSpace = diskFree

// freeIn is unlimited for a file system that gives no figure.
func freeIn(dir string) int64 {
	free, err := freeSpace(dir)
	if err != nil {
		return math.MaxInt64
	}
	return int64(min(free, math.MaxInt64))
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// usableSpace is how much the database at path may grow. The log counts against
// it, since the next checkpoint may copy all of it into the file.
func usableSpace(path string) int64 { return freeIn(filepath.Dir(path)) - fileSize(path+"-wal") }

func noSpace(path string) *Fault {
	return &Fault{fmt.Sprintf(diskFull, path), fmt.Errorf("%w: %s is free, and qlab leaves %s so that it can still prune",
		syscall.ENOSPC, formatSize(freeIn(filepath.Dir(path))), formatSize(int64(dataReserve)))}
}

// isFull includes I/O errors, which is how some systems report a full disk.
func isFull(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code()&0xff == sqlite3.SQLITE_FULL || cause.Code()&0xff == sqlite3.SQLITE_IOERR
	}
	return errors.Is(err, syscall.ENOSPC)
}

// CheckSpace returns a [*Fault] unless the lab can grow by size bytes, written in
// transactions of at most piece bytes. what names the data, as in "this sweep".
func (s *Store) CheckSpace(what string, size, piece int64) error {
	var unused int64
	_ = s.read.Get(&unused, "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size") // or count none
	need, free := size+min(size, piece), freeIn(s.dir)
	if need-unused <= free-int64(dataReserve) {
		return nil
	}
	return &Fault{
		fmt.Sprintf("%s needs %s, which exceeds the %s that qlab may still use of the disk that holds %s: free some space, or run `qlab prune`",
			what, formatSize(need), formatSize(max(free-int64(dataReserve), 0)+unused), s.path),
		syscall.ENOSPC,
	}
}

// checkSpaceForCopy refuses to start a file of that size that would use up the reserve.
func checkSpaceForCopy(path string, size int64) error {
	if free := freeIn(filepath.Dir(path)); size > free-int64(dataReserve) {
		return fmt.Errorf("%w: the copy needs %s, %s is free, and qlab leaves %s",
			syscall.ENOSPC, formatSize(size), formatSize(free), formatSize(int64(dataReserve)))
	}
	return nil
}

// KeepReserve returns w, or for a file on the lab's own disk a writer that fails
// rather than use the reserve.
func (s *Store) KeepReserve(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok && isOnDiskOf(file, s.dir) {
		return reserveKeeper{file, s.dir}
	}
	return w
}

type reserveKeeper struct {
	file *os.File
	dir  string
}

func (k reserveKeeper) Write(p []byte) (int, error) {
	if int64(len(p)) > freeIn(k.dir)-int64(dataReserve) {
		return 0, fmt.Errorf("%w: qlab leaves %s of the lab's disk free; write to another disk", syscall.ENOSPC, formatSize(int64(dataReserve)))
	}
	return k.file.Write(p)
}

// restoreSpare creates the spare file if it is missing and there is space for it.
func restoreSpare(dir string) {
	path := filepath.Join(dir, spareName)
	if fileSize(path) == spareSize || freeIn(dir) < int64(dataReserve)+spareSize {
		return
	}
	// Random bytes, since a file system may store zeros in no space.
	filler := make([]byte, spareSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(filler)
	if os.WriteFile(path, filler, 0o600) != nil {
		releaseSpare(dir)
	}
}

func releaseSpare(dir string) { _ = os.Remove(filepath.Join(dir, spareName)) }

func formatSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// Path is the database's file.
func (s *Store) Path() string { return s.path }

// Size is the space that the database takes on disk, its log included.
func (s *Store) Size() int64 { return fileSize(s.path) + fileSize(s.path+"-wal") }
