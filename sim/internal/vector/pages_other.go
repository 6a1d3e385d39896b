//go:build !unix && !windows

package vector

import "github.com/qlab/qlab/sim/internal/kernel"

func mapPages(size int) (mapping, bytes []byte, err error) { return nil, kernel.Aligned(size), nil }

func unmapPages([]byte) {}
