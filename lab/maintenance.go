package lab

import "context"

// Backup copies the lab, as it is at one moment, to a file that works as a
// lab.db. The lab may be in use meanwhile.
func (l *Lab) Backup(ctx context.Context, path string) error {
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return l.store.Backup(ctx, path)
}

// A PruneRequest says what to delete, by a filter or by IDs. With neither it
// matches every record.
type PruneRequest struct {
	Filter
	IDs []string
	// ArraysOnly keeps the records, with their parameters and results.
	ArraysOnly bool
	// DryRun only counts.
	DryRun bool
}

// Pruned says what a prune deleted, or would delete.
type Pruned struct {
	// Records counts those deleted or, with ArraysOnly, those that lost arrays.
	Records    int   `json:"records"`
	Arrays     int   `json:"arrays"`
	ArrayBytes int64 `json:"array_bytes"`
	// Kept counts the records that match but stay: they are unfinished, or a
	// calibration was taken from them.
	Kept int `json:"kept"`
	// BytesBefore and BytesAfter are the space that the lab takes on disk.
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
}

// Prune deletes records or their arrays, and returns their space to the disk.
// Calibration and learners' progress stay.
func (l *Lab) Prune(ctx context.Context, request PruneRequest) (*Pruned, error) {
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	pages, err := l.pagesToPrune(ctx, request.Filter, request.IDs)
	if err != nil {
		return nil, err
	}
	before := l.store.Size()
	p, err := l.store.Prune(pages, request.ArraysOnly, request.DryRun)
	if err == nil && !request.DryRun {
		err = l.store.Shrink(ctx)
	}
	return &Pruned{p.Records, p.Arrays, p.ArrayBytes, p.Kept, before, l.store.Size()}, err
}

// A Checkup is the result of examining a lab.
type Checkup struct {
	OK      bool    `json:"ok"`
	Path    string  `json:"path"`
	Bytes   int64   `json:"bytes"`
	Records int     `json:"records"`
	Checks  []Check `json:"checks"`
}

// A Check is one part of a checkup. It names up to 100 problems.
type Check struct {
	Name     string   `json:"name"`
	Problems []string `json:"problems"`
}

// Doctor reads the whole lab, checks its structure and every checksum, and
// clears away what dead processes left. Damage is a result, not an error.
func (l *Lab) Doctor(ctx context.Context) (*Checkup, error) {
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	checks, err := l.store.Examine(ctx)
	if err != nil {
		return nil, err
	}
	checkup := &Checkup{OK: true, Path: l.store.Path()}
	for _, c := range checks {
		checkup.Checks = append(checkup.Checks, Check{c.Name, append([]string{}, c.Problems...)})
		checkup.OK = checkup.OK && len(c.Problems) == 0
	}
	if checkup.OK { // a damaged file is left as it is
		err = l.store.CollectGarbage(ctx)
	}
	checkup.Records, _ = l.store.Count(ctx) // a check has said why it cannot be read
	checkup.Bytes = l.store.Size()
	return checkup, err
}
