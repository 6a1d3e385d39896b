package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"
)

var errWrongChecksum = errors.New("its checksum is wrong")

// A checksum is a CRC-32C of a row's values. It is stored with the row, so it
// must stay the same for old rows: add a new value only when it is not empty.
type checksum uint32

func (c *checksum) add(values ...string) {
	for _, value := range values {
		c.addBytes([]byte(value))
	}
}

func (c *checksum) addBytes(value []byte) {
	length := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(len(value)))
	*c = checksum(crc32.Update(crc32.Update(uint32(*c), castagnoli, length), castagnoli, value))
}

func checksumOf(values ...string) (c checksum) {
	c.add(values...)
	return c
}

// matches accepts a row with no stored checksum, which an older qlab wrote.
func (c checksum) matches(stored *checksum) bool { return stored == nil || *stored == c }

// A recordRow is a record as it is read, with the values that verify it.
type recordRow struct {
	Record
	Checksum  *checksum `db:"checksum"`
	SourceSum []byte    `db:"source_sum"`
	SetupSum  []byte    `db:"setup_sum"`
}

// textSum is empty for an empty text, which is not stored.
func textSum(text string) []byte {
	if text == "" {
		return nil
	}
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// computeChecksum is nil until the record has ended, since its status changes till then.
func (row *recordRow) computeChecksum() *checksum {
	r := &row.Record
	if r.Status != Success && r.Status != Failed && r.Status != Cancelled && r.Status != Interrupted {
		return nil
	}
	c := checksumOf(r.ID, strconv.FormatInt(r.Created, 10), r.Kind, r.Type, r.Target, r.Status, r.Summary, r.ParentID,
		strconv.FormatBool(r.Replay), r.Tool, r.Client, r.Engine, optional(r.Seed), optional(r.CalibrationVersion), r.ErrorCode, r.Error, r.Notes)
	for _, value := range [][]byte{row.SourceSum, row.SetupSum, r.Params.orEmpty(), r.Results.orEmpty()} {
		c.addBytes(value)
	}
	for _, tag := range r.Tags {
		c.add(string([]rune(tag))) // replaces invalid UTF-8, as storing it in JSON does
	}
	if r.Author != "" {
		c.add(r.Author)
	}
	return &c
}

func optional(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

func (row *recordRow) checksumMatches() bool {
	computed := row.computeChecksum()
	return row.Checksum == nil || computed != nil && *computed == *row.Checksum
}

// verify checks the row, its source, and its setup if that was read.
func (row *recordRow) verify() error {
	part := ""
	switch {
	case string(textSum(row.Source)) != string(row.SourceSum):
		part = "its source"
	case row.Setup != "" && string(textSum(row.Setup)) != string(row.SetupSum):
		part = "its frozen device"
	case !row.checksumMatches():
		part = "its row"
	default:
		return nil
	}
	return &Fault{
		fmt.Sprintf("record %[1]s is damaged: run `qlab doctor`, and restore a backup or delete it with `qlab prune %[1]s`", row.ID),
		errors.New(part + " has the wrong checksum"),
	}
}

// updateChecksum must follow any change to a record that has ended.
func (tx *Tx) updateChecksum(seq int64) error {
	var row recordRow
	if err := tx.get(&row, "SELECT "+rowColumns+" FROM records WHERE seq = ?", seq); err != nil {
		return err
	}
	_, err := tx.exec("UPDATE records SET checksum = ? WHERE seq = ?", row.computeChecksum(), seq)
	return err
}

// AddChecksums gives a checksum to the records that lack one: those of an older
// qlab, and those that recovery ended. It stops after a second, for a later call
// to go on, and does nothing while the disk is nearly full.
func (s *Store) AddChecksums(ctx context.Context) error {
	const unchecked = `SELECT seq FROM records INDEXED BY records_without_checksum
		WHERE checksum IS NULL AND status IN ('success', 'failed', 'cancelled', 'interrupted') AND seq > ? ORDER BY seq LIMIT 100`
	for after, start := int64(0), time.Now(); time.Since(start) < time.Second; yieldLock() {
		var seqs []int64
		if err := s.all(ctx, &seqs, unchecked, after); err != nil || len(seqs) == 0 || usableSpace(s.path) < lowSpace {
			return err
		}
		err := s.Write(func(tx *Tx) error {
			for _, seq := range seqs {
				if err := tx.updateChecksum(seq); err != nil && !errors.Is(err, ErrNotFound) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		after = seqs[len(seqs)-1]
	}
	return nil
}
