package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/qlab/qlab/lab/internal/export"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// exportArchive writes the records together with all else that the lab keeps.
func (l *Lab) exportArchive(ctx context.Context, w io.Writer, pages store.Pages) error {
	state, err := l.store.State(ctx)
	if err != nil {
		return err
	}
	archive, err := export.NewArchiveWriter(w, state)
	if err != nil {
		return err
	}
	unfinished := 0
	for page, err := range pages {
		var entries []export.Entry
		if err == nil {
			entries, err = l.finishedEntries(ctx, page)
		}
		if err == nil {
			err = archive.Write(entries)
		}
		if err != nil {
			return err
		}
		unfinished += len(page) - len(entries)
	}
	if unfinished > 0 {
		slog.Warn("the archive leaves out " + wording.Count(unfinished, "record") + " still queued or running")
	}
	return archive.Close()
}

// finishedEntries leaves out the unfinished: another lab would run them again,
// or keep them for ever in place of their results.
func (l *Lab) finishedEntries(ctx context.Context, page []store.Record) ([]export.Entry, error) {
	arrays, err := l.store.OpenArrays(ctx, page)
	var entries []export.Entry
	for _, r := range page {
		if r.Finished() {
			entries = append(entries, export.Entry{Record: *exported(&r), Progress: r.Progress, Setup: r.Setup, Arrays: arrays[r.Seq]})
		}
	}
	return entries, err
}

// withSteps yields a record, then its steps and replays.
func (l *Lab) withSteps(ctx context.Context, r *store.Record) store.Pages {
	return func(yield func([]store.Record, error) bool) {
		if yield([]store.Record{*r}, nil) {
			l.store.FrozenPages(ctx, store.Filter{ParentID: r.ID})(yield)
		}
	}
}

// ImportOptions say how an archive joins a lab.
type ImportOptions struct {
	// TakeDevice puts the archive's device and calibration in force even in a
	// lab that has its own, whose versions stay in its history.
	TakeDevice bool
}

// Imported says what an import added.
type Imported struct {
	Records int `json:"records"`
	// Skipped counts the records that the lab had already.
	Skipped int `json:"skipped"`
	Arrays  int `json:"arrays"`
	// Calibrations counts versions, and Progress the learners' exercises that advanced.
	Calibrations int `json:"calibrations"`
	Progress     int `json:"progress"`
	// KeptDevice is set when the lab kept its own device and calibration,
	// because the archive's have another history.
	KeptDevice bool `json:"kept_device"`
	// KeptInstrument is the same for the instrument's calibration.
	KeptInstrument bool `json:"kept_instrument,omitempty"`
	// AuditEntries counts those added to the audit log.
	AuditEntries int `json:"audit_entries,omitempty"`
}

// Import adds whatever an archive has and the lab lacks. A damaged archive
// changes nothing, and a sound one is added whole: if this process is stopped,
// the next to open the lab finishes the work.
func (l *Lab) Import(ctx context.Context, archive io.Reader, options ImportOptions) (_ *Imported, err error) {
	defer recoverInto(&err)
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	added := new(Imported)
	check := func(r io.Reader) error { return l.checkArchive(ctx, r) }
	return added, l.store.Import(ctx, archive, check, l.merger(ctx, options, added), l.merger(ctx, ImportOptions{}, new(Imported)))
}

// resumeImport finishes the import of a process that was stopped.
func (l *Lab) resumeImport(ctx context.Context) error {
	return l.store.ResumeImport(l.merger(ctx, ImportOptions{}, new(Imported)))
}

// checkArchive reads a whole archive, and refuses one that is damaged or would not fit.
func (l *Lab) checkArchive(ctx context.Context, r io.Reader) error {
	var state store.State
	archive, err := export.OpenArchive(r, &state)
	if err == nil {
		err = checkState(state)
	}
	var estimate store.Estimate
	for err == nil && ctx.Err() == nil {
		var entries []export.Entry
		entries, err = archive.Next()
		if err != nil {
			break
		}
		if err := l.store.EstimateMerge(ctx, incoming(entries), &estimate); errors.As(err, new(*store.Fault)) {
			return err
		} // the next batch reports an array that could not be read
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, io.EOF) {
		return l.store.CheckSpace("this archive", estimate.Bytes, 4<<20)
	}
	return refuse(codeInvalidArgument, "nothing was imported: %v", err)
}

// checkState finds what would stop the lab from working once it was imported.
func checkState(state store.State) error {
	if (state.Device == "") != (len(state.Calibrations) == 0) {
		return errors.New("it is damaged: its device and its calibration do not come together")
	}
	_, err := decodeSetup(store.Setup{Device: store.JSON(cmp.Or(state.Device, "{}")), Calibration: store.JSON("{}")})
	if err != nil {
		return errors.New("it is damaged: its device is malformed")
	}
	return cmp.Or(checkVersions(state.Calibrations), checkVersions(state.Instrument))
}

func checkVersions(versions []store.ArchivedCalibration) error {
	var last int64
	for _, c := range versions {
		if _, err := decodeSetup(store.Setup{Device: store.JSON(c.Device), Calibration: store.JSON(c.Calibration)}); err != nil || c.Version <= last {
			return fmt.Errorf("it is damaged: its device or its calibration %d is malformed", c.Version)
		}
		last = c.Version
	}
	return nil
}

// merger returns the function that applies a checked archive, and counts in added.
func (l *Lab) merger(ctx context.Context, options ImportOptions, added *Imported) func(io.Reader) error {
	return func(r io.Reader) error {
		var state store.State
		archive, err := export.OpenArchive(r, &state)
		if err != nil {
			return err
		}
		for ctx.Err() == nil {
			entries, err := archive.Next()
			if errors.Is(err, io.EOF) {
				return l.mergeState(ctx, state, options, added)
			} else if err != nil {
				return err
			}
			merged, err := l.store.Merge(ctx, incoming(entries))
			if err != nil {
				return err
			}
			added.Records, added.Arrays = added.Records+merged.Records, added.Arrays+merged.Arrays
			added.Skipped += len(entries) - merged.Records
		}
		return ctx.Err()
	}
}

func incoming(entries []export.Entry) []store.Incoming {
	records := make([]store.Incoming, len(entries))
	for i, e := range entries {
		records[i] = store.Incoming{Arrays: e.Arrays, Record: store.Record{
			Header: store.Header{
				ID: e.ID, Created: e.Created.UnixMicro(), Kind: e.Kind, Type: e.Type, Target: e.Target, Status: e.Status,
				Progress: e.Progress, Summary: e.Summary, Tags: e.Tags,
			},
			ParentID: e.ParentID, Replay: e.Replay, Tool: e.Tool, Client: e.Client, Engine: e.Engine, Seed: e.Seed,
			CalibrationVersion: e.CalibrationVersion, Source: e.Source, Setup: e.Setup, ErrorCode: e.ErrorCode, Error: e.Error,
			Author: e.Author, Notes: e.Notes, Params: store.JSON(e.Params), Results: store.JSON(e.Results),
		}}
	}
	return records
}
