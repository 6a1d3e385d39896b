package memory

// A supply is the memory of whatever bounds this process most tightly.
type supply struct {
	free, total int64
	of          string
}

const machine = "this machine"

// unbounded stands in where the system does not say. Allocation then decides.
var unbounded = supply{free: 1 << 61, total: 1 << 61, of: machine}
