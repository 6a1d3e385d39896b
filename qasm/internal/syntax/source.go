package syntax

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

const markPrefix = "//qlab:line "

// Mark returns the comment which says that the next line is that line of an
// included file, or of the program itself if file is empty.
func Mark(file string, line int) string { return fmt.Sprintf("%s%d %q", markPrefix, line, file) }

// A Source is a program's text, and the way from offsets to lines.
type Source struct {
	Text   string
	starts []int32
	runs   []run
}

// A run is a stretch of lines that come from one file.
type run struct {
	index, line int
	file        string
}

// A Position is a place as its author sees it. Column counts characters.
type Position struct {
	File         string
	Line, Column int
}

// String names the line for a message.
func (p Position) String() string {
	if p.File != "" {
		return fmt.Sprintf("line %d of %s", p.Line, p.File)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// Position finds the start of a span.
func (s *Source) Position(at Span) Position {
	s.findLines()
	index := sort.Search(len(s.starts), func(i int) bool { return s.starts[i] > at.Start }) - 1
	r := s.runs[sort.Search(len(s.runs), func(i int) bool { return s.runs[i].index > index })-1]
	return Position{r.file, r.line + index - r.index, 1 + utf8.RuneCountInString(s.Text[s.starts[index]:at.Start])}
}

// Line returns the text of a file's line. A line that holds an include is in
// parts, of which it takes the one that has the column.
func (s *Source) Line(p Position) (text string, found bool) {
	s.findLines()
	for i, r := range s.runs {
		end := len(s.starts)
		if i+1 < len(s.runs) {
			end = s.runs[i+1].index - 1
		}
		if index := r.index + p.Line - r.line; r.file == p.File && index >= r.index && index < end {
			text, found = FirstLine(s.Text[s.starts[index]:]), true
			if utf8.RuneCountInString(text) >= p.Column {
				break
			}
		}
	}
	return text, found
}

func (s *Source) findLines() {
	if s.starts != nil {
		return
	}
	s.runs = []run{{line: 1}}
	for start := 0; ; {
		s.starts = append(s.starts, int32(start))
		line := FirstLine(s.Text[start:])
		start += len(line)
		if start == len(s.Text) {
			return
		}
		start++
		if strings.HasPrefix(s.Text[start-1:], "\r\n") {
			start++
		}
		if mark, ok := strings.CutPrefix(line, markPrefix); ok {
			s.addRun(mark)
		}
	}
}

func (s *Source) addRun(mark string) {
	number, quoted, _ := strings.Cut(mark, " ")
	line, err := strconv.ParseInt(number, 10, 32)
	if file, bad := strconv.Unquote(quoted); err == nil && bad == nil && line > 0 {
		s.runs = append(s.runs, run{len(s.starts), int(line), file})
	}
}

// FirstLine returns text up to its first line break of any kind.
func FirstLine(text string) string {
	for i := range len(text) {
		if c := text[i]; c <= '\r' && (c == '\n' || c == '\r') {
			return text[:i]
		}
	}
	return text
}
