//go:build !linux && !darwin && !windows

package memory

func measure() capacity { return unbounded }
