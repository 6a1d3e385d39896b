package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// optionLine is Touchstone's "# GHz S RI R 50", in any order. It must state the
// format, or the parameter and the resistance, to be told from a comment.
var optionLine = regexp.MustCompile(`(?im)^\x{feff}?[ \t]*#[ \t]*` + option + `*(?:(?:ri|ma|db)[ \t]+[syzhg]\b|[syzhg][ \t]+(?:ri|ma|db|r[ \t]+\d[\d.]*)\b|` +
	`(?:ri|ma|db)[ \t]+r[ \t]+\d[\d.]*)[ \t]*` + option + `*(?:!.*)?\r?$`)

const option = `(?:(?:[kmg]?hz|[syzhg]|ri|ma|db|r[ \t]+\d[\d.e+]*)\b[ \t]*)`

// A network is the content of a Touchstone file.
type network struct {
	unit, format string
	// rowMajor says that a two-port lists S12 before S21, as larger networks always do.
	rowMajor bool
	points   []networkPoint
}

// A networkPoint is a frequency, and then a pair of numbers for each parameter.
type networkPoint struct {
	line    int
	numbers []float64
}

// fromTouchstone writes one S-parameter as a table, with its rows on the same lines.
func (t *Table) fromTouchstone(text string) (string, error) {
	n, err := parseTouchstone(text)
	if err != nil {
		return "", err
	}
	names := n.parameters()
	if names == nil {
		return "", fmt.Errorf("line %d has %d numbers, which is no whole matrix of S-parameters", n.points[0].line, len(n.points[0].numbers))
	}
	name := cmp.Or(strings.ToUpper(t.options.Dataset), n.usualParameter(names))
	at := 1 + 2*slices.Index(names, name)
	if at < 0 {
		return "", fmt.Errorf("the file has no S-parameter %.40q; choose from %s", t.options.Dataset, strings.Join(names[:min(len(names), 16)], ", "))
	}
	if t.options.Dataset == "" && len(names) > 1 {
		t.Notes = append(t.Notes, name+" of the Touchstone file was read; dataset picks another")
	}
	level := map[string]string{"db": " (dB)"}[n.format]
	table, line := fmt.Appendf(nil, "frequency (%s),%s magnitude%s,phase (deg)", n.unit, name, level), 1
	for _, p := range n.points {
		size, angle := p.numbers[at], p.numbers[at+1]
		if n.format == "ri" {
			size, angle = math.Hypot(size, angle), math.Atan2(angle, size)*180/math.Pi
		}
		table = fmt.Appendf(table, "%s%.15e,%.15e,%.15e", strings.Repeat("\n", p.line-line), p.numbers[0], size, angle)
		line = p.line
	}
	return string(table), nil
}

func parseTouchstone(text string) (network, error) {
	n, line, cells := network{unit: "ghz", format: "ma"}, 0, 0
	keyword := ""
	for content := range strings.Lines(text) {
		line++
		content, _, _ = strings.Cut(strings.ToLower(content), "!")
		content = strings.TrimSpace(content)
		var err error
		switch {
		case content == "":
		case content[0] == '#':
			err = n.setOptions(strings.Fields(content[1:]))
		case content[0] == '[':
			keyword = content
			n.rowMajor = n.rowMajor || strings.Contains(content, "12_21")
			if strings.HasPrefix(content, "[matrix format]") && !strings.Contains(content, "full") {
				err = errors.New("only a full matrix is read")
			}
		case keyword == "" || keyword == "[network data]":
			fields := strings.Fields(content)
			cells += len(fields)
			err = n.add(line, fields)
		}
		if err != nil {
			return n, fmt.Errorf("line %d of the Touchstone file: %w", line, err)
		}
		if cells > maxCells {
			return n, errTooManyCells
		}
	}
	return n, n.finish()
}

func (n *network) setOptions(options []string) error {
	for _, option := range options {
		switch option {
		case "hz", "khz", "mhz", "ghz":
			n.unit = option
		case "ri", "ma", "db":
			n.format = option
		case "y", "z", "h", "g":
			return fmt.Errorf("it holds %s-parameters; save S-parameters", strings.ToUpper(option))
		}
	}
	return nil
}

// add reads a line of data. One with a frequency has an odd count of numbers, and
// any other continues the matrix of the last.
func (n *network) add(line int, fields []string) error {
	if len(fields)%2 == 1 || n.points == nil {
		n.points = append(n.points, networkPoint{line: line})
	}
	last := &n.points[len(n.points)-1]
	for _, field := range fields {
		x, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
		if err != nil {
			return fmt.Errorf("%.40q is not a number", field)
		}
		last.numbers = append(last.numbers, x)
	}
	return nil
}

// finish drops a two-port's noise parameters, which start again at a lower frequency.
func (n *network) finish() error {
	if n.points == nil {
		return errors.New("the Touchstone file has no data")
	}
	want := len(n.points[0].numbers)
	for i, p := range n.points[1:] {
		if want == 9 && len(p.numbers) == 5 && p.numbers[0] <= n.points[i].numbers[0] {
			n.points = n.points[:i+1]
			break
		}
		if len(p.numbers) != want {
			return fmt.Errorf("line %d of the Touchstone file has %d numbers for its frequency, but line %d has %d",
				p.line, len(p.numbers), n.points[0].line, want)
		}
	}
	return nil
}

// parameters names the pairs in their order, or is nil if they form no square.
func (n *network) parameters() (names []string) {
	count := len(n.points[0].numbers)
	ports := int(math.Sqrt(float64(count / 2)))
	if 1+2*ports*ports != count {
		return nil
	}
	if ports == 2 && !n.rowMajor {
		return []string{"S11", "S21", "S12", "S22"}
	}
	for i := range ports * ports {
		names = append(names, fmt.Sprintf("S%d%d", 1+i/ports, 1+i%ports))
	}
	return names
}

// usualParameter is S21, unless that is a constant, as analysers write for what they did not measure.
func (n *network) usualParameter(names []string) string {
	for _, name := range slices.Concat([]string{"S21", "S12"}, names) {
		at := 1 + 2*slices.Index(names, name)
		if at > 0 && slices.ContainsFunc(n.points, func(p networkPoint) bool { return p.numbers[at] != n.points[0].numbers[at] }) {
			return name
		}
	}
	return names[0]
}
