package circuit

import "strconv"

// NumGates counts the gates as written after expansion: those in a branch or
// a loop count once.
func (c *Circuit) NumGates() int {
	n := 0
	c.Walk(func(op *Op) {
		switch op.Kind {
		case Apply:
			n++
		case Compute:
			n += op.Block.Gates
		}
	})
	return n
}

// Depth is the longest chain of gates, measurements and resets that share a
// qubit. A barrier lines its qubits up and adds nothing.
func (c *Circuit) Depth() int {
	level, depth := make([]int, c.NumQubits), 0
	c.Walk(func(op *Op) {
		if op.Kind > Barrier && op.Kind != Compute {
			return
		}
		top := 0
		for q := range op.Operands() {
			if q >= len(level) {
				level = append(level, make([]int, q+1-len(level))...)
			}
			top = max(top, level[q])
		}
		if op.Kind != Barrier {
			top++
		}
		for q := range op.Operands() {
			level[q], depth = top, max(depth, top)
		}
	})
	return depth
}

// MeasuresAll reports whether a run measures every qubit at its end and makes
// those the outcome, as it does for a program with no bits or no measurement.
func (c *Circuit) MeasuresAll() bool {
	measures := false
	c.Walk(func(op *Op) {
		measures = measures || op.Kind == Measure || op.Kind == Compute && op.Block.Step.Measures()
	})
	return !measures || len(c.BitRegisters) == 0
}

// Outcome joins the bit registers into a counts key, the first declared bit
// rightmost.
func (c *Circuit) Outcome(b Bits) string {
	width := 0
	for _, r := range c.BitRegisters {
		width += r.Size
	}
	key := make([]byte, width)
	for _, r := range c.BitRegisters {
		for i := range r.Size {
			width--
			key[width] = '0' + byte(b.value(r.Offset+i))
		}
	}
	return string(key)
}

// Noisy reports whether the circuit has a noise channel or a readout error.
func (c *Circuit) Noisy() (noisy bool) {
	c.Walk(func(op *Op) { noisy = noisy || op.Kind == Noise || op.Kind == Measure && op.Readout() != nil })
	return noisy
}

// GateCounts counts the gates by name, modifiers included, and those among them that
// act on two qubits. It leaves out the gates that only a shot's bits decide.
func (c *Circuit) GateCounts() (byName map[string]int, twoQubit int) {
	byName = map[string]int{}
	c.Walk(func(op *Op) {
		if op.Kind != Apply {
			return
		}
		name := op.Gate.Name
		ones, zeros := op.ControlQubits()
		if len(zeros) > 0 {
			name = modifier("negctrl", len(zeros)) + name
		}
		if len(ones) > 0 {
			name = modifier("ctrl", len(ones)) + name
		}
		byName[name]++
		if len(op.Qubits)+len(ones)+len(zeros) == 2 {
			twoQubit++
		}
	})
	return byName, twoQubit
}

func modifier(name string, count int) string {
	if count > 1 {
		name += "(" + strconv.Itoa(count) + ")"
	}
	return name + " @ "
}
