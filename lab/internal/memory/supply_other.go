//go:build !linux && !darwin && !windows

package memory

func measure() supply { return unbounded }
