package store

import (
	"hash/crc32"
	"io"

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

// maxPacking is how many chunks are compressed while the next one is read.
const maxPacking = 3

// A packer compresses an array's chunks on other goroutines, and hands them on in order.
type packer struct{ running []*packJob }

type packJob struct {
	raw, scratch []byte
	done         chan chunk
}

// add reads a chunk. It may give an earlier one to collect.
func (p *packer) add(data io.Reader, position int64, size int, collect func(chunk)) error {
	var job *packJob
	if len(p.running) == maxPacking {
		job, p.running = p.running[0], p.running[1:]
		collect(<-job.done)
	} else {
		job = &packJob{make([]byte, size), make([]byte, s2.MaxEncodedLen(size)), make(chan chunk, 1)}
	}
	if _, err := io.ReadFull(data, job.raw[:size]); err != nil {
		return err
	}
	p.running = append(p.running, job)
	work := func() { job.done <- pack(position, job.raw[:size], job.scratch) }
	if size < chunkSize { // the last
		work()
	} else {
		go work()
	}
	return nil
}

func (p *packer) drain(collect func(chunk)) {
	for _, job := range p.running {
		collect(<-job.done)
	}
}
