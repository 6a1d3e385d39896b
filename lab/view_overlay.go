package lab

import (
	"context"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

// An Overlay is several records drawn on the same axes. Its charts call them
// A, B, C and so on.
type Overlay struct {
	Records []*Record
	// Differences is as in [Comparison].
	Differences map[string][]any
	Charts      []Chart
}

// ViewOverlay draws records together: all counts in one chart, and the data of
// each experiment in one. Unlike [Lab.Compare], it reads no statevector.
func (l *Lab) ViewOverlay(ctx context.Context, ids []string) (*Overlay, error) {
	const maxRecords = 12
	if len(ids) < 2 || len(ids) > maxRecords {
		return nil, refuse(codeInvalidArgument, "choose 2 to %d records to compare, not %d", maxRecords, len(ids))
	}
	var overlay Overlay
	var stored []*store.Record
	var drawn figure.Overlay
	for i, id := range ids {
		s, err := l.withArrays(ctx, id)
		if err != nil {
			return nil, err
		}
		record, err := l.describe(s.Record, s.Arrays)
		if err == nil {
			err = kind.Of(s.Kind, s.Type).AddTo(ctx, &drawn, s, i)
		}
		if err != nil {
			return nil, err
		}
		record.Source = s.Source
		overlay.Records, stored = append(overlay.Records, record), append(stored, s.Record)
	}
	overlay.Charts = charts(drawn.Panels())
	var err error
	overlay.Differences, err = differingSettings(stored)
	return &overlay, err
}
