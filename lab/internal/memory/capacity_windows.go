package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _                   uint32
	totalPhysical, freePhysical uint64
	_, freeCommit               uint64
	_                           [3]uint64
}

func measure() capacity {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	if ok, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unbounded
	}
	return capacity{int64(min(status.freePhysical, status.freeCommit)), int64(status.totalPhysical), machine}
}
