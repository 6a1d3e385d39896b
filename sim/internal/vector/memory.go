package vector

import (
	"fmt"
	"runtime"

	"github.com/qlab/qlab/sim/internal/kernel"
)

const (
	hugePageBits = 21
	hugePage     = 1 << hugePageBits
)

// memory is bytes that begin on a cache line. A large amount comes straight from
// the system, so that it goes back the moment that it is released, and does not
// double the size at which the collector next runs.
type memory struct {
	bytes   []byte
	mapping []byte
	cleanup runtime.Cleanup
}

func allocate(size int) (*memory, error) {
	if size < hugePage/2 {
		return &memory{bytes: kernel.Aligned(size)}, nil
	}
	m := &memory{}
	var err error
	if m.mapping, m.bytes, err = mapPages(size); err != nil {
		return nil, fmt.Errorf("the system refused %d MiB of memory for the state: %w", size>>20, err)
	}
	m.cleanup = runtime.AddCleanup(m, unmapPages, m.mapping)
	return m, nil
}

func (m *memory) release() {
	if m != nil && m.mapping != nil {
		m.cleanup.Stop()
		unmapPages(m.mapping)
		m.bytes, m.mapping = nil, nil
	}
}
