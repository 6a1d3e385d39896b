//go:build !darwin && !linux

package kernel

func cacheBytes() (first, second int) { return 0, 0 }
