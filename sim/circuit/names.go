package circuit

import (
	"strconv"
	"strings"
)

// QubitName returns a qubit's name as a program would write it.
func (c *Circuit) QubitName(qubit int) string {
	for _, r := range c.QubitRegisters {
		if name, ok := r.name(qubit); ok {
			return name
		}
	}
	return "$" + strconv.Itoa(qubit)
}

// BitName returns a bit's name as a program would write it, or "" for a bit
// that no register or variable holds.
func (c *Circuit) BitName(bit int) string {
	for _, r := range c.BitRegisters {
		if name, ok := r.name(bit); ok {
			return name
		}
	}
	for _, v := range c.Variables {
		if name, ok := v.name(bit); ok {
			return name
		}
	}
	return ""
}

func (r Register) name(i int) (string, bool) {
	switch i -= r.Offset; {
	case i < 0 || i >= r.Size:
		return "", false
	case r.Scalar:
		return r.Name, true
	}
	return r.Name + "[" + strconv.Itoa(i) + "]", true
}

// Nearest returns the known name that name is most likely a misspelling of, or "" if
// none is close. Letter case is ignored, and of equals the first wins.
func Nearest(name string, known []string) string {
	const maxLength = 64
	typed := []rune(strings.ToLower(name))
	if len(typed) == 0 || len(typed) > maxLength {
		return ""
	}
	allowed := (len(typed) + 2) / 3
	best, bestScore := "", 2*allowed+2
	for _, candidate := range known {
		if len(candidate) > 4*maxLength {
			continue
		}
		other := []rune(strings.ToLower(candidate))
		distance := editDistance(typed, other)
		if distance >= max(len(typed), len(other)) {
			continue // nothing in common
		}
		score := 2 * distance
		if len(other) > 0 && other[0] != typed[0] {
			score++ // people rarely miss the first letter
		}
		if min(len(typed), len(other)) >= 4 && contains(string(typed), string(other)) {
			score = min(score, 2*allowed+1) // "freq" for "center_freq"
		}
		if score < bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

func contains(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) }

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
