package tutor

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"
)

// ketTerms is the most terms that a state is written with.
const ketTerms = 8

// A State is a state of some qubits, made ready to read and to draw.
type State struct {
	Ket        string       `json:"ket"`
	Amplitudes []Amplitude  `json:"amplitudes"`
	Truncated  bool         `json:"truncated,omitempty"` // only the largest amplitudes are listed
	Bloch      [][3]float64 `json:"bloch"`               // x, y and z of each qubit
}

// An Amplitude is one term of a State. Basis has qubit 0 rightmost.
type Amplitude struct {
	Basis       string     `json:"basis"`
	Value       [2]float64 `json:"value"`
	Probability float64    `json:"probability"`
}

// describe lists at most limit amplitudes of v, and no zeros.
func (v vector) describe(limit int) *State {
	indices, total := v.support(limit)
	s := &State{Ket: v.String(), Truncated: total > len(indices)}
	for _, i := range indices {
		a := v[i]
		value := [2]float64{rounded(real(a)), rounded(imag(a))}
		s.Amplitudes = append(s.Amplitudes, Amplitude{bitString(i, v.qubits()), value, rounded(weight(a))})
	}
	for q := range v.qubits() {
		b := v.bloch(q)
		s.Bloch = append(s.Bloch, [3]float64{rounded(b[0]), rounded(b[1]), rounded(b[2])})
	}
	return s
}

// support returns the indices of up to limit of the largest amplitudes, in
// order, and how many amplitudes are not zero.
func (v vector) support(limit int) (indices []int, total int) {
	// Rounding keeps equal amplitudes in the order of their indices.
	size := func(i int) float64 { return math.Round(weight(v[i]) * 1e12) }
	for i := range v {
		if size(i) == 0 {
			continue
		}
		total++
		if len(indices) == limit && size(i) <= size(indices[limit-1]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(indices, i, func(a, b int) int { return cmp.Or(cmp.Compare(size(b), size(a)), a-b) })
		indices = slices.Insert(indices, at, i)
		indices = indices[:min(len(indices), limit)]
	}
	slices.Sort(indices)
	return indices, total
}

// String writes v as on paper, in the notation that parseKet reads.
func (v vector) String() string {
	indices, total := v.support(ketTerms)
	even := math.Abs(weight(v[v.largest()])*float64(total)-1) < 1e-9
	var text strings.Builder
	for n, i := range indices {
		negative, factor := phaseText(cmplx.Phase(v[i]))
		switch {
		case negative && n == 0:
			text.WriteString("−")
		case negative:
			text.WriteString(" − ")
		case n > 0:
			text.WriteString(" + ")
		}
		if !even {
			text.WriteString(decimal(cmplx.Abs(v[i])))
		}
		fmt.Fprintf(&text, "%s|%s⟩", factor, bitString(i, v.qubits()))
	}
	more := total - len(indices)
	if more > 0 {
		fmt.Fprintf(&text, " + … %d more", more)
	}
	if !even || total == 1 {
		return text.String()
	}
	root := math.Sqrt(float64(total))
	if root == math.Trunc(root) {
		return fmt.Sprintf("(%s)/%v", &text, root)
	}
	return fmt.Sprintf("(%s)/√%d", &text, total)
}

// phaseText writes e^(iθ) as a sign and a factor, which is empty for ±1.
func phaseText(theta float64) (negative bool, factor string) {
	angle := angleText(theta)
	switch angle {
	case "0":
		return false, ""
	case "π", "-π":
		return true, ""
	case "π/2", "-π/2":
		return theta < 0, "i"
	default:
		if !strings.Contains(angle, "π") {
			angle += "i"
		}
		return false, "e^(" + strings.NewReplacer("-", "−", "π", "iπ").Replace(angle) + ")"
	}
}

// angleText writes an angle as a fraction of π where it is a simple one.
func angleText(theta float64) string {
	for _, parts := range []float64{1, 2, 3, 4, 6, 8, 16, 32} {
		count := math.Round(theta / math.Pi * parts)
		if math.Abs(theta-count*math.Pi/parts) > 1e-7 {
			continue
		}
		if count == 0 {
			return "0"
		}
		text := strconv.FormatFloat(count, 'f', 0, 64) + "π"
		if math.Abs(count) == 1 {
			text = strings.Replace(text, "1", "", 1)
		}
		if parts > 1 {
			text += fmt.Sprint("/", parts)
		}
		return text
	}
	return decimal(theta)
}

func bitString(index, width int) string { return fmt.Sprintf("%0*b", width, index) }

// rounded keeps six decimals, and never gives a negative zero.
func rounded(x float64) float64 { return math.Round(x*1e6)/1e6 + 0 }

// decimal writes four significant digits, without an exponent.
func decimal(x float64) string {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return strconv.FormatFloat(short, 'f', -1, 64)
}

func percent(p float64) string { return decimal(100*p) + "%" }

// listed joins words as in "a, b and c".
func listed(words []string) string {
	last := len(words) - 1
	if last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
