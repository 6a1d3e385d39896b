package lab

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/export"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

// An Exporter writes records to a file: a [Lab], or a client of another server.
type Exporter interface {
	// Export writes nothing if it refuses, but may fail after it has begun.
	Export(context.Context, io.Writer, ExportRequest) error
}

// Export streams records, oldest first, or one record's data. Only the archive
// format holds the device, and so the key to its hidden truth.
func (l *Lab) Export(ctx context.Context, w io.Writer, request ExportRequest) (err error) {
	defer recoverInto(&err)
	file, err := request.File()
	if err != nil {
		return err
	}
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = AsError(context.Cause(ctx))
		}
	}()
	w = l.store.KeepReserve(w)
	if request.ID != "" {
		return l.exportRecord(ctx, w, file.Format, request)
	}
	pages, err := l.chosenPages(ctx, request.Filter, request.IDs, file.Format == formatArchive)
	if err != nil {
		return err
	}
	if file.Format == formatArchive {
		return l.exportArchive(ctx, w, pages)
	}
	return exportTable(ctx, w, file.Format, pages)
}

func exportTable(ctx context.Context, w io.Writer, format string, pages store.Pages) error {
	records := func(yield func(*export.Record, error) bool) {
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page {
				if !yield(exported(&page[i]), nil) {
					return
				}
			}
		}
	}
	switch format {
	case formatCSV:
		return export.CSV(ctx, w, records)
	case formatParquet:
		return export.Parquet(ctx, w, records)
	}
	return export.JSONLines(w, records)
}

func exported(r *store.Record) *export.Record {
	return &export.Record{
		ID: r.ID, Created: time.UnixMicro(r.Created).UTC(), Kind: r.Kind, Type: r.Type, Target: r.Target, Status: r.Status,
		Summary: r.Summary, Tags: r.Tags, Notes: r.Notes, Error: r.Error, ErrorCode: r.ErrorCode,
		Params: string(r.Params), Results: string(r.Results), Seed: r.Seed, CalibrationVersion: r.CalibrationVersion,
		ParentID: r.ParentID, Replay: r.Replay, Tool: r.Tool, Client: r.Client, Author: r.Author, Engine: r.Engine, Source: r.Source,
	}
}

func onePage(r *store.Record) store.Pages {
	return func(yield func([]store.Record, error) bool) { yield([]store.Record{*r}, nil) }
}

func (l *Lab) exportRecord(ctx context.Context, w io.Writer, format string, request ExportRequest) error {
	r, err := l.record(ctx, request.ID)
	if err != nil {
		return err
	}
	arrays, err := l.openArrays(ctx, r, request.Array)
	if err != nil {
		return err
	}
	for i, a := range arrays {
		if a.Name != compute.ShotsArray { // which NumPy gets packed, for decoders
			arrays[i] = a.Unpacked()
		}
	}
	switch format {
	case formatJSON:
		return export.JSON(w, exported(r), arrays)
	case formatQASM:
		return exportSource(w, r)
	case formatPNG, formatSVG:
		return l.exportFigure(ctx, w, format, r)
	case formatNPY:
		return export.NPY(w, arrays[0])
	case formatNPZ:
		if len(arrays) == 0 {
			return refuse(codeNotFound, "record %s (%s) has no arrays: the format json gives all that it has", r.ID, r.Status)
		}
		return export.NPZ(w, time.UnixMicro(r.Created), arrays)
	case formatArchive:
		return l.exportArchive(ctx, w, l.withSteps(ctx, r))
	}
	labels, table := kind.Of(r.Kind, r.Type).Columns(r)
	if len(arrays) == 0 || format != formatCSV && (format != formatParquet || !table) {
		return exportTable(ctx, w, format, onePage(r))
	}
	if len(arrays) > 1 {
		// Their rows would stand beside unrelated outcomes.
		apart := []string{"statevector", compute.ShotsArray, compute.BondsArray}
		arrays = slices.DeleteFunc(arrays, func(a array.Array) bool { return slices.Contains(apart, a.Name) })
	}
	if format == formatParquet {
		return export.ArraysParquet(w, arrays, labels)
	}
	return export.ArraysCSV(w, arrays, labels)
}

// openArrays opens the named array of a record, or all if the name is empty.
func (l *Lab) openArrays(ctx context.Context, r *store.Record, name string) ([]array.Array, error) {
	if name == "" {
		all, err := l.store.OpenArrays(ctx, []store.Record{*r})
		return all[r.Seq], err
	}
	a, err := l.array(ctx, &r.Header, name)
	return []array.Array{{Info: a.Info, Data: a.Open(ctx)}}, err
}

func exportSource(w io.Writer, r *store.Record) error {
	if !kind.Of(r.Kind, r.Type).HasProgram || r.Source == "" {
		return refuse(codeNotFound, "record %s (%s) has no OpenQASM source: the format json gives all that it has", r.ID, r.Type)
	}
	_, err := io.WriteString(w, r.Source)
	return err
}

func (l *Lab) exportFigure(ctx context.Context, w io.Writer, format string, r *store.Record) error {
	drawn, err := l.drawRecord(ctx, r.ID)
	var picture []byte
	switch {
	case err != nil:
	case len(drawn.Panels) == 0:
		err = refuse(codeNotFound, "record %s (%s) has nothing to draw", r.ID, cmp.Or(r.Summary, r.Status))
	case format == formatSVG:
		picture = drawn.SVG()
	default:
		picture, err = drawn.PNG()
	}
	if err == nil {
		_, err = w.Write(picture)
	}
	return err
}
