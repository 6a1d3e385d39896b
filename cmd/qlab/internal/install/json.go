package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonSyntax edits JSON that may have comments and trailing commas.
type jsonSyntax struct{}

// parseJSON allows a last line that is a comment with no line ending.
func parseJSON(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

// isBlankJSON reports whether text has nothing but comments and white space.
func isBlankJSON(text string) bool { return hujson.Extra(text + "\n").IsValid() }

func (jsonSyntax) decode(text string) (map[string]any, error) {
	if isBlankJSON(text) {
		return nil, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, errors.New("it is not valid JSON at " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it should hold a JSON object")
	}
	root.Standardize()
	decoder := json.NewDecoder(strings.NewReader(root.String()))
	decoder.UseNumber()
	var values map[string]any
	return values, decoder.Decode(&values)
}

func (jsonSyntax) set(text, section string, f field) string {
	if isBlankJSON(text) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline(text)
		}
		text += "{}" + newline(text)
	}
	for _, key := range [][]string{{section}, {section, serverName}} {
		value := findJSON(text, key)
		if value == nil || value.Value.Kind() != '{' {
			text = setJSON(text, key, "{}")
		}
	}
	return setJSON(text, []string{section, serverName, f.key}, literal(f.value))
}

// remove leaves an emptied section in place: some clients refuse a file without it.
func (jsonSyntax) remove(text, section string) string {
	for findJSON(text, []string{section, serverName}) != nil {
		text = removeMember(text, findJSON(text, []string{section}), serverName)
	}
	return text
}

// findJSON follows a path of keys from the root, and is nil where that leads nowhere.
func findJSON(text string, path []string) *hujson.Value {
	root, _ := parseJSON(text)
	value := &root
	for _, key := range path {
		object, ok := value.Value.(*hujson.Object)
		if !ok || memberIndex(object, key) < 0 {
			return nil
		}
		value = &object.Members[memberIndex(object, key)].Value
	}
	return value
}

// memberIndex finds the last member of a name, which is the one that clients use.
func memberIndex(object *hujson.Object, key string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

// setJSON replaces or adds a value in an object that exists.
func setJSON(text string, path []string, value string) string {
	old := findJSON(text, path)
	if old != nil {
		return splice(text, old.StartOffset, old.EndOffset, value)
	}
	parent, key := path[:len(path)-1], path[len(path)-1]
	return addMember(text, findJSON(text, parent), literal(key)+": "+value)
}

// addMember puts a member last in an object, laid out like its neighbours.
func addMember(text string, parent *hujson.Value, member string) string {
	members := parent.Value.(*hujson.Object).Members
	closer := parent.EndOffset - 1
	// Comments before the closing brace stay with what they follow.
	at := len(strings.TrimRight(text[:closer], " \t\r\n"))
	onOwnLine := strings.Contains(text[at:closer], "\n")
	if onOwnLine {
		at = lineEnd(text, at)
	}
	outer, _ := indentAt(text, parent.StartOffset)
	unit, spread := indentUnit(text)
	lead := newline(text) + outer + unit

	if len(members) == 0 {
		switch {
		case onOwnLine:
			return splice(text, at, at, lead+member)
		case spread:
			return splice(text, at, closer, lead+member+newline(text)+outer)
		default:
			return splice(text, at, at, member)
		}
	}
	last := members[len(members)-1]
	indent, first := indentAt(text, last.Name.StartOffset)
	if first {
		lead = newline(text) + indent
	} else if !onOwnLine {
		lead = " "
	}
	if commaAfter(text, last.Value) >= 0 {
		return splice(text, at, at, lead+member+",")
	}
	return splice(splice(text, at, at, lead+member), last.Value.EndOffset, last.Value.EndOffset, ",")
}

// indentUnit is one level of the file's indentation, and whether the file puts
// members on lines of their own.
func indentUnit(text string) (unit string, spread bool) {
	root := findJSON(text, nil)
	members := root.Value.(*hujson.Object).Members
	if len(members) == 0 {
		return "  ", true
	}
	outer, _ := indentAt(text, root.StartOffset)
	indent, first := indentAt(text, members[0].Name.StartOffset)
	return cmp.Or(strings.TrimPrefix(indent, outer), "  "), first
}

// commaAfter is the place of the comma that follows a member's value, or -1.
func commaAfter(text string, value hujson.Value) int {
	at := value.EndOffset + len(value.AfterExtra)
	if text[at] == ',' {
		return at
	}
	return -1
}

// removeMember takes out a member and one comma, and none of the comments around them.
func removeMember(text string, parent *hujson.Value, key string) string {
	object := parent.Value.(*hujson.Object)
	i := memberIndex(object, key)
	start, end := object.Members[i].Name.StartOffset, object.Members[i].Value.EndOffset
	if len(object.Members) == 1 && strings.Trim(text[parent.StartOffset+1:start]+text[end:parent.EndOffset-1], ", \t\r\n") == "" {
		return splice(text, parent.StartOffset, parent.EndOffset, "{}")
	}
	_, first := indentAt(text, start)
	if !first {
		start = len(strings.TrimRight(text[:start], " "))
	}
	comma := commaAfter(text, object.Members[i].Value)
	if comma >= 0 {
		return cutLines(splice(text, comma, comma+1, ""), start, end)
	}
	if i == 0 {
		return cutLines(text, start, end)
	}
	comma = commaAfter(text, object.Members[i-1].Value)
	return splice(cutLines(text, start, end), comma, comma+1, "")
}
