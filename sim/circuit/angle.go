package circuit

// An Angle is one parameter of one gate in a circuit.
type Angle struct {
	Op    *Op
	Param int
}
