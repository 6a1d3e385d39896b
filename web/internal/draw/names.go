package draw

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/qlab/qlab/sim/circuit"
)

const (
	largeText  = 13
	smallText  = 10
	maxCaption = 22
)

var gateTitles = map[string]string{"id": "I", "sdg": "S†", "tdg": "T†", "sx": "√X", "sxdg": "√X†", "gphase": "Ph", "phase": "P"}

// target is the name of what a gate does under its controls: "x" for ccx.
func target(g *circuit.Gate) string {
	if g.Controls == 0 {
		return g.Name
	}
	return strings.TrimLeft(g.Name, "c0123456789")
}

// gateText is what a gate's box says: its name, and its angles under it.
func gateText(op *circuit.Op) (title, angles string) {
	return gateTitle(target(op.Gate)), angleList(op.Params, ",", 3)
}

func gateTitle(name string) string {
	if len(name) <= 3 {
		return cmp.Or(gateTitles[name], strings.ToUpper(name))
	}
	return cmp.Or(gateTitles[name], clip(name, 10))
}

var gateCall = regexp.MustCompile(`^(\w+)\((.*)\) [^=]*$`)

// stepText is what a step's box says. One that is a gate has its angles as they
// were written, since an input or a measurement decides them.
func stepText(op *circuit.Op) (title, angles, class string) {
	found := gateCall.FindStringSubmatch(op.Block.Step.String())
	if found == nil {
		return "ƒ", "", "other"
	}
	class = "other"
	if circuit.Lookup(found[1]) != nil {
		class = family(circuit.Lookup(found[1]))
	}
	return gateTitle(found[1]), clip(strings.ReplaceAll(found[2], " ", ""), 14), class
}

// family groups gates that act alike, and so share a colour.
func family(g *circuit.Gate) string {
	switch target(g) {
	case "h":
		return "basis"
	case "x", "swap", "id":
		return "classical"
	case "z", "s", "sdg", "t", "tdg", "p", "phase", "rz", "u1", "rzz", "gphase":
		return "phase"
	}
	return "rotation"
}

func angleList(angles []float64, separator string, digits int) string {
	texts := make([]string, len(angles))
	for i, a := range angles {
		texts[i] = angle(a, digits)
	}
	return strings.Join(texts, separator)
}

// angle writes a simple multiple of π as one.
func angle(radians float64, digits int) string {
	for _, denominator := range []float64{1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024} {
		numerator := radians / math.Pi * denominator
		whole := math.Round(numerator)
		if whole == 0 || math.Abs(whole) > 32 || math.Abs(numerator-whole) > 1e-9 {
			continue
		}
		text := "π"
		if math.Abs(whole) != 1 {
			text = fmt.Sprintf("%gπ", math.Abs(whole))
		}
		if whole < 0 {
			text = "−" + text
		}
		if denominator > 1 {
			text += fmt.Sprintf("/%g", denominator)
		}
		return text
	}
	return strings.ReplaceAll(strconv.FormatFloat(radians, 'g', digits, 64), "-", "−")
}

// memberName is a qubit's or a bit's name in the source.
func memberName(registers []circuit.Register, index int) string {
	for _, r := range registers {
		if index >= r.Offset && index < r.Offset+r.Size {
			if r.Size == 1 {
				return clip(r.Name, 12)
			}
			return fmt.Sprintf("%s[%d]", clip(r.Name, 9), index-r.Offset)
		}
	}
	return ""
}

// QubitName is a qubit's name in the source, such as q[2].
func QubitName(c *circuit.Circuit, qubit int) string {
	if name := memberName(c.QubitRegisters, qubit); name != "" {
		return name
	}
	return "$" + strconv.Itoa(qubit)
}

// Describe says what an operation does, much as the source would.
func Describe(c *circuit.Circuit, op *circuit.Op) string {
	var verb string
	var operands []string
	switch op.Kind {
	case circuit.Apply:
		ones, zeros := op.ControlQubits()
		for _, q := range slices.Sorted(slices.Values(slices.Concat(ones, zeros))) {
			if slices.Contains(zeros, q) {
				verb += "neg"
			}
			verb, operands = verb+"ctrl @ ", append(operands, QubitName(c, q))
		}
		verb += clip(op.Gate.Name, 40)
		if len(op.Params) > 0 {
			verb += "(" + angleList(op.Params, ", ", 6) + ")"
		}
	case circuit.Measure:
		verb = "measure"
	case circuit.Reset:
		verb = "reset"
	case circuit.Barrier:
		return "barrier"
	case circuit.If:
		return clip("if ("+op.Block.Condition.String()+")", 80)
	case circuit.While:
		return clip("while ("+op.Block.Condition.String()+")", 80)
	case circuit.Compute:
		return clip(op.Block.Step.String(), 80)
	default:
		return "end"
	}
	for _, q := range op.Qubits {
		operands = append(operands, QubitName(c, q))
	}
	return strings.TrimSpace(verb + " " + strings.Join(operands, ", "))
}

func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// textWidth holds for the fixed-width font that diagrams are set in.
func textWidth(text string, size float64) float64 {
	return float64(utf8.RuneCountInString(text)) * size * 0.61
}
