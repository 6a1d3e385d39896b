package frames

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/random"
)

// A rate is a chance in the form that skipping to the next error needs.
type rate struct {
	// stretch is the hazard of a whole block, and inverse is 1 over that of a shot.
	stretch, inverse float64
}

func rateOf(chance float64) rate {
	const certain = 37 // e^-37 is below the precision of a chance
	hazard := min(-math.Log1p(-min(chance, 1)), certain)
	return rate{blockShots * hazard, 1 / hazard}
}

// A channel is a Pauli channel ready for sampling.
type channel struct {
	*clifford.Channel
	qubits int
	rate   rate
	// errors lists the strings that may occur, and bounds their summed shares of all errors.
	errors []int
	bounds []float64
	// letters has each error's, in two bits for each qubit.
	letters []uint64
}

func newChannel(source *clifford.Channel, qubits int) channel {
	c, total := channel{Channel: source, qubits: qubits}, 0.0
	for index, chance := range source.Chances {
		if index > 0 && chance > 0 {
			total += chance
			c.errors, c.bounds = append(c.errors, index), append(c.bounds, total)
		}
	}
	c.letters = make([]uint64, len(c.errors))
	for i, index := range c.errors {
		c.bounds[i] /= total
		for place := range qubits {
			c.letters[i] |= uint64(clifford.Letter(index, place)) << (2 * place)
		}
	}
	c.rate = rateOf(total / (total + source.Chances[0]))
	return c
}

// A readout has the rates at which a 0 and a 1 are recorded wrongly.
type readout struct {
	circuit.Readout
	zero, one rate
}

// A stream is a block's random numbers.
//
// Errors are the events of one Poisson process, along which each operation takes a stretch
// for each shot in proportion to its hazard. An operation without errors costs no draw.
type stream struct {
	key, drawn uint64
	// events has the places of the coming events from next on, and position is the start of the next
	// operation's stretch. Drawing many at once keeps that work off the path of each error.
	events   [256]float64
	next     int
	position float64
}

func (s *stream) start(key uint64) {
	*s = stream{key: key}
	s.refill()
}

func (s *stream) Uint64() uint64 {
	s.drawn++
	return random.At(s.key, s.drawn)
}

// refill draws the events that follow the last, and returns how far it moved the origin: to that one.
func (s *stream) refill() (moved float64) {
	moved, s.next = s.events[len(s.events)-1], 0
	gaps, place := rand.New(s), 0.0
	for i := range s.events {
		place += gaps.ExpFloat64()
		s.events[i] = place
	}
	return moved
}

// errors returns the shots in which the next operation has an error, in the buffer's memory.
func (s *stream) errors(r rate, buffer *[blockShots + 1]uint16) []uint16 {
	start, count, last := s.position, 0, -1
	end := start + r.stretch
	for s.events[s.next] < end {
		shot := min(int((s.events[s.next]-start)*r.inverse), blockShots-1)
		buffer[count] = uint16(shot)
		if shot != last { // two events in one shot are one error
			count++
		}
		last = shot
		s.next++
		if s.next == len(s.events) {
			moved := s.refill()
			start, end = start-moved, end-moved
		}
	}
	s.position = end
	return buffer[:count]
}

func (b *block) addNoise(c *channel, qubits []int32, active *plane) {
	qubits = qubits[:c.qubits]
	for _, shot := range b.stream.errors(c.rate, &b.shots) {
		letters := c.pick(b.stream.Uint64()) & -active.bit(int(shot))
		for _, q := range qubits {
			frame := &b.frames[q]
			frame.x.flip(int(shot), letters&1)
			frame.z.flip(int(shot), letters>>1&1)
			letters >>= 2
		}
	}
}

// pick returns the letters of the error that some random bits choose.
func (c *channel) pick(draw uint64) uint64 {
	if c.Depolarizing {
		i, _ := bits.Mul64(draw, uint64(len(c.letters)))
		return c.letters[i]
	}
	i := 0
	for random.Uniform(draw) >= c.bounds[i] {
		i++
	}
	return c.letters[i]
}

func (b *block) misread(r *readout, recorded *plane) {
	truth := *recorded
	for value, rate := range [...]rate{r.zero, r.one} {
		for _, shot := range b.stream.errors(rate, &b.shots) {
			recorded.flip(int(shot), truth.bit(int(shot))^uint64(value)^1)
		}
	}
}
