package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
)

// tagSpellings lists the stored tags that equal tag but for letter case. It
// follows the index one character at a time, so it never reads all the tags.
func (s *Store) tagSpellings(ctx context.Context, tag string) ([]string, error) {
	prefixes, exact := []string{""}, map[string]bool{}
	for _, r := range tag {
		var longer []string
		for _, prefix := range prefixes {
			for _, variant := range caseVariants(r) {
				candidate, next := prefix+string(variant), ""
				err := s.get(ctx, &next, "SELECT tag FROM record_tags WHERE tag >= ? ORDER BY tag LIMIT 1", candidate)
				if err != nil && !errors.Is(err, ErrNotFound) {
					return nil, err
				}
				if strings.HasPrefix(next, candidate) {
					longer, exact[candidate] = append(longer, candidate), next == candidate
				}
			}
		}
		prefixes = longer
	}
	return slices.DeleteFunc(prefixes, func(prefix string) bool { return !exact[prefix] }), nil
}

func caseVariants(r rune) []rune {
	variants := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		variants = append(variants, other)
	}
	return variants
}
