package mps

import (
	"cmp"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	// A block between two wires has blockWeight, and a step of a hub has 1.
	blockWeight = 4
	// A hub has at least minHubDegree partners, and hubRatio times as many as the median wire.
	minHubDegree, hubRatio = 6, 3
	// maxPairs bounds the interactions that choose the order.
	maxPairs = 1 << 17
)

// A graph lists, for each wire, the wires that it should be near.
type graph [][]edge

type edge struct{ to, weight int }

// A pair is two wires, with a weight.
type pair struct{ a, b, weight int }

// chooseOrder returns the wire for each site.
func chooseOrder(c *circuit.Circuit) []int {
	pairs := interactions(c)
	return newGraph(c.NumQubits, withoutHubs(pairs, newGraph(c.NumQubits, pairs))).arrange()
}

// interactions lists the pairs of wires that share a block, in the program's order. Classical
// control is ignored. So are the controls of a wide block, which widen a bond equally
// wherever they are.
func interactions(c *circuit.Circuit) (pairs []pair) {
	q := newQueue(c.NumQubits)
	collect := func() {
		for _, b := range q.blocks {
			for i, wire := range b.targets() {
				for _, earlier := range b.wires[:i] {
					pairs = append(pairs, pair{earlier, wire, blockWeight})
				}
			}
		}
		q.clear()
	}
	c.Walk(func(op *circuit.Op) {
		if op.Kind == circuit.Apply && len(pairs) < maxPairs {
			q.add(op.Split())
		}
		if len(q.blocks) >= maxQueued {
			collect()
		}
	})
	collect()
	return pairs
}

// withoutHubs replaces the pairs of each wire that has very many partners. A hub cannot be
// near them all, but it can move along them, so its partners should be near each other in
// the order that it meets them.
func withoutHubs(pairs []pair, g graph) []pair {
	var degrees []int
	for _, edges := range g {
		if len(edges) > 0 {
			degrees = append(degrees, len(edges))
		}
	}
	if len(degrees) == 0 {
		return nil
	}
	slices.Sort(degrees)
	threshold, previous := max(minHubDegree, hubRatio*degrees[len(degrees)/2]), upTo(len(g))
	for i, p := range pairs {
		hub, partner := p.a, p.b
		if len(g[partner]) > len(g[hub]) {
			hub, partner = partner, hub
		}
		if len(g[hub]) >= threshold && len(g[partner]) < threshold {
			pairs[i], previous[hub] = pair{previous[hub], partner, 1}, partner
		}
	}
	return pairs
}

func newGraph(wires int, pairs []pair) graph {
	g := make(graph, wires)
	for _, p := range pairs {
		if p.a != p.b {
			g[p.a], g[p.b] = append(g[p.a], edge{p.b, p.weight}), append(g[p.b], edge{p.a, p.weight})
		}
	}
	for wire, edges := range g {
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.to, b.to) })
		merged := edges[:0]
		for _, e := range edges {
			if last := len(merged) - 1; last >= 0 && merged[last].to == e.to {
				merged[last].weight += e.weight
			} else {
				merged = append(merged, e)
			}
		}
		g[wire] = merged
	}
	return g
}
