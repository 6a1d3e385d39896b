package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax edits TOML, where an entry may be a table, dotted keys or an inline table.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (map[string]any, error) {
	var values map[string]any
	err := toml.Unmarshal([]byte(text), &values)
	if err == nil {
		return values, nil
	}
	place := ""
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if ok {
		line, column := decodeErr.Position()
		place = fmt.Sprintf(" at line %d, column %d", line, column)
	}
	return nil, fmt.Errorf("it is not valid TOML%s: %s", place, strings.TrimPrefix(err.Error(), "toml: "))
}

// A statement is a table's header or a key with its value.
type statement struct {
	path       []string // the whole key, from the root
	depth      int      // how much of path its table supplies
	start, end int
	value      int  // where the value starts; 0 for a header
	inline     bool // it stands in an inline table
}

func (s statement) isUnder(path ...string) bool {
	return len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path)
}

// statements lists all of text's, in order, those of inline tables included.
func statements(text string) []statement {
	var (
		parser unstable.Parser
		all    []statement
		table  []string
		add    func(node *unstable.Node, table []string, inline bool)
	)
	add = func(node *unstable.Node, table []string, inline bool) {
		key, start, keyEnd := keyOf(node)
		s := statement{
			path: slices.Concat(table, key), depth: len(table), inline: inline,
			start: start, end: int(node.Raw.Offset + node.Raw.Length),
			value: len(text) - len(strings.TrimLeft(text[keyEnd:], " \t=")),
		}
		all = append(all, s)
		if node.Value().Kind == unstable.InlineTable {
			for children := node.Value().Children(); children.Next(); {
				add(children.Node(), s.path, true)
			}
		}
	}
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			add(node, table, false)
			continue
		}
		key, start, end := keyOf(node)
		table = key
		all = append(all, statement{path: key, depth: len(key), start: lineStart(text, start), end: end})
	}
	return all
}

func keyOf(node *unstable.Node) (key []string, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if key == nil {
			start = int(part.Raw.Offset)
		}
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, start, end
}

func (tomlSyntax) set(text, section string, f field) string {
	path := []string{section, serverName, f.key}
	assignment := func(depth int) string { return strings.Join(path[depth:], ".") + " = " + literal(f.value) }
	all := statements(text)
	for _, s := range all {
		if s.value > 0 && slices.Equal(s.path, path) {
			return splice(text, s.value, s.end, literal(f.value))
		}
	}
	for _, s := range slices.Backward(all) {
		switch {
		case s.value > 0 && text[s.value] == '{' && len(s.path) < len(path) && s.isUnder(path[:len(s.path)]...):
			// An inline table can be extended only from within.
			separator := ","
			if strings.TrimSpace(text[s.value+1:s.end-1]) == "" {
				separator = ""
			}
			return splice(text, s.value+1, s.value+1, " "+assignment(len(s.path))+separator)
		case !s.inline && s.isUnder(section, serverName) && s.depth < len(path):
			indent, _ := indentAt(text, s.start)
			at := lineEnd(text, s.end)
			return splice(text, at, at, newline(text)+indent+assignment(s.depth))
		}
	}
	nl := newline(text)
	table := "[" + section + "." + serverName + "]" + nl + assignment(2)
	switch {
	case text == "":
		return table + nl
	case strings.HasSuffix(text, "\n"):
		return text + nl + table + nl
	default:
		return text + nl + nl + table
	}
}

func (tomlSyntax) remove(text, section string) string {
	for {
		all := statements(text)
		i := slices.IndexFunc(all, func(s statement) bool { return s.isUnder(section, serverName) })
		if i < 0 {
			return text
		}
		switch s := all[i]; {
		case s.inline:
			text = cutFromInlineTable(text, s)
		case s.value > 0:
			text = cutLines(text, s.start, lineEnd(text, s.end))
		default:
			text = cutTable(text, s, all[i+1:])
		}
	}
}

// cutTable removes a header, its keys, and the empty line that set it apart.
// Comments after its last key are left, as they may introduce the next table.
func cutTable(text string, header statement, following []statement) string {
	start, end := header.start, header.end
	for _, s := range following {
		if s.value == 0 {
			break
		}
		end = max(end, s.end)
	}
	nl := newline(text)
	if strings.HasSuffix(text[:start], "\n"+nl) {
		start -= len(nl)
	}
	return cutLines(text, start, lineEnd(text, end))
}

func cutFromInlineTable(text string, s statement) string {
	before, after := strings.TrimRight(text[:s.start], " \t"), strings.TrimLeft(text[s.end:], " \t")
	rest, ok := strings.CutPrefix(after, ",")
	if ok {
		return before + rest
	}
	return strings.TrimSuffix(before, ",") + text[s.end:]
}
