package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// plainText lays a lesson's Markdown out for a terminal: prose is wrapped,
// headings are underlined, tables are aligned, and code is indented.
func plainText(markdown string, width int) string {
	source := markdownSource(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	return source.blocks(document, width, "\n")
}

// A markdownSource is the text that a syntax tree points into.
type markdownSource []byte

func (s markdownSource) blocks(parent ast.Node, width int, gap string) string {
	var parts []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		parts = append(parts, s.block(node, max(width, 10)))
	}
	return strings.Join(parts, gap)
}

// block ends each of its lines.
func (s markdownSource) block(node ast.Node, width int) string {
	switch node := node.(type) {
	case *ast.Heading:
		title := s.inline(node)
		return title + "\n" + strings.Repeat("─", min(utf8.RuneCountInString(title), width)) + "\n"
	case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
		return indented(string(node.Lines().Value(s)), "    ", "    ")
	case *ast.Blockquote:
		return indented(s.blocks(node, width-2, "\n"), "> ", "> ")
	case *ast.ThematicBreak:
		return strings.Repeat("─", width) + "\n"
	case *ast.List:
		return s.list(node, width)
	case *tables.Table:
		return s.table(node)
	}
	return wrapped(s.inline(node), width)
}

func (s markdownSource) list(list *ast.List, width int) string {
	gap := "\n"
	if list.IsTight {
		gap = ""
	}
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		items = append(items, indented(s.blocks(item, width-len(marker), gap), marker, strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, gap)
}

func (s markdownSource) table(table *tables.Table) string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells, rules []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := s.inline(cell)
			cells, rules = append(cells, content), append(rules, strings.Repeat("─", utf8.RuneCountInString(content)))
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
		if row == table.FirstChild() {
			fmt.Fprintln(columns, strings.Join(rules, "\t"))
		}
	}
	_ = columns.Flush() // into memory
	return indented(out.String(), "  ", "  ")
}

// inline drops emphasis, and keeps the backticks that set code apart.
func (s markdownSource) inline(parent ast.Node) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(s)
			if !node.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			out.Write(value)
			if node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteString(" ")
			}
		case *ast.CodeSpan:
			out.WriteString("`" + s.inline(node) + "`")
		case *ast.Link:
			out.WriteString(s.inline(node) + " (" + string(node.Destination) + ")")
		case *ast.AutoLink:
			out.Write(node.URL(s))
		case *ast.RawHTML:
			out.Write(node.Segments.Value(s))
		default:
			out.WriteString(s.inline(node))
		}
	}
	return out.String()
}

// indented puts first before the first line, and rest before the others.
func indented(lines, first, rest string) string {
	var out strings.Builder
	for line := range strings.Lines(lines) {
		out.WriteString(strings.TrimRight(first+line, " \r\n") + "\n")
		first = rest
	}
	return out.String()
}

// wrapped fills lines of at most width characters.
func wrapped(paragraph string, width int) string {
	var out strings.Builder
	column := 0
	for word := range strings.FieldsSeq(paragraph) {
		size := utf8.RuneCountInString(word)
		if column > 0 && column+1+size > width {
			out.WriteString("\n")
			column = 0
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
