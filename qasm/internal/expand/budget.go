package expand

// MaxOps is the most operations that a program may expand to.
const MaxOps = 10_000_000

// maxEffort bounds the work that the other limits do not see, such as long
// expressions in a long loop. Its unit is about one arithmetic operation.
const maxEffort = 200_000_000

// A LimitError says that a program is too large to go on with.
type LimitError string

func (e LimitError) Error() string { return string(e) }

const (
	errOps    LimitError = "the program exceeds the limit of 10000000 operations (10 million) after its gates and loops are expanded"
	errEffort LimitError = "the program exceeds the limit of 200 million arithmetic operations to expand its gates and loops"
)

// A Budget counts a program's operations and work against the limits.
type Budget struct {
	Ops int
	// Keep is the count past which operations are counted but not built, so
	// that a program over the limit is refused in little memory.
	Keep   int
	effort int
}

// Counting reports whether operations are being dropped.
func (b *Budget) Counting() bool { return b.Ops > b.Keep }

// Add counts operations.
func (b *Budget) Add(ops int) error {
	if b.Ops += ops; b.Ops > MaxOps {
		return errOps
	}
	return nil
}

// Spend counts work.
func (b *Budget) Spend(effort int) error {
	if b.effort += effort; b.effort > maxEffort {
		return errEffort
	}
	return nil
}
