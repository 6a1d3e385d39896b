package expand

// A slab hands out small slices from large allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(s.free) < n {
		s.size = min(2*s.size+4, 1<<12)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) copy(items []T) []T {
	taken := s.take(len(items))
	copy(taken, items)
	return taken
}
