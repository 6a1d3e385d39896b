package figure

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"strconv"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/tutor"
)

// A state is read in blocks of 2^blockQubits amplitudes, and 2^passQubits
// blocks are held at a time, so that one of any width is drawn in 32 MiB.
const (
	blockQubits = 16
	passQubits  = 5
)

// A State is a statevector that may be too large to hold.
type State struct {
	Qubits int
	read   func(start, end int) ([]complex128, error)
}

// State opens the array statevector, if the record has one.
func (s Record) State(ctx context.Context) (State, bool) {
	a, ok := s.Array("statevector")
	return State{bits.Len(uint(a.Len())) - 1, func(start, end int) ([]complex128, error) {
		raw, err := a.Read(ctx, start, end)
		return a.Complexes(raw), err
	}}, ok
}

func (s State) lowQubits() int { return min(s.Qubits, blockQubits) }
func (s State) blocks() int    { return 1 << (s.Qubits - s.lowQubits()) }

func (s State) block(index int) ([]complex128, error) {
	return s.read(index<<s.lowQubits(), (index+1)<<s.lowQubits())
}

func probability(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Panel draws the largest amplitudes, coloured by phase.
func (s State) Panel() (plot.Panel, error) {
	// Below this, an amplitude may be only single precision's rounding.
	const negligible = 1e-13
	top, kept, present := ranking{limit: MaxBars}, map[string]complex128{}, 0
	for b := range s.blocks() {
		block, err := s.block(b)
		if err != nil {
			return plot.Panel{}, err
		}
		for i, z := range block {
			if p := probability(z); p > negligible {
				// Rounding keeps the order of equals from depending on their last bits.
				top.offer(b*len(block)+i, float64(float32(p)))
				present++
			}
		}
		for _, index := range top.items {
			if index/len(block) == b {
				kept[s.basis(index)] = block[index%len(block)]
			}
		}
	}
	shown := map[string]complex128{}
	for _, index := range top.items {
		shown[s.basis(index)] = kept[s.basis(index)]
	}
	panel := amplitudePanel("Amplitudes", shown)
	if present > MaxBars {
		panel.Caption = fmt.Sprintf("The %d largest of %d amplitudes that are not zero, with %.3g%% of the probability.", MaxBars, present, 100*sum(top.weights))
	}
	return panel, nil
}

func (s State) basis(index int) string {
	return fmt.Sprintf("%0*s", s.Qubits, strconv.FormatInt(int64(index), 2))
}

func amplitudePanel(title string, amplitudes map[string]complex128) plot.Panel {
	bars := &plot.Bars{Labels: withAbsent(slices.Collect(maps.Keys(amplitudes))), Groups: make([]plot.BarGroup, 1)}
	for i, basis := range bars.Labels {
		size, phase := cmplx.Polar(amplitudes[basis])
		bars.Groups[0].Values, bars.Groups[0].Phases = append(bars.Groups[0].Values, size), append(bars.Groups[0].Phases, phase)
		bars.Labels[i] = "|" + basis + "⟩"
	}
	return plot.Panel{Title: title, X: plot.Axis{Label: "Basis state"}, Y: plot.Axis{Label: "Magnitude"}, Bars: bars}
}

// A blochVector is x, y and z.
type blochVector [3]float64

// add takes in amplitudes that differ only in this qubit's being 0 or 1.
func (v *blochVector) add(zeros, ones []complex128) {
	var coherence complex128
	var z float64
	for i, zero := range zeros {
		coherence += cmplx.Conj(zero) * ones[i]
		z += probability(zero) - probability(ones[i])
	}
	v[0], v[1], v[2] = v[0]+2*real(coherence), v[1]+2*imag(coherence), v[2]+z
}

// Bloch returns each qubit's Bloch vector. A high qubit pairs amplitudes of
// different blocks, so each pass holds the blocks for a few high qubits.
func (s State) Bloch() ([][3]float64, error) {
	vectors := make([][3]float64, s.Qubits)
	high := s.Qubits - s.lowQubits()
	for first := 0; first == 0 || first < high; first += passQubits {
		held := make([][]complex128, 1<<min(passQubits, high-first))
		for base := range s.blocks() {
			if base>>first&(len(held)-1) != 0 {
				continue
			}
			for i := range held {
				var err error
				if held[i], err = s.block(base | i<<first); err != nil {
					return nil, err
				}
				if first == 0 {
					addWithinBlock(vectors, held[i])
				}
			}
			addAcrossBlocks(vectors[s.lowQubits()+first:], held)
		}
	}
	return vectors, nil
}

func addWithinBlock(vectors [][3]float64, block []complex128) {
	for q := 0; 1<<q < len(block); q++ {
		for at, half := 0, 1<<q; at < len(block); at += 2 * half {
			(*blochVector)(&vectors[q]).add(block[at:at+half], block[at+half:at+2*half])
		}
	}
}

func addAcrossBlocks(vectors [][3]float64, blocks [][]complex128) {
	for q := 0; 1<<q < len(blocks); q++ {
		for i, block := range blocks {
			if i>>q&1 == 0 {
				(*blochVector)(&vectors[q]).add(block, blocks[i|1<<q])
			}
		}
	}
}

// Terms draws a state, and leaves space for the terms of any that it is
// shown beside, so that their bars line up and share a scale.
func Terms(title string, state *tutor.State, beside ...*tutor.State) plot.Panel {
	amplitudes, tallest := map[string]complex128{}, 0.0
	for _, other := range beside {
		for _, a := range other.Amplitudes {
			amplitudes[a.Basis], tallest = 0, max(tallest, math.Hypot(a.Value[0], a.Value[1]))
		}
	}
	for _, a := range state.Amplitudes {
		amplitudes[a.Basis] = complex(a.Value[0], a.Value[1])
	}
	panel := amplitudePanel(title, amplitudes)
	panel.Bars.Reach = tallest
	if state.Truncated {
		panel.Caption = "Only the largest amplitudes."
	}
	return panel
}
