package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode"

	"github.com/parquet-go/jsonlite"
)

// maxColumns bounds a table's width however many names its records use. Past
// it, a record's parameters or results stay together as JSON in one cell.
const maxColumns = 512

// A column of a table holds values of one type.
type column struct {
	id    int // in order of discovery
	field int // its place in fields
	name  string
	typ   valueType
}

// A cell is a value that a row has.
type cell struct {
	column int
	value  string
}

// A key is a path into the parameters or the results. It has a column for each
// sort of value found there, so that one refused "abc" does not turn a column
// of numbers into text.
type key struct {
	field                 int
	name                  string
	children              map[string]*key
	number, boolean, text *column
}

// A layout finds a table's columns as it turns records into cells.
type layout struct {
	columns []*column
	roots   []*key // one for each of fields
	keys    int
}

func newLayout() *layout {
	l := new(layout)
	for i, f := range fields {
		root := &key{field: i, name: f.name}
		if f.typ != object {
			root.text = l.addColumn(root, f.typ)
		}
		l.roots = append(l.roots, root)
	}
	return l
}

func (l *layout) addColumn(k *key, typ valueType) *column {
	c := &column{id: len(l.columns), field: k.field, name: k.name, typ: typ}
	l.columns = append(l.columns, c)
	return c
}

func (l *layout) appendCells(cells []cell, r *Record) ([]cell, error) {
	for i, f := range fields {
		switch value := f.value(r); {
		case f.typ == object:
			parsed, err := jsonlite.Parse(value)
			if err != nil {
				return nil, fmt.Errorf("the %s of record %s are damaged; run `qlab doctor`: %w", f.name, r.ID, err)
			}
			cells = l.flatten(cells, l.roots[i], parsed)
		case value != "":
			cells = append(cells, cell{l.roots[i].text.id, value})
		}
	}
	return cells, nil
}

// flatten gives each value within nested objects a cell.
func (l *layout) flatten(cells []cell, k *key, value *jsonlite.Value) []cell {
	slot, typ := &k.text, text
	switch value.Kind() {
	case jsonlite.Null:
		return cells
	case jsonlite.True, jsonlite.False:
		slot, typ = &k.boolean, boolean
	case jsonlite.Number:
		slot, typ = &k.number, float
		if isInteger(value.JSON()) {
			typ = integer
		}
	case jsonlite.Object:
		if l.spreads(k, value) {
			for name, member := range value.Object {
				cells = l.flatten(cells, k.children[name], member)
			}
			return cells
		}
	}
	if *slot == nil {
		*slot = l.addColumn(k, typ)
	} else if typ == float {
		(*slot).typ = float
	}
	return append(cells, cell{(*slot).id, value.String()})
}

func isInteger(number string) bool {
	if jsonlite.NumberTypeOf(number) == jsonlite.Float {
		return false
	}
	_, err := strconv.ParseInt(number, 10, 64)
	return err == nil
}

// spreads reports whether an object's members get columns of their own, and
// makes their keys if so. Objects keyed by data, such as counts, do not.
func (l *layout) spreads(k *key, value *jsonlite.Value) bool {
	var fresh []string
	for name := range value.Object {
		if k.children[name] != nil {
			continue
		}
		fresh = append(fresh, name)
		if !isName(name) || l.keys+len(fresh) > maxColumns {
			return false
		}
	}
	for _, name := range fresh {
		if k.children == nil {
			k.children = map[string]*key{}
		}
		// Cut from the child's own name, so that the map keeps no record alive.
		child := &key{field: k.field, name: k.name + "." + name}
		k.children[child.name[len(k.name)+1:]] = child
		l.keys++
	}
	return true
}

func isName(s string) bool {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return s != "" && len(s) <= 100
}

// finish returns the columns, named and in order.
func (l *layout) finish() []*column {
	for _, root := range l.roots {
		root.distinguish()
	}
	return slices.SortedFunc(slices.Values(l.columns), func(a, b *column) int {
		return cmp.Or(cmp.Compare(a.field, b.field), cmp.Compare(a.name, b.name))
	})
}

// distinguish names the columns that share a key. The first keeps the plain name.
func (k *key) distinguish() {
	if k.boolean != nil && k.number != nil {
		k.boolean.name += ":bool"
	}
	if k.text != nil && (k.number != nil || k.boolean != nil) {
		k.text.name += ":text"
	}
	for _, child := range k.children {
		child.distinguish()
	}
}
