package kernel

import "golang.org/x/sys/unix"

// cacheBytes returns a performance core's share of the first two levels of data cache.
func cacheBytes() (first, second int) {
	read := func(name string) int {
		name = "hw.perflevel0." + name
		if value, err := unix.SysctlUint32(name); err == nil {
			return int(value)
		}
		value, _ := unix.SysctlUint64(name)
		return int(value)
	}
	return read("l1dcachesize"), read("l2cachesize") / max(read("cpusperl2"), 1)
}
