package sim

import "github.com/qlab/qlab/sim/internal/vector"

// A State is a normalised statevector. A large one lives outside the Go heap,
// so release it as soon as it has been read.
type State struct {
	qubits int
	vector *vector.Vector
}

// Qubits returns the number of qubits.
func (s *State) Qubits() int { return s.qubits }

// Len returns the number of amplitudes.
func (s *State) Len() int { return 1 << s.qubits }

// Read copies amplitudes into dst in index order, beginning at start, and
// returns how many: fewer than len(dst) only at the end of the state, and none
// once it is released. Several goroutines may read at once.
func (s *State) Read(dst []complex128, start int) int {
	if s.vector == nil || start < 0 || start >= s.Len() {
		return 0
	}
	dst = dst[:min(len(dst), s.Len()-start)]
	s.vector.Read(dst, uint64(start))
	return len(dst)
}

// Release frees the state's memory. It does nothing to a nil or released state.
func (s *State) Release() {
	if s != nil && s.vector != nil {
		s.vector.Release()
		s.vector = nil
	}
}
