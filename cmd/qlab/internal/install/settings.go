package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
)

const byteOrderMark = "\uFEFF"

// A syntax edits the text of one kind of settings file. Its set and remove are
// given only text that decodes.
type syntax interface {
	decode(text string) (map[string]any, error)
	// set gives a field of section's entry a value, making the entry if need be.
	set(text, section string, f field) string
	// remove takes the entry out of section.
	remove(text, section string) string
}

// settings is a client's settings file, which need not exist.
type settings struct {
	client client
	path   string
	raw    []byte // nil if there is no file
	text   string // raw without a byte-order mark
	values map[string]any
}

func readSettings(c client, path string) (settings, error) {
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings{}, err
	}
	s := settings{client: c, path: path, raw: raw, text: strings.TrimPrefix(string(raw), byteOrderMark)}
	if bytes.IndexByte(raw, 0) >= 0 {
		return s, s.refuse("it is UTF-16 or binary, which %s cannot read; save it as UTF-8", c.name)
	}
	if s.values, err = c.syntax.decode(s.text); err != nil {
		return s, s.refuse("%v; fix that and run the command again", err)
	}
	_, ok := s.values[c.section].(map[string]any)
	if !ok && s.values[c.section] != nil {
		return s, s.refuse("%q should hold servers by name; fix that and run the command again", c.section)
	}
	return s, nil
}

func (s settings) refuse(format string, args ...any) error {
	return fmt.Errorf("%s was left untouched: %s", s.path, fmt.Sprintf(format, args...))
}

// split parts decoded settings into qlab's entry and a comparable form of all the rest.
func (s settings) split(values map[string]any) (entry any, found bool, rest string) {
	servers, _ := values[s.client.section].(map[string]any)
	entry, found = servers[serverName]
	values, servers = maps.Clone(values), maps.Clone(servers)
	delete(values, s.client.section)
	delete(servers, serverName)
	return entry, found, fmt.Sprint(values, servers)
}

func (s settings) hasEntry() bool {
	_, found, _ := s.split(s.values)
	return found
}

// entryFields is nil if there is no entry.
func (s settings) entryFields(values map[string]any) map[string]any {
	entry, _, _ := s.split(values)
	fields, _ := entry.(map[string]any)
	return fields
}

func (f field) isIn(entry map[string]any) bool { return literal(entry[f.key]) == literal(f.value) }

func (s settings) withEntry(fields []field) ([]byte, error) {
	old := s.entryFields(s.values)
	if old["url"] != nil || old["httpUrl"] != nil {
		return nil, s.refuse("its %q server is reached by URL; to replace it, run `qlab uninstall %s` first", serverName, s.client.name)
	}
	text := s.text
	for _, f := range fields {
		if !f.isIn(old) {
			text = s.client.syntax.set(text, s.client.section, f)
		}
	}
	return s.verify(text, fields)
}

func (s settings) withoutEntry() ([]byte, error) {
	return s.verify(s.client.syntax.remove(s.text, s.client.section), nil)
}

// verify returns the file's new content if the edited text has an entry with
// the fields (no entry, if there are none) and means the same in all else.
func (s settings) verify(text string, fields []field) ([]byte, error) {
	values, err := s.client.syntax.decode(text)
	_, _, before := s.split(s.values)
	_, found, after := s.split(values)
	ok := err == nil && before == after && found == (fields != nil)
	for _, f := range fields {
		ok = ok && f.isIn(s.entryFields(values))
	}
	if !ok {
		return nil, s.refuse("qlab cannot edit its layout safely; change %s.%s by hand", s.client.section, serverName)
	}
	mark := s.raw[:len(s.raw)-len(s.text)]
	return append(bytes.Clone(mark), text...), nil
}
