package store

import (
	"hash/crc32"
	"strconv"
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
	seen, prefix := map[string]bool{}, scope(r.Kind)
	add := func(word string) {
		if len(seen) < maxWords && !seen[word] {
			seen[word] = true
			out.WriteString(prefix)
			out.WriteString(strings.ToLower(word))
			out.WriteByte(' ')
		}
	}
	for _, text := range append([]string{r.Notes, r.Type, r.Target, r.Summary}, r.Tags...) {
		eachWord(text, add)
	}
	var recent [256]string // a program repeats a few words, which are found here sooner than in seen
	eachWord(r.Source, func(word string) {
		// The digits of angles would swell the index, and nobody looks for them.
		if len(word) > 4 && unicode.IsDigit(rune(word[0])) {
			return
		}
		if slot := &recent[word[0]*17+word[len(word)-1]+byte(len(word))*64]; *slot != word {
			*slot = word
			add(word)
		}
	})
	out.WriteString(strings.Join(labels(r), " "))
	return out.String()
}

// scope begins every word of a kind of record. Kinds have different words, so
// a search can then pass over a whole kind in which one of its words is unknown,
// instead of intersecting two long lists to find nothing.
func scope(kind string) string { return label(kind) + "·" }

// labels are words that stand for a record's columns and tags, so that the
// index can intersect any mixture of them with text.
func labels(r *Record) []string {
	all := []string{
		label(r.Kind, "type", r.Type), label(r.Kind, "target", r.Target), statusLabel(r.Kind, r.Status),
		tallyLabel(Tally{Kind: r.Kind, Type: r.Type, Target: r.Target, Status: r.Status}),
	}
	for _, tag := range r.Tags {
		all = append(all, label(r.Kind, "tag", tag))
	}
	return all
}

// label begins with a character that no user's word has. Queries test the
// columns themselves too, so a collision of hashes costs only time.
func label(parts ...string) string {
	return "·" + strconv.FormatUint(uint64(crc32.Checksum([]byte(strings.Join(parts, "\x00")), castagnoli)), 36)
}

// statusLabel is the same for all the rare statuses, so that a record can move
// between those without being indexed again.
func statusLabel(kind, status string) string {
	if status != Success && status != Failed {
		status = ""
	}
	return label(kind, "status", status)
}

func tallyLabel(t Tally) string { return label(t.Type, t.Target, statusLabel(t.Kind, t.Status)) }

// eachWord visits the runs of letters and digits in text. Scripts that are
// written without spaces count each character as a word.
func eachWord(text string, visit func(string)) {
	start := 0
	for i, r := range text {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			continue
		}
		alone := r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So)
		if !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) {
			continue
		}
		if start < i {
			visit(text[start:i])
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
		if alone {
			visit(text[i:start])
		}
	}
	if start < len(text) {
		visit(text[start:])
	}
}
