package store

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// maxAlternatives bounds an OR, each of whose terms costs a seek in every
// segment of the index.
const maxAlternatives = 16

const matchingTallies = "FROM tallies WHERE n > 0 AND ?1 IN ('', kind) AND ?2 IN ('', type) AND ?3 IN ('', target) AND ?4 IN ('', status)"

// match turns a filter into a query of the word index, or "" if nothing can match.
// tags are the spellings of its tag.
func (s *Store) match(ctx context.Context, f Filter, tags []string) (string, error) {
	var words, kinds, alternatives []string
	eachWord(strings.ToLower(f.Text), func(word string) { words = append(words, word) })
	if len(words) == 0 && strings.TrimSpace(f.Text) != "" {
		return "", nil
	}
	slices.Sort(words)
	words = slices.Compact(words)
	if err := s.all(ctx, &kinds, "SELECT DISTINCT kind "+matchingTallies, f.Kind, f.Type, f.Target, f.Status); err != nil {
		return "", err
	}
	for _, f.Kind = range kinds {
		terms, err := s.termsInKind(ctx, f, tags, words)
		if err != nil {
			return "", err
		}
		if terms != nil {
			alternatives = append(alternatives, "("+strings.Join(terms, " AND ")+")")
		}
	}
	return strings.Join(alternatives, " OR "), nil
}

// termsInKind lists what a record of f's kind must have, or nil if none can match.
func (s *Store) termsInKind(ctx context.Context, f Filter, tags, words []string) ([]string, error) {
	terms, err := s.columnTerms(ctx, f)
	if err != nil {
		return nil, err
	}
	if f.Tag != "" {
		var labels []string
		for _, tag := range tags {
			labels = append(labels, label(f.Kind, "tag", tag))
		}
		terms = append(terms, anyOf(labels))
	}
	for _, word := range words {
		isNumber := strings.Trim(word, "0123456789") == ""
		term, err := s.wordTerm(ctx, scope(f.Kind)+word, f.Strict, isNumber)
		if term == "" {
			return nil, err
		}
		terms = append(terms, term)
	}
	return terms, nil
}

// columnTerms uses the tallies to list the few combinations of columns that a filter
// allows, which is quick even where each of its columns alone is common.
func (s *Store) columnTerms(ctx context.Context, f Filter) (terms []string, err error) {
	if f.Type != "" {
		terms = append(terms, label(f.Kind, "type", f.Type))
	}
	if f.Target != "" {
		terms = append(terms, label(f.Kind, "target", f.Target))
	}
	if f.Status != "" {
		terms = append(terms, statusLabel(f.Kind, f.Status))
	}
	if len(terms) < 2 {
		return terms, nil
	}
	var tallies []Tally
	err = s.all(ctx, &tallies, "SELECT * "+matchingTallies+" LIMIT ?5", f.Kind, f.Type, f.Target, f.Status, maxAlternatives+1)
	if len(tallies) == 0 || len(tallies) > maxAlternatives {
		return terms, err
	}
	alternatives := make([]string, len(tallies))
	for i, tally := range tallies {
		alternatives[i] = tallyLabel(tally)
	}
	return []string{anyOf(alternatives)}, nil
}

// wordTerm matches the words that start with word, or a number only whole. It
// lists the completions itself, because the index answers a prefix by reading
// every record of every word that has it.
func (s *Store) wordTerm(ctx context.Context, word string, strict, isNumber bool) (string, error) {
	var completions []string
	for from := word; len(completions) <= maxAlternatives; {
		var next string
		err := s.get(ctx, &next, "SELECT term FROM known_words WHERE term >= ? LIMIT 1", from)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return "", err
		}
		if next == word && (strict || isNumber) {
			return anyOf([]string{word}), nil
		}
		if isNumber || !strings.HasPrefix(next, word) {
			return anyOf(completions), nil
		}
		completions, from = append(completions, next), next+"\x01"
	}
	return `"` + word + `"*`, nil
}

// anyOf quotes words, which never hold a quote themselves.
func anyOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return `("` + strings.Join(words, `" OR "`) + `")`
}
