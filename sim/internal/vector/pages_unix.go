//go:build unix

package vector

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapPages returns a mapping, and size bytes within it that begin on a huge page.
func mapPages(size int) (mapping, bytes []byte, err error) {
	whole := (size + hugePage - 1) &^ (hugePage - 1)
	mapping, err = unix.Mmap(-1, 0, whole+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, nil, err
	}
	skip := int(-uintptr(unsafe.Pointer(&mapping[0])) % hugePage)
	askForHugePages(mapping[skip : skip+whole])
	return mapping, mapping[skip : skip+size], nil
}

// unmapPages can fail only for memory that mapPages did not return.
func unmapPages(mapping []byte) { _ = unix.Munmap(mapping) }
