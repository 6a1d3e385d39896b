package frames

import (
	"errors"

	"github.com/qlab/qlab/sim/circuit"
)

// branch runs both sides of an If, each for its own shots.
func (b *block) branch(c *conditional, active *plane) error {
	holds, err := b.decide(c, active)
	if err != nil {
		return err
	}
	if err := b.run(c.body, &holds, true); err != nil {
		return err
	}
	holds.xor(active)
	return b.run(c.otherwise, &holds, true)
}

// decide returns the active shots for which a condition holds.
func (b *block) decide(c *conditional, active *plane) (holds plane, err error) {
	if c.holds != nil {
		return b.evaluate(c.holds[0], active), nil
	}
	err = b.eachShot(c.bits, active, func(shot int, bits circuit.Bits) error {
		yes, err := c.condition.Holds(bits)
		if yes {
			holds.flip(shot, 1)
		}
		return err
	})
	return holds, err
}

func (b *block) compute(c *computation, active *plane) error {
	if c.changes == nil {
		return b.computeEach(c, active)
	}
	var flips [maxTabulatedBits]plane
	for i, change := range c.changes {
		flips[i] = b.evaluate(change, active)
	}
	for i, bit := range c.bits {
		b.record[bit].xor(&flips[i])
	}
	return nil
}

func (b *block) computeEach(c *computation, active *plane) error {
	start := (&circuit.Circuit{Ops: c.ops}).Start()
	err := b.eachShot(c.bits, active, func(_ int, bits circuit.Bits) error {
		shot := start.Clone()
		shot.Bits = bits
		for {
			op, err := shot.Next()
			switch {
			case op == nil && err == nil:
				return b.ctx.Err()
			case err != nil:
				return err
			case op.Kind != circuit.Barrier && op.HasOperands():
				return errors.New("a classical step acted on a qubit that it did not declare")
			}
		}
	})
	for _, word := range wordsOf(c.bits) {
		fromRows(b.planes(word), b.rows[word:], wordsFor(b.bits))
	}
	return err
}

// eachShot visits the active shots. Each one's storage is right in the words with the listed bits.
func (b *block) eachShot(bits []int, active *plane, visit func(shot int, bits circuit.Bits) error) error {
	stride := wordsFor(b.bits)
	if b.rows == nil {
		b.rows = make([]uint64, blockShots*stride)
	}
	for _, word := range wordsOf(bits) {
		planes := *b.planes(word)
		toRows(b.rows[word:], &planes, stride, blockShots)
	}
	for shot := range blockShots {
		if active.bit(shot) == 0 {
			continue
		}
		if err := visit(shot, b.rows[shot*stride:][:stride]); err != nil {
			return err
		}
	}
	return nil
}

// planes returns the record of the 64 bits in a word of the shots' storage.
func (b *block) planes(word int) *[64]plane { return (*[64]plane)(b.record[64*word:]) }

// wordsOf lists the words that hold some bits, which are in rising order.
func wordsOf(bits []int) (words []int) {
	for _, bit := range bits {
		if len(words) == 0 || words[len(words)-1] != bit/64 {
			words = append(words, bit/64)
		}
	}
	return words
}
