package install

import (
	"encoding/json"
	"strings"
)

// literal writes a field's value in a form that JSON and TOML share.
func literal(value any) string {
	switch list := value.(type) {
	case []string:
		return listLiteral(list)
	case []any:
		return listLiteral(list)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what JSON cannot hold comes out empty, and so equals no field
	return strings.TrimSuffix(text.String(), "\n")
}

func listLiteral[T any](list []T) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = literal(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func splice(text string, start, end int, replacement string) string {
	return text[:start] + replacement + text[end:]
}

// newline is the line ending that text uses.
func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is the place of the line ending that follows at, or the end of text.
func lineEnd(text string, at int) int {
	n := strings.IndexAny(text[at:], "\r\n")
	if n >= 0 {
		return at + n
	}
	return len(text)
}

// indentAt is the white space that begins at's line, and whether nothing else precedes at there.
func indentAt(text string, at int) (indent string, first bool) {
	line := text[lineStart(text, at):at]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

// cutLines removes text[start:end], and with it its lines if it has them to itself.
func cutLines(text string, start, end int) string {
	_, first := indentAt(text, start)
	stop := lineEnd(text, end)
	if !first || strings.TrimSpace(text[end:stop]) != "" {
		return splice(text, start, end, "")
	}
	start = lineStart(text, start)
	if stop == len(text) { // the last line has no ending, so take the one before it
		return strings.TrimSuffix(strings.TrimSuffix(text[:start], "\n"), "\r")
	}
	return text[:start] + strings.TrimPrefix(strings.TrimPrefix(text[stop:], "\r"), "\n")
}
