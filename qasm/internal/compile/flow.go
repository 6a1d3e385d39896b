package compile

import (
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// An exit is the way in which control has certainly left the current block.
type exit uint8

const (
	noExit exit = iota
	continued
	broke
	returned
	ended
)

// flow follows control. A region is a list of operations that runs only if a
// measurement says so; the circuit's own list is at depth 0.
//
// Unrolled loops and inlined subroutines leave nothing in the circuit to jump
// to. A jump out of one therefore sets a flag, and what follows is guarded by
// that flag. Flags are ordinary variables, so they cost nothing while known.
type flow struct {
	// outer has the lists around the one being built, by depth.
	outer [][]circuit.Op
	frame *frame
	left  exit
	// jumps counts the flags set, and ends the end statements inside regions.
	jumps, ends int
	// repeating counts the loops around here that are left for a shot to run.
	repeating int
	// endAt is the length of the circuit at a certain end statement, or -1.
	endAt int
	// nestedOps counts the operations in regions, and regionStart is the count of
	// all operations when the outermost open region began.
	nestedOps, regionStart int
}

// A frame is a call of a subroutine, or the program itself.
type frame struct {
	depth            int
	returned, result *variable
	loop             *loop
}

func (c *compiler) depth() int { return len(c.outer) }

func (c *compiler) openRegion() {
	if c.depth() == 0 {
		c.regionStart = c.out.Ops
	}
	c.outer, c.out.Out = append(c.outer, c.out.Out), nil
}

func (c *compiler) closeRegion() (ops []circuit.Op) {
	last := len(c.outer) - 1
	ops, c.out.Out, c.outer = c.out.Out, c.outer[last], c.outer[:last]
	if last == 0 {
		c.nestedOps += c.out.Ops - c.regionStart
	}
	return ops
}

// region returns the operations that body emits.
func (c *compiler) region(body func()) (ops []circuit.Op) {
	c.openRegion()
	defer func() { ops = c.closeRegion() }()
	body()
	return nil
}

func (c *compiler) emitIf(condition classical.Value, then, otherwise []circuit.Op) {
	if len(then)+len(otherwise) > 0 || c.template != nil || c.out.Counting() {
		c.leftToShot(condition.Traced())
		c.addWork(workPerBlock)
		c.reserveMemory(bytesPerBlock)
		c.emit(circuit.Op{Kind: circuit.If, Block: &circuit.Block{Condition: condition, Body: then, Else: otherwise}})
	}
}

// branch compiles one arm, or both if the condition is not known.
func (c *compiler) branch(condition classical.Value, then, otherwise func()) {
	switch {
	case condition.True():
		then()
	case condition.False():
		otherwise()
	default:
		thenOps := c.region(then)
		thenLeft := c.left
		c.left = noExit
		elseOps := c.region(otherwise)
		if c.left != thenLeft {
			c.left = noExit
		}
		c.emitIf(condition, thenOps, elseOps)
	}
}

// guard compiles body to run only if no jump has skipped it.
func (c *compiler) guard(body func()) {
	switch running := c.running(); {
	case running.True():
		body()
	case !running.Known():
		c.emitIf(running, c.region(body), nil)
	}
}

// running is the condition that no flag is set.
func (c *compiler) running() classical.Value {
	flags, running := [3]*variable{c.frame.returned}, classical.OfBool(true)
	if l := c.frame.loop; l != nil {
		flags[1], flags[2] = l.broke, l.continued
	}
	for _, flag := range flags {
		if flag != nil && !flag.value.False() {
			running = classical.And(running, classical.Not(flag.value))
		}
	}
	return running
}

func (c *compiler) block(list []syntax.Stmt) {
	list = c.untilJump(list)
	for len(list) > 0 && c.left == noExit {
		rest := list
		list = nil
		c.guard(func() { list = c.untilJump(rest) })
	}
}

// untilJump compiles statements until one may have jumped, and returns the rest.
func (c *compiler) untilJump(list []syntax.Stmt) []syntax.Stmt {
	for jumps := c.jumps; len(list) > 0 && c.jumps == jumps && c.left == noExit; list = list[1:] {
		c.statement(list[0])
	}
	return list
}

func (c *compiler) jump(s *syntax.Jump) {
	switch l := c.frame.loop; s.Word {
	case "break":
		c.leave(l.broke, circuit.Break, broke)
	case "continue":
		c.leave(l.continued, circuit.Continue, continued)
	case "return":
		if s.Value != nil {
			c.assign(c.frame.result.place(), s.Value)
		}
		c.leave(c.frame.returned, circuit.End, returned)
	default:
		if c.depth() > 0 {
			c.ends++
		} else if c.endAt < 0 {
			c.endAt = len(c.out.Out)
		}
		c.leave(nil, circuit.End, ended)
	}
}

// leave jumps by a flag, or where there is none by an operation.
func (c *compiler) leave(flag *variable, kind circuit.Kind, how exit) {
	if c.left == ended {
		return
	}
	c.left = how
	if flag == nil {
		c.emit(circuit.Op{Kind: kind})
		return
	}
	c.set(flag, classical.OfBool(true), c.at)
	c.jumps++
}
