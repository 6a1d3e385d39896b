package classical

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/qlab/qlab/sim/circuit"
)

// A Slot is a variable's place among a shot's bits.
type Slot struct {
	Type
	Name   string
	Offset int
}

// Bit returns the slot of one bit of a pattern.
func (s Slot) Bit(i int) Slot {
	if s.single() {
		return s
	}
	return Slot{Type{Kind: Bit}, s.Name + "[" + strconv.Itoa(i) + "]", s.Offset + i}
}

// Value returns the formula that reads the slot.
func (s Slot) Value() Value {
	v := pending(s.Type, s.Name, func(env Env) (Value, error) { return s.Load(env.Bits), nil })
	v.formula().stored, v.formula().offset, v.formula().end = true, s.Offset, s.Offset+s.Bits()
	return v
}

// Load reads the slot.
func (s Slot) Load(bits circuit.Bits) Value {
	switch width := s.Bits(); {
	case s.Kind > Angle:
		var parts [2]float64
		for i := range width / 64 {
			parts[i] = math.Float64frombits(loadWord(bits, s.Offset+64*i, 64))
		}
		return ofNumber(s.Type, complex(parts[0], parts[1]))
	case width <= 64:
		return wrap(Value{small: int64(loadWord(bits, s.Offset, width))}, s.Type)
	default:
		bytes := make([]byte, (width+63)/64*8)
		for done := 0; done < width; done += 64 {
			binary.BigEndian.PutUint64(bytes[len(bytes)-8-done/8:], loadWord(bits, s.Offset+done, min(width-done, 64)))
		}
		return wrap(ofBig(s.Type, new(big.Int).SetBytes(bytes)), s.Type)
	}
}

// store writes a known value of the slot's type.
func (s Slot) store(bits circuit.Bits, v Value) {
	switch width := s.Bits(); {
	case s.Kind > Angle:
		parts := [2]float64{v.number, imag(v.Complex())}
		for i := range width / 64 {
			storeWord(bits, s.Offset+64*i, 64, math.Float64bits(parts[i]))
		}
	case width <= 64 && v.wide() == nil:
		storeWord(bits, s.Offset, width, uint64(v.small))
	default:
		for i := range width {
			bits.Set(s.Offset+i, v.bit(i))
		}
	}
}

func loadWord(bits circuit.Bits, offset, width int) uint64 {
	i, shift := offset/64, offset%64
	word := bits[i] >> shift
	if shift+width > 64 {
		word |= bits[i+1] << (64 - shift)
	}
	return word & (1<<width - 1)
}

func storeWord(bits circuit.Bits, offset, width int, word uint64) {
	i, shift, mask := offset/64, offset%64, uint64(1)<<width-1
	word &= mask
	bits[i] = bits[i]&^(mask<<shift) | word<<shift
	if shift+width > 64 {
		bits[i+1] = bits[i+1]&^(mask>>(64-shift)) | word>>(64-shift)
	}
}

// An Assignment is the [circuit.Step] that stores a value during a shot.
type Assignment struct {
	To    Slot
	Value Value
}

// Run stores the value.
func (a *Assignment) Run(bits circuit.Bits) ([]circuit.Op, error) {
	v, err := a.Value.Eval(Env{Bits: bits})
	if err == nil {
		v, err = cast(v, a.To.Type)
	}
	if err == nil {
		a.To.store(bits, v)
	}
	return nil, err
}

// Uses reports whether the bit is written or read.
func (a *Assignment) Uses(bit int) bool {
	return a.To.Offset <= bit && bit < a.To.Offset+a.To.Bits() || a.Value.Uses(bit)
}

// Touches returns no qubits.
func (a *Assignment) Touches() uint64 { return 0 }

// Measures returns false.
func (a *Assignment) Measures() bool { return false }

func (a *Assignment) String() string { return a.To.Name + " = " + a.Value.String() + ";" }
