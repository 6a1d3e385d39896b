package mps

import (
	"cmp"
	"math/cmplx"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/pauli"
)

var pauliMatrices = [...]single{pauli.X: {0, 1, 1, 0}, pauli.Y: {0, -1i, 1i, 0}, pauli.Z: {1, 0, 0, -1}}

// A local is a matrix on one site.
type local struct {
	site   int
	matrix single
}

func sortBySite(product []local) {
	slices.SortFunc(product, func(a, b local) int { return cmp.Compare(a.site, b.site) })
}

func (s *state) Expect(strings []pauli.String) []float64 {
	values := make([]float64, len(strings))
	s.do(func() error {
		products, pending := make([][]local, len(strings)), make([]int, 0, len(strings))
		for i, factors := range strings {
			for _, f := range factors {
				products[i] = append(products[i], local{s.siteOf[s.queue.wireOf[f.Qubit]], pauliMatrices[f.Letter]})
			}
			sortBySite(products[i])
			values[i] = s.norm
			if len(factors) > 0 {
				pending = append(pending, i)
			}
		}
		// In this order the centre crosses the chain once.
		slices.SortStableFunc(pending, func(a, b int) int { return cmp.Compare(products[a][0].site, products[b][0].site) })
		// The limit on work is for circuits that are too entangled, not for long observables.
		work := s.space.Work
		for _, i := range pending {
			value, err := s.expect(products[i])
			if err != nil {
				return err
			}
			values[i] *= real(value)
			s.space.Work = work
		}
		return nil
	})
	return values
}

// expect returns the expectation of a product of matrices, which are in order of site.
// The canonical form makes the sites outside them drop out.
func (c *chain) expect(product []local) (sum complex128, err error) {
	first, last := product[0].site, product[len(product)-1].site
	if err := c.moveCentre(first, last); err != nil {
		return 0, err
	}
	// environment has a row for each index of the bra's bond, and a column for the ket's.
	var environment linalg.Matrix
	for site := first; ; site++ {
		c.space.Reset()
		bra, ket := c.sites[site], c.sites[site]
		if site > first {
			ket = c.space.Product(environment, ket.Joined(), linalg.Plain).Halved(ket.Cols)
		}
		if site == product[0].site {
			changed := c.space.Temp(ket.Rows, ket.Cols)
			c.space.mix(changed, product[0].matrix[:], ket)
			ket, product = changed, product[1:]
		}
		if site == last {
			return c.space.Overlap(bra, ket), c.space.ctx.Err()
		}
		environment = linalg.New(bra.Cols, ket.Cols)
		c.space.Multiply(environment, bra, ket, linalg.AdjointA)
	}
}

// density returns the reduced density matrix of some wires.
func (c *chain) density(wires []int) (circuit.Matrix, error) {
	n, product := 1<<len(wires), make([]local, len(wires))
	density := make(circuit.Matrix, n*n)
	for row := range n {
		for col := range row + 1 {
			for bit, wire := range wires {
				product[bit] = local{site: c.siteOf[wire]}
				product[bit].matrix[col>>bit&1<<1|row>>bit&1] = 1
			}
			sortBySite(product)
			value, err := c.expect(product)
			if err != nil {
				return nil, err
			}
			density[row*n+col], density[col*n+row] = value, cmplx.Conj(value)
		}
	}
	return density, c.check()
}
