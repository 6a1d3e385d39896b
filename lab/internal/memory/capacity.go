package memory

// capacity is the memory of the machine or the cgroup, whichever has less free.
type capacity struct {
	free, total int64
	of          string
}

const machine = "this machine"

// unbounded is used where the system gives no figures.
var unbounded = capacity{free: 1 << 61, total: 1 << 61, of: machine}
