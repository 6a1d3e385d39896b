package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// separators are tried in this order, and the first of equals wins. A space
// stands for any run of blanks.
var separators = []rune{'\t', ';', '|', ',', ' '}

// A row is a line that is not empty. A comment's text lacks its marker.
type row struct {
	line    int
	text    string
	comment bool
	cells   []string
}

func (r row) cell(c Column) string {
	if c.Position > len(r.cells) {
		return ""
	}
	return r.cells[c.Position-1]
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\x1a", "")
	// A marker that a separator follows is the heading of a column: "#" or "%".
	commentMarker = regexp.MustCompile(`^\s*"?(#+|%+|!|//)($|[^,;|\t])`)
)

// split cuts the text into rows and cells.
func (t *Table) split(text string) ([]row, rune, error) {
	var rows []row
	lines := strings.Split(lineBreaks.Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		r := row{line: i + 1, text: lines[i]}
		if marker := commentMarker.FindStringSubmatchIndex(r.text); marker != nil {
			r.text, r.comment = strings.TrimSpace(r.text[marker[3]:]), true
		} else if i+1 < len(lines) && hasOpenQuote(r.text) && hasOpenQuote(lines[i+1]) {
			i++ // a cell with a line break in it
			r.text += " " + lines[i]
		}
		if strings.TrimFunc(r.text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,;|"-=`, c) }) != "" {
			rows = append(rows, r)
		}
	}
	separator := t.chooseSeparator(rows)
	cells := 0
	for i, r := range rows {
		rows[i].cells = cut(r.text, separator)
		cells += len(rows[i].cells)
		if cells > maxCells {
			return nil, 0, errTooManyCells
		}
	}
	return rows, separator, nil
}

func hasOpenQuote(line string) bool { return strings.Count(line, `"`)%2 == 1 }

// chooseSeparator takes the one that gives the most rows of numbers, and then
// the fewest cells that are not.
func (t *Table) chooseSeparator(rows []row) rune {
	best, bestRows, bestWords := separators[0], 0, 0
	for _, separator := range separators {
		good, words := 0, 0
		for i := 0; i < len(rows); i += 1 + len(rows)/500 {
			if n, w := t.tally(row{cells: cut(rows[i].text, separator)}); n >= 2 && !rows[i].comment {
				good, words = good+1, words+w
			}
		}
		// A few more rows may be only a title or a footer with numbers in it.
		slack := bestRows / 4
		if good > bestRows+slack || good >= bestRows-slack && good > 0 && 2*words < bestWords {
			best, bestRows, bestWords = separator, good, words
		}
	}
	return best
}

func (t *Table) tally(r row) (numbers, words int) {
	for _, cell := range r.cells {
		if t.isNumber(cell) {
			numbers++
		} else if !isMissing(cell) {
			words++
		}
	}
	return numbers, words
}

// cut splits a line at the separators outside quotes, and drops a comment at its
// end. It is not encoding/csv, which lets one stray quote swallow the rest of a file.
func cut(line string, separator rune) []string {
	if before, _, found := strings.Cut(line, " #"); found && startsLikeNumber(strings.TrimSpace(before)) &&
		!strings.Contains(line, `"`) && !strings.Contains(line, "#N/A") {
		line = before
	}
	var cells []string
	start, quoted, balanced := 0, false, !hasOpenQuote(line)
	add := func(end int) {
		if cell := strings.TrimSpace(line[start:end]); cell != "" || separator != ' ' {
			cells = append(cells, strings.TrimSpace(strings.Trim(strings.TrimPrefix(cell, "="), `"'`)))
		}
		start = end + 1
	}
	for i, c := range line {
		if c == '"' && balanced {
			quoted = !quoted
		} else if !quoted && (c == separator || separator == ' ' && c == '\t') {
			add(i)
		}
	}
	add(len(line))
	return cells
}

var (
	spaceBeforeUnit = regexp.MustCompile(`\s+([(\[])`)
	wideGap         = regexp.MustCompile(`\s{2,}|\t`)
)

// realign cuts a would-be header so that it has a cell for each column. Between
// spaces a heading may be several words, and a comment may use another separator
// than the data.
func (t *Table) realign(r row, separator rune) row {
	if separator != ' ' && (!r.comment || len(r.cells) > 1) {
		return r
	}
	text := spaceBeforeUnit.ReplaceAllString(strings.TrimSpace(r.text), "$1")
	ways := [][]string{wideGap.Split(text, -1), cut(text, ';'), cut(text, ','), cut(text, ' ')}
	r.cells = nil
	if i := slices.IndexFunc(ways, func(cells []string) bool { return len(cells) == t.Columns[len(t.Columns)-1].Position }); i >= 0 {
		r.cells = ways[i]
	}
	return r
}
