package lab

import "context"

// plotPNG draws a record for the plot argument. It is nil for a record with
// nothing to draw.
func (l *Lab) plotPNG(context.Context, string) ([]byte, error) { return nil, nil }
