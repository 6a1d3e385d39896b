package main

import "fmt"

// coefficients finds a case's coefficients, which begin at DX: in the registers
// that the routine has left over, or else in memory.
type coefficients struct {
	*writer
	perLane bool
	held    map[int]string
	// spare is a register for those that are not held.
	spare string
}

func (c *coefficients) offset(index int) int {
	if c.perLane {
		return index * c.bytes
	}
	return index * c.size
}

func (c *coefficients) address(index int) string { return fmt.Sprintf("%d(DX)", c.offset(index)) }

func (c *coefficients) fetch(address, register string) {
	if c.perLane {
		c.op("VMOVUP# %s, %s", address, register)
	} else {
		c.op("VBROADCASTS# %s, %s", address, register)
	}
}

// hold keeps a coefficient in a register, if one is left.
func (c *coefficients) hold(index int) {
	if c.used < c.registers {
		c.held[index] = c.take()
		c.fetch(c.address(index), c.held[index])
	}
}

// register returns a register that holds a coefficient, until the next call.
func (c *coefficients) register(index int) string {
	if held, ok := c.held[index]; ok {
		return held
	}
	c.fetch(c.address(index), c.spare)
	return c.spare
}
