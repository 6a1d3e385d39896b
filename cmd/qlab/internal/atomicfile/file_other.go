//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

// tryLock needs no lock, since Windows does not remove a file that is open.
func tryLock(*os.File) bool { return true }
