package main

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	listItem = regexp.MustCompile(`^\s*(?:[-*]|\d+\.) `)
	// Code comes first, so that the stars of `2 * a * b` are not emphasis.
	inlineMarkup = regexp.MustCompile("(`[^`]*`)|\\*\\*([^*]+)\\*\\*|\\*([^*\\s][^*]*)\\*")
)

// plainText lays a lesson's Markdown out for a terminal: prose is wrapped,
// headings are underlined, and code is indented.
func plainText(markdown string, width int) string {
	var out strings.Builder
	paragraph, inCode := "", false
	flush := func() {
		out.WriteString(wrapped(inlineMarkup.ReplaceAllString(paragraph, "$1$2$3"), width))
		paragraph = ""
	}
	for line := range strings.SplitSeq(markdown, "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			flush()
			inCode = !inCode
		case inCode:
			out.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		case trimmed == "" || strings.HasPrefix(trimmed, "| "): // a table's row stays as it is
			flush()
			out.WriteString(trimmed + "\n")
		case trimmed[0] == '#':
			flush()
			title := strings.TrimLeft(trimmed, "# ")
			out.WriteString(title + "\n" + strings.Repeat("─", min(utf8.RuneCountInString(title), width)) + "\n")
		case listItem.MatchString(line):
			flush()
			paragraph = trimmed
		default:
			paragraph = strings.TrimSpace(paragraph + " " + trimmed)
		}
	}
	flush()
	return out.String()
}

// wrapped fills lines, and hangs those of a list's item under its text.
func wrapped(paragraph string, width int) string {
	var out strings.Builder
	indent, column := len(listItem.FindString(paragraph)), 0
	for word := range strings.FieldsSeq(paragraph) {
		size := utf8.RuneCountInString(word)
		if column > 0 && column+1+size > width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if column > 0 {
			out.WriteString(" ")
			column++
		}
		out.WriteString(word)
		column += size
	}
	if column > 0 {
		out.WriteString("\n")
	}
	return out.String()
}
