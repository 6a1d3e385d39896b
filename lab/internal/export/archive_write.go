package export

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/qlab/qlab/lab/internal/array"
)

// An archive is a gzipped tar file, whose checksum covers all of it:
//
//	qlab.json            the manifest
//	records/000001.json  a batch of records, which describes their arrays
//	records/000001.bin   the bytes of those arrays, one after another
const (
	manifestName   = "qlab.json"
	archiveFormat  = "qlab-archive"
	archiveVersion = 1
)

type manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Lab is what a lab keeps besides its records.
	Lab json.RawMessage `json:"lab"`
}

// An Entry is a whole record, as it moves between labs.
type Entry struct {
	Record
	Progress float64       `json:"progress"`
	Setup    string        `json:"-"` // the frozen device and calibration
	Arrays   []array.Array `json:"-"`
}

// A batch holds each source and setup once, however many of its records share it.
type batch struct {
	Texts   []string      `json:"texts"`
	Records []batchRecord `json:"records"`
}

type batchRecord struct {
	Entry
	SourceText int          `json:"source"`
	SetupText  int          `json:"setup"`
	Infos      []array.Info `json:"arrays,omitempty"`
}

func batchName(number int, extension string) string {
	return fmt.Sprintf("records/%06d.%s", number, extension)
}

// An ArchiveWriter writes an archive, which is valid only once it is closed.
type ArchiveWriter struct {
	buffer  *bufio.Writer
	gzip    *gzip.Writer
	tar     *tar.Writer
	batches int
	scratch []byte
}

// NewArchiveWriter starts an archive with lab, which is encoded as JSON.
func NewArchiveWriter(w io.Writer, lab any) (*ArchiveWriter, error) {
	state, err := json.Marshal(lab)
	if err != nil {
		return nil, err
	}
	a := &ArchiveWriter{buffer: bufio.NewWriterSize(w, bufferSize), scratch: make([]byte, bufferSize)}
	a.gzip, _ = gzip.NewWriterLevel(a.buffer, 2) // the level is valid
	a.tar = tar.NewWriter(a.gzip)
	return a, a.writeJSON(manifestName, manifest{archiveFormat, archiveVersion, state})
}

// Write adds a batch of records, and reads their arrays to the end.
func (a *ArchiveWriter) Write(entries []Entry) error {
	var b batch
	places := map[string]int{}
	place := func(text string) int {
		i, ok := places[text]
		if !ok {
			i = len(b.Texts)
			places[text], b.Texts = i, append(b.Texts, text)
		}
		return i
	}
	var size int64
	for _, e := range entries {
		r := batchRecord{Entry: e, SourceText: place(e.Source), SetupText: place(e.Setup)}
		for _, arr := range e.Arrays {
			r.Infos, size = append(r.Infos, arr.Info), size+arr.Size()
		}
		b.Records = append(b.Records, r)
	}
	a.batches++
	if err := a.writeJSON(batchName(a.batches, "json"), b); err != nil {
		return err
	}
	if err := a.begin(batchName(a.batches, "bin"), size); err != nil {
		return err
	}
	for _, e := range entries {
		for i, arr := range e.Arrays {
			if _, err := io.CopyBuffer(a.tar, arr.Data, a.scratch); err != nil {
				return fmt.Errorf("record %s: %w", e.ID, err)
			}
			e.Arrays[i].Data = nil // lets go of the reader's buffers
		}
	}
	return nil
}

// Close ends the archive.
func (a *ArchiveWriter) Close() error {
	return errors.Join(a.tar.Close(), a.gzip.Close(), a.buffer.Flush())
}

func (a *ArchiveWriter) begin(name string, size int64) error {
	return a.tar.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600})
}

func (a *ArchiveWriter) writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		err = a.begin(name, int64(len(text)))
	}
	if err == nil {
		_, err = a.tar.Write(text)
	}
	return err
}
