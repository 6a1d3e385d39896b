package compile

// wires lists the numbers from 0 up, so that lists of consecutive qubits share
// their memory.
type wires []int

// span returns the list of count qubits from first on.
func (w *wires) span(first, count int) []int {
	end := first + count
	for len(*w) < end {
		*w = append(*w, len(*w))
	}
	return (*w)[first:end:end]
}

// A qubitSet is a set that is emptied in constant time. A qubit is in it when
// its stamp is that of the current generation.
type qubitSet struct {
	stamps     []int
	generation int
}

func (s *qubitSet) reset() { s.generation++ }

func (s *qubitSet) has(q int) bool { return q < len(s.stamps) && s.stamps[q] == s.generation+1 }

func (s *qubitSet) add(q int) {
	if q >= len(s.stamps) {
		s.stamps = append(s.stamps, make([]int, q+1-len(s.stamps))...)
	}
	s.stamps[q] = s.generation + 1
}

// repeated finds a qubit that is in a list twice.
func (c *compiler) repeated(qubits []int) (q int, found bool) {
	c.seen.reset()
	for _, q := range qubits {
		if c.seen.has(q) {
			return q, true
		}
		c.seen.add(q)
	}
	return 0, false
}
