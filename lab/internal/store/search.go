package store

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWords bounds the index entry of a huge source.
const maxWords = 20_000

// index makes a record findable by its tags and its words.
func (tx *Tx) index(r *Record) error {
	for _, tag := range r.Tags {
		if _, err := tx.exec("INSERT OR IGNORE INTO record_tags VALUES (?, ?)", tag, r.Seq); err != nil {
			return err
		}
	}
	_, err := tx.exec("INSERT INTO record_words (rowid, words) VALUES (?, ?)", r.Seq, distinctWords(r))
	return err
}

func (tx *Tx) unindex(r *Record) error {
	_, err := tx.exec("DELETE FROM record_tags WHERE record = ? AND tag IN (SELECT value FROM json_each(?))", r.Seq, r.Tags)
	if err == nil {
		_, err = tx.exec("DELETE FROM record_words WHERE rowid = ?", r.Seq)
	}
	return err
}

func distinctWords(r *Record) string {
	var out strings.Builder
	seen := map[string]bool{}
	add := func(word string) {
		if len(seen) < maxWords && !seen[word] {
			seen[word] = true
			out.WriteString(strings.ToLower(word))
			out.WriteByte(' ')
		}
	}
	for _, text := range append([]string{r.Notes, r.Type, r.Target, r.Summary}, r.Tags...) {
		eachWord(text, add)
	}
	eachWord(r.Source, func(word string) {
		// The digits of angles would swell the index, and nobody looks for them.
		if len(word) <= 4 || !unicode.IsDigit(rune(word[0])) {
			add(word)
		}
	})
	return out.String()
}

// eachWord visits the runs of letters and digits in text. Scripts that are
// written without spaces count each character as a word.
func eachWord(text string, visit func(string)) {
	start := 0
	for i, r := range text {
		alone := r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So)
		if !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) {
			continue
		}
		if start < i {
			visit(text[start:i])
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if start = i + size; alone {
			visit(text[i:start])
		}
	}
	if start < len(text) {
		visit(text[start:])
	}
}

// match turns a user's text into an FTS5 query for records that have all its
// words. A word that no record has whole is taken as the start of one: always
// matching prefixes would read every record of a common word.
func (s *Store) match(ctx context.Context, text string) (string, error) {
	var terms []string
	eachWord(strings.ToLower(text), func(word string) { terms = append(terms, `"`+word+`"`) })
	for i, term := range terms {
		var seq int64
		err := s.get(ctx, &seq, "SELECT rowid FROM record_words WHERE record_words MATCH ? LIMIT 1", term)
		if errors.Is(err, ErrNotFound) {
			terms[i] += "*"
		} else if err != nil {
			return "", err
		}
	}
	return strings.Join(terms, " "), nil
}
