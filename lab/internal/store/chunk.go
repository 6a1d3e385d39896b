package store

import (
	"hash/crc32"

	"github.com/klauspost/compress/s2"
)

const chunkSize = 1 << 20

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A chunk is up to chunkSize bytes of an array, as stored.
type chunk struct {
	Position int64  `db:"position"`
	Codec    string `db:"codec"`
	CRC      uint32 `db:"crc32c"`
	Data     []byte `db:"data"`
}

// pack copies raw into a chunk. Runs of equal values, such as the zeros of a
// sparse state, shrink to almost nothing; S2 gives up quickly on the rest.
func pack(position int64, raw, scratch []byte) chunk {
	c := chunk{Position: position, Codec: "raw", CRC: crc32.Checksum(raw, castagnoli)}
	if packed := s2.Encode(scratch, raw); len(packed) < len(raw)*7/8 {
		c.Codec, raw = "s2", packed
	}
	c.Data = append([]byte{}, raw...)
	return c
}

// unpack returns the chunk's bytes, which must number size, using scratch if
// it is large enough.
func (c chunk) unpack(size int, scratch []byte) ([]byte, error) {
	raw := c.Data
	if c.Codec == "s2" {
		n, err := s2.DecodedLen(raw)
		if err == nil && n == size {
			raw, err = s2.Decode(scratch, raw)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(raw) != size || crc32.Checksum(raw, castagnoli) != c.CRC {
		return nil, errWrongChecksum
	}
	return raw, nil
}

func (tx *Tx) insertChunks(arrayID int64, chunks []chunk) error {
	for _, c := range chunks {
		if _, err := tx.exec("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", arrayID, c.Position, c.Codec, c.CRC, c.Data); err != nil {
			return err
		}
	}
	return nil
}
