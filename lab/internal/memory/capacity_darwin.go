package memory

import "golang.org/x/sys/unix"

func measure() capacity {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unbounded
	}
	// The kernel's own estimate of what it can hand out, in per cent.
	level, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil {
		level = 100
	}
	return capacity{int64(total) / 100 * int64(level), int64(total), machine}
}
