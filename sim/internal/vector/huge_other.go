//go:build unix && !linux

package vector

func askForHugePages([]byte) {}
