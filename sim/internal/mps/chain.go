package mps

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/method"
)

const (
	// maxLost is the total discarded weight under which a state counts as exact.
	maxLost = 1e-10
	// cutShare is how much of what is left of maxLost one factorization may discard,
	// so that no number of them reaches it.
	cutShare = 1e-6

	// workPerUnit converts the linear algebra's count of work to that of a job.
	workPerUnit = 8
	// stepWork is what a factorization costs besides its arithmetic.
	stepWork = 500 * workPerUnit
)

// A chain is a normalised matrix product state in mixed canonical form: the tensors
// left of the centre have orthonormal columns, and those right of it have
// orthonormal rows when joined. So a factorization at the centre sees the state's
// Schmidt values, and knows exactly what it discards.
type chain struct {
	space *workspace
	// A site's tensor has the row 2·l+s for left index l and qubit value s, and a column
	// for each right index. Tensors are replaced and never changed, so clones share them.
	sites  []linalg.Matrix
	centre int
	// wireAt and siteOf are inverses.
	wireAt, siteOf []int

	bytes    int64
	peakBond int
	// lost is the sum of the discarded weights, and kept the product of their complements.
	lost, kept float64
}

// A side is where a factorization leaves the centre.
type side bool

const leftSide, rightSide side = false, true

func newChain(space *workspace) chain {
	n, zero := len(space.order), linalg.New(2, 1)
	zero.Row(0)[0] = 1
	c := chain{
		space: space, sites: slices.Repeat([]linalg.Matrix{zero}, n),
		wireAt: slices.Clone(space.order), siteOf: make([]int, n),
		bytes: int64(n) * (wireBytes + linalg.Bytes(2, 1)), peakBond: 1, kept: 1,
	}
	for site, wire := range c.wireAt {
		c.siteOf[wire] = site
	}
	return c
}

func (c *chain) clone() chain {
	clone := *c
	clone.sites, clone.wireAt, clone.siteOf = slices.Clone(c.sites), slices.Clone(c.wireAt), slices.Clone(c.siteOf)
	return clone
}

func (c *chain) set(site int, tensor linalg.Matrix) {
	c.bytes += linalg.Bytes(tensor.Rows, tensor.Cols) - linalg.Bytes(c.sites[site].Rows, c.sites[site].Cols)
	c.sites[site] = tensor
}

// alone reports whether a site's bonds show that it is entangled with no other.
func (c *chain) alone(site int) bool { return c.sites[site].Rows == 2 && c.sites[site].Cols == 1 }

// Bonds implements [method.Chain].
func (c *chain) Bonds() (now []int, peak int) {
	for site := 1; site < len(c.sites); site++ {
		now = append(now, c.sites[site].Rows/2)
	}
	return now, c.peakBond
}

// Fidelity implements [method.Chain].
func (c *chain) Fidelity() float64 {
	if c.lost < maxLost {
		return 1
	}
	return c.kept
}

// check says whether the work must stop.
func (c *chain) check() error {
	if limit := c.space.job.MaxWork; limit > 0 && c.space.Work/workPerUnit > limit {
		return fmt.Errorf("%w: the limit on work was reached at a bond dimension of %d", method.ErrTooLarge, c.peakBond)
	}
	return c.space.ctx.Err()
}

// reserve begins a step that factors a matrix of this shape. It frees the temporary matrices.
func (c *chain) reserve(rows, cols int) error {
	c.space.Reset()
	c.space.Work += stepWork
	if c.bytes+workingCopies*linalg.Bytes(rows, cols) > c.space.job.MaxBytes {
		return fmt.Errorf("%w: the limit on memory was reached at a bond dimension of %d", method.ErrTooLarge, c.peakBond)
	}
	return c.check()
}

// split factors a matrix that holds the centre, as closely as the job asks. The
// factors are temporary, and the one that is not on that side is an isometry.
func (c *chain) split(m linalg.Matrix, centre side) (left, right linalg.Matrix, err error) {
	cut, maxBond := (maxLost-c.lost)*cutShare, c.space.job.MaxBond
	if c.lost >= maxLost {
		cut = maxLost * cutShare
	}
	if maxBond == 0 {
		maxBond = math.MaxInt
	}
	if centre == rightSide {
		m = c.space.Adjoint(m)
	}
	f, err := c.space.Truncate(m, cut, maxBond)
	if err != nil {
		return left, right, err
	}
	if f.Right.Rows == 0 {
		return left, right, errNotFinite
	}
	lost := f.Lost / (f.Lost + f.Weight)
	c.lost, c.kept, c.peakBond = c.lost+lost, c.kept*(1-lost), max(c.peakBond, f.Right.Rows)
	f.Left.Scale(1 / math.Sqrt(f.Weight))
	if centre == rightSide {
		return c.space.Adjoint(f.Right), c.space.Adjoint(f.Left), nil
	}
	return f.Left, f.Right, nil
}

// moveCentre brings the centre to the nearest of the sites from first to last.
func (c *chain) moveCentre(first, last int) error {
	// Across a bond of dimension 1, the tensors on both sides already have both forms.
	for ; c.centre < first; c.centre++ {
		if c.sites[c.centre].Cols > 1 {
			if err := c.pushRight(c.centre); err != nil {
				return err
			}
		}
	}
	for ; c.centre > last; c.centre-- {
		if c.sites[c.centre].Rows > 2 {
			if err := c.pushLeft(c.centre); err != nil {
				return err
			}
		}
	}
	return nil
}

// pushRight makes the centre's tensor an isometry, and moves the rest of it to the next.
func (c *chain) pushRight(site int) error {
	tensor, next := c.sites[site], c.sites[site+1]
	if err := c.reserve(tensor.Rows, tensor.Cols); err != nil {
		return err
	}
	isometry, rest, err := c.split(tensor, rightSide)
	if err != nil {
		return err
	}
	c.set(site, isometry.Clone())
	c.set(site+1, linalg.New(2*rest.Rows, next.Cols))
	c.space.Multiply(c.sites[site+1].Joined(), rest, next.Joined(), linalg.Plain)
	return nil
}

func (c *chain) pushLeft(site int) error {
	tensor, previous := c.sites[site], c.sites[site-1]
	if err := c.reserve(tensor.Rows, tensor.Cols); err != nil {
		return err
	}
	rest, isometry, err := c.split(tensor.Joined(), leftSide)
	if err != nil {
		return err
	}
	c.set(site, isometry.Clone().Halved(tensor.Cols))
	c.set(site-1, linalg.New(previous.Rows, rest.Cols))
	c.space.Multiply(c.sites[site-1], previous, rest, linalg.Plain)
	return nil
}
