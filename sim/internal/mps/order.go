package mps

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// minGain is how many times cheaper another order must be to replace the program's own,
// which often has a structure that the graph does not show.
const minGain = 1.25

// arrange returns an order of the wires in which little weight crosses any bond. Each
// connected part is contiguous, and the wires that have no edges come last.
func (g graph) arrange() []int {
	a := arranger{graph: g, marks: make([]int, len(g)), places: make([]int, len(g))}
	order, placed := make([]int, 0, len(g)), make([]bool, len(g))
	for wire := range g {
		if placed[wire] || len(g[wire]) == 0 {
			continue
		}
		for _, member := range a.arrangePart(wire) {
			order, placed[member] = append(order, member), true
		}
	}
	for wire := range g {
		if !placed[wire] {
			order = append(order, wire)
		}
	}
	return order
}

type arranger struct {
	graph
	// A wire is in the current search if its mark is round.
	marks  []int
	round  int
	places []int
}

// arrangePart tries several orders of the wires that are connected to one, from both of its ends.
func (a *arranger) arrangePart(wire int) []int {
	part := a.breadthFirst(wire)
	best := slices.Sorted(slices.Values(part))
	least := a.cost(best) / minGain
	for range 2 {
		start := part[len(part)-1]
		part = a.breadthFirst(start)
		for _, order := range [][]int{slices.Clone(part), a.depthFirst(part), a.greedy(start)} {
			a.refine(order)
			if cost := a.cost(order); cost < least {
				best, least = order, cost
			}
		}
	}
	return best
}

// cost is the sum of the cubes of the weights that cross the bonds, so the worst count most.
func (a *arranger) cost(order []int) (cost float64) {
	a.place(order)
	crossing := 0
	for _, wire := range order {
		crossing += a.growth(wire, a.places[wire])
		cost += math.Pow(float64(crossing), 3)
	}
	return cost
}

func (a *arranger) place(order []int) {
	for place, wire := range order {
		a.places[wire] = place
	}
}

// growth is the change in the crossing weight when a wire follows those before a place.
func (a *arranger) growth(wire, place int) (change int) {
	for _, e := range a.graph[wire] {
		if a.places[e.to] < place {
			change -= e.weight
		} else {
			change += e.weight
		}
	}
	return change
}

// refine exchanges neighbours wherever that lowers the weight across the bond between them.
func (a *arranger) refine(order []int) {
	const maxPasses = 8
	a.place(order)
	for pass, changed := 0, true; changed && pass < maxPasses; pass++ {
		changed = false
		for i := range len(order) - 1 {
			first, second := order[i], order[i+1]
			if a.growth(second, i) < a.growth(first, i) {
				order[i], order[i+1], a.places[second], a.places[first], changed = second, first, i, i+1, true
			}
		}
	}
}

// breadthFirst is the order of Cuthill and McKee, which suits ladders and grids.
func (a *arranger) breadthFirst(start int) []int {
	a.round++
	a.marks[start] = a.round
	order := []int{start}
	for i := 0; i < len(order); i++ {
		found := len(order)
		for _, e := range a.graph[order[i]] {
			if a.marks[e.to] != a.round {
				a.marks[e.to] = a.round
				order = append(order, e.to)
			}
		}
		slices.SortStableFunc(order[found:], func(x, y int) int { return cmp.Compare(len(a.graph[x]), len(a.graph[y])) })
	}
	return order
}

// depthFirst walks the tree of a breadth-first order, with the smaller branches first, so
// that few are unfinished at any time.
func (a *arranger) depthFirst(part []int) (order []int) {
	a.place(part)
	sizes, children := make([]int, len(part)), make([][]int, len(part))
	for place := len(part) - 1; place > 0; place-- {
		parent := place
		for _, e := range a.graph[part[place]] {
			parent = min(parent, a.places[e.to])
		}
		sizes[parent] += sizes[place] + 1
		children[parent] = append(children[parent], place)
	}
	for stack := []int{0}; len(stack) > 0; {
		place := stack[len(stack)-1]
		slices.SortStableFunc(children[place], func(x, y int) int { return cmp.Compare(sizes[y], sizes[x]) })
		order, stack = append(order, part[place]), append(stack[:len(stack)-1], children[place]...)
	}
	return order
}

// greedy always adds the neighbour that adds the least crossing weight, and among equals
// the one reached first.
func (a *arranger) greedy(start int) (order []int) {
	a.round++
	growths, frontier, time := map[int]int{}, &candidates{{wire: start}}, 0
	for frontier.Len() > 0 {
		wire := heap.Pop(frontier).(candidate).wire
		if a.marks[wire] == a.round {
			continue
		}
		a.marks[wire] = a.round
		order = append(order, wire)
		for _, e := range a.graph[wire] {
			if a.marks[e.to] == a.round {
				continue
			}
			growth, seen := growths[e.to]
			if !seen {
				growth = a.growth(e.to, 0)
			}
			growths[e.to], time = growth-2*e.weight, time+1
			heap.Push(frontier, candidate{e.to, growths[e.to], time})
		}
	}
	return order
}

type candidate struct{ wire, growth, time int }

// candidates is a heap.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(c[i].growth, c[j].growth), cmp.Compare(c[i].time, c[j].time)) < 0
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
