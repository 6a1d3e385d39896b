package vector

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// mapPages returns a mapping, and size bytes within it.
func mapPages(size int) (mapping, bytes []byte, err error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, nil, err
	}
	mapping = unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
	return mapping, mapping, nil
}

// unmapPages can fail only for memory that mapPages did not return.
func unmapPages(mapping []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&mapping[0])), 0, windows.MEM_RELEASE)
}
