// Package wording has the helpers that every message and summary is written with.
package wording

import (
	"fmt"
	"strings"
)

// Count writes a number with its noun: "1 qubit", "2 qubits".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Clip shortens text to about size bytes, and shows that it did.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// First returns at most limit items.
func First[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }
