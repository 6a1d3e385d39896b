// Package figure turns a record's results and arrays into panels for package
// plot to draw. Package kind says which of these each kind of record gets.
package figure

import (
	"context"
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/store"
)

// A Record is a stored record with its arrays, which are read only when needed.
type Record struct {
	*store.Record
	Arrays []store.Stored
}

// Array finds an array by name.
func (s Record) Array(name string) (store.Stored, bool) {
	i := slices.IndexFunc(s.Arrays, func(a store.Stored) bool { return a.Name == name })
	if i < 0 {
		return store.Stored{}, false
	}
	return s.Arrays[i], true
}

// Columns reads several arrays of numbers whole. One that is absent is nil.
func (s Record) Columns(ctx context.Context, names ...string) ([][]float64, error) {
	columns := make([][]float64, len(names))
	for i, name := range names {
		if a, ok := s.Array(name); ok {
			raw, err := a.Read(ctx, 0, a.Len())
			if err != nil {
				return nil, err
			}
			columns[i] = a.Floats(raw)
		}
	}
	return columns, nil
}

// Axis is labelled with the unit of an array.
func (s Record) Axis(label, arrayName string) plot.Axis {
	a, _ := s.Array(arrayName)
	return plot.Axis{Label: label, Unit: a.Unit}
}
