package lab

import (
	"context"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/plot"
)

// withArrays reads a record that a user has named, and lists its arrays.
func (l *Lab) withArrays(ctx context.Context, id string) (figure.Record, error) {
	r, err := l.record(ctx, id)
	if err != nil {
		return figure.Record{}, err
	}
	arrays, err := l.store.Arrays(ctx, r.Seq)
	return figure.Record{Record: r, Arrays: arrays}, err
}

// drawRecord draws a record for a file or for an agent. The figure has no panels
// when the record has nothing to draw.
func (l *Lab) drawRecord(ctx context.Context, id string) (plot.Figure, error) {
	r, err := l.withArrays(ctx, id)
	if err != nil {
		return plot.Figure{}, err
	}
	return kind.Of(r.Kind, r.Type).Figure(ctx, r)
}

// plotPNG draws a record for the plot argument. It is nil for a record with
// nothing to draw.
func (l *Lab) plotPNG(ctx context.Context, id string) ([]byte, error) {
	drawn, err := l.drawRecord(ctx, id)
	if err != nil || len(drawn.Panels) == 0 {
		return nil, err
	}
	return drawn.PNG()
}
