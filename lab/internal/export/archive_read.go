package export

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/qlab/qlab/lab/internal/array"
)

// Bounds far past anything that qlab writes, so that damage cannot ask for all of memory.
const (
	maxJSONSize  = 1 << 30
	maxArraySize = 1 << 44
	maxWidth     = 1 << 24
)

// lookalikes are files that people take for an archive, by how they begin.
var lookalikes = map[string]string{
	"SQLite format 3": "it is a database, not an archive; copy it to lab.db in an empty data directory, and use that lab or export an archive from it",
	"\xff\xfe":        "it was saved as UTF-16 text, as PowerShell's > does; export it again with -o FILE",
	manifestName:      "it has been unpacked, which lost its checksum; import the file as it was exported",
	`{"experiment_id`: "it is a JSON export, which lacks what a replay needs; make an archive with `qlab export --format archive`",
}

var (
	// errNotArchive reports a file of another kind.
	errNotArchive = errors.New("it is not a qlab archive; make one with `qlab export --format archive`")

	validID     = regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`)
	valueWidths = map[string]int{array.Float64: 8, array.Int64: 8, array.Complex128: 16, array.Complex64: 8}
)

// An ArchiveReader reads an archive in order. Only reading it to its end shows
// that it is sound.
type ArchiveReader struct {
	gzip    *gzip.Reader
	tar     *tar.Reader
	batches int
}

// OpenArchive starts to read an archive, and decodes into lab what was given to [NewArchiveWriter].
func OpenArchive(r io.Reader, lab any) (*ArchiveReader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	for start, reason := range lookalikes {
		if found, _ := in.Peek(len(start)); string(found) == start {
			return nil, errors.New(reason)
		}
	}
	unzipped, err := gzip.NewReader(in)
	if err != nil {
		return nil, errNotArchive
	}
	a := &ArchiveReader{gzip: unzipped, tar: tar.NewReader(unzipped)}
	header, err := a.tar.Next()
	if err != nil && !errors.Is(err, tar.ErrHeader) {
		return nil, damaged(err)
	}
	if err != nil || header.Name != manifestName {
		return nil, errNotArchive
	}
	var m manifest
	switch err := a.readJSON(header, &m); {
	case err != nil:
		return nil, damaged(err)
	case m.Format != archiveFormat:
		return nil, errNotArchive
	case m.Version > archiveVersion:
		return nil, fmt.Errorf("it was written by a newer qlab (format %d; this one knows up to %d); upgrade qlab", m.Version, archiveVersion)
	}
	return a, damaged(json.Unmarshal(m.Lab, lab))
}

func damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("it is cut short; copy or export it again")
	}
	return fmt.Errorf("it is damaged (%w); copy or export it again", err)
}

// Next returns the next batch of records, or [io.EOF] at the end of a sound
// archive. Their arrays share one stream: read or skip each in order, or none.
func (a *ArchiveReader) Next() ([]Entry, error) {
	header, err := a.tar.Next()
	if errors.Is(err, io.EOF) {
		// The checksum comes after the tar file's end.
		if _, err := io.Copy(io.Discard, a.gzip); err != nil {
			return nil, damaged(err)
		}
		return nil, io.EOF
	}
	if err != nil {
		return nil, damaged(err)
	}
	entries, err := a.readBatch(header)
	return entries, damaged(err)
}

func (a *ArchiveReader) readBatch(header *tar.Header) ([]Entry, error) {
	a.batches++
	if want := batchName(a.batches, "json"); header.Name != want {
		return nil, fmt.Errorf("%s is missing", want)
	}
	var b batch
	if err := a.readJSON(header, &b); err != nil {
		return nil, err
	}
	var size int64
	entries := make([]Entry, len(b.Records))
	for i, r := range b.Records {
		if err := r.check(len(b.Texts)); err != nil {
			return nil, fmt.Errorf("record %.128q %w", r.ID, err)
		}
		r.Source, r.Setup = b.Texts[r.SourceText], b.Texts[r.SetupText]
		for _, info := range r.Infos {
			r.Arrays, size = append(r.Arrays, array.Array{Info: info, Data: io.LimitReader(a.tar, info.Size())}), size+info.Size()
		}
		entries[i] = r.Entry
	}
	header, err := a.tar.Next()
	if want := batchName(a.batches, "bin"); err == nil && (header.Name != want || header.Size != size) {
		err = fmt.Errorf("%s does not hold its records' arrays", want)
	}
	return entries, err
}

func (a *ArchiveReader) readJSON(header *tar.Header, value any) error {
	if header.Size > maxJSONSize {
		return fmt.Errorf("%s is too large", header.Name)
	}
	text, err := io.ReadAll(a.tar)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// check finds whatever would stop the record from being stored or shown.
func (r *batchRecord) check(texts int) error {
	switch {
	case !validID.MatchString(r.ID):
		return errors.New("has a malformed id")
	case r.Created.UnixMicro() <= 0:
		return errors.New("has no time")
	case r.Status == "queued" || r.Status == "running":
		return errors.New("is unfinished")
	case min(r.SourceText, r.SetupText) < 0 || max(r.SourceText, r.SetupText) >= texts:
		return errors.New("refers to a missing text")
	case !isObject(r.Params) || !isObject(r.Results):
		return errors.New("has malformed parameters or results")
	}
	names := map[string]bool{}
	for _, info := range r.Infos {
		if names[info.Name] || !isSound(info) {
			return fmt.Errorf("has a malformed array %.128q", info.Name)
		}
		names[info.Name] = true
	}
	return nil
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") && json.Valid([]byte(text)) }

func isSound(info array.Info) bool {
	size := float64(info.Width)
	for _, side := range info.Shape {
		size *= float64(max(side, 1))
		if side < 0 {
			return false
		}
	}
	widthFits := info.Width == valueWidths[info.DType] || (info.DType == array.String || info.Bits() > 0) && info.Width <= maxWidth
	// The name becomes that of a file, in a download or in an npz.
	return info.Name != "" && !strings.ContainsAny(info.Name, "/\\\x00") && len(info.Shape) > 0 && info.Width > 0 && widthFits && size <= maxArraySize
}
