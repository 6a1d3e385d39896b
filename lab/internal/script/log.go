package script

import (
	"fmt"
	"strings"
	"sync"
)

// A long log keeps this much of its start and of its end.
const keptStart, keptEnd = 32 << 10, 96 << 10

// A Log collects what a script prints. It is safe for concurrent use.
type Log struct {
	mu         sync.Mutex
	start, end []byte
	omitted    int
}

// Write implements [io.Writer].
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := min(len(p), keptStart-len(l.start))
	l.start, l.end = append(l.start, p[:n]...), append(l.end, p[n:]...)
	excess := max(len(l.end)-keptEnd, 0)
	l.end, l.omitted = l.end[excess:], l.omitted+excess
	return len(p), nil
}

// String is valid UTF-8, and says how much it leaves out.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	gap := ""
	if l.omitted > 0 {
		gap = fmt.Sprintf("\n[qlab left out %d bytes here]\n", l.omitted)
	}
	return strings.ToValidUTF8(string(l.start)+gap+string(l.end), "\uFFFD")
}
