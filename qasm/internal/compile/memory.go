package compile

import (
	"unsafe"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
)

// The memory that parts of a compiled program hold, with what they point to.
const (
	bytesPerCall     = int64(unsafe.Sizeof(expand.Call{}))
	bytesPerValue    = int64(unsafe.Sizeof(classical.Value{}))
	bytesPerPlace    = int64(unsafe.Sizeof(place{})) + 16
	bytesPerVariable = int64(unsafe.Sizeof(variable{})) + 16
	bytesPerBlock    = 256
	bytesPerFormula  = 400
	bytesPerSlot     = 768
	bytesPerSymbol   = 384
)

// reserveMemory counts memory that the pass keeps.
func (c *compiler) reserveMemory(bytes int64) { c.check(c.at, c.out.Allocate(bytes)) }

// fits checks memory that one statement needs.
func (c *compiler) fits(bytes int64) { c.check(c.at, c.out.Fits(bytes)) }

// firstPassOps returns how many operations a first pass builds, and allocates
// for. Most programs have no more than a few beyond one for each statement.
func firstPassOps(statements int, maxBytes int64) (keep, capacity int) {
	keep = statements + maxFirstPassOps
	if maxBytes > 0 {
		keep = min(keep, int(maxBytes/4/expand.BytesPerOp))
	}
	if statements > keep {
		return 0, 0
	}
	return keep, min(keep, statements+statements/32) // a measurement of a register is many operations
}

// opsBytes is the memory of the lists of operations that a pass has counted.
// Lists in blocks grow by appending, and so take up to twice their length.
func (c *compiler) opsBytes() int64 { return int64(c.out.Ops+c.nestedOps) * expand.BytesPerOp }
