package circuit

import (
	"slices"
	"strconv"
	"strings"
)

// QubitNumbers returns the program's own number of each qubit, in rising order.
// It is nil unless physical qubits were renumbered: a program that uses only $1,
// $100 and $101 may run on three qubits, whose numbers are 1, 100 and 101.
func (c *Circuit) QubitNumbers() []int {
	var numbers []int
	for _, r := range c.QubitRegisters {
		digits, physical := strings.CutPrefix(r.Name, "$")
		number, err := strconv.Atoi(digits)
		if !physical || err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// QubitFinder returns a function from the program's own number of a qubit to
// its index in the circuit. It reports false for a qubit that the circuit lacks.
func (c *Circuit) QubitFinder() func(number int) (qubit int, ok bool) {
	numbers := c.QubitNumbers()
	return func(number int) (int, bool) {
		if numbers == nil {
			return number, number >= 0 && number < c.NumQubits
		}
		return slices.BinarySearch(numbers, number)
	}
}
