package web

import (
	"context"
	"encoding/json"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/web/internal/draw"
)

// Past these sizes a page shows a part, or waits to be asked.
const (
	excerptBytes, excerptLines = 24_000, 600
	quickGates                 = 20_000
	quickQubits                = 16
	// A record may be wider than this server would now run.
	maxDrawnQubits, renumberFrom = 1 << 16, 40
)

// expands finds what can make many operations of little text.
var expands = regexp.MustCompile(`\b(for|while|gate|def|pow)\b`)

// A program is a record's source and its diagram.
type program struct {
	// Excerpt is the part shown, from FirstLine to LastLine of Lines.
	Excerpt                    string
	FirstLine, LastLine, Lines int
	Whole                      bool
	Diagnostics                []qasm.Diagnostic
	// Diagram is nil for an invalid program, and for one that is Deferred
	// because compiling it would hold up the page.
	Diagram  *diagram
	Deferred bool
	circuit  *circuit.Circuit
}

type diagram struct {
	draw.Diagram
	// Partial says that the circuit goes on past the picture.
	Partial bool
}

func diagramOf(c *circuit.Circuit, whole bool) *diagram {
	d := draw.Circuit(c)
	return &diagram{d, d.Shown > 0 || !whole}
}

func programOf(source string, f lab.Report) *program {
	p := &program{FirstLine: 1, Lines: strings.Count(strings.TrimSuffix(source, "\n"), "\n") + 1, Diagnostics: firstOf(f.Diagnostics, maxListed)}
	firstError := slices.IndexFunc(f.Diagnostics, func(d qasm.Diagnostic) bool { return d.Severity == "error" })
	p.cut(source, 1)
	if firstError >= 0 {
		if line := f.Diagnostics[firstError].Line; line > p.LastLine {
			p.cut(source, max(line-10, p.LastLine+1))
		}
		return p
	}
	// A long source is drawn from its start. Even that can take long to expand,
	// so its gates are estimated first from the run's count, where there is one.
	start := wholeStatements(source)
	uncounted := f.Gates == 0 && expands.MatchString(start)
	p.Deferred = uncounted || f.Gates/(len(source)/max(len(start), 1)) > quickGates
	if p.Deferred {
		return p
	}
	p.circuit = compile(start, f.Form.Params)
	if p.circuit != nil {
		p.Diagram = diagramOf(p.circuit, start == source)
	}
	p.Deferred = p.circuit == nil && start != source
	return p
}

// cut chooses the excerpt that begins at a line.
func (p *program) cut(source string, first int) {
	var excerpt strings.Builder
	number := 0
	for line := range strings.Lines(source) {
		number++
		if number < first {
			continue
		}
		if number > first && excerpt.Len()+len(line) > excerptBytes || number-first == excerptLines {
			break
		}
		excerpt.WriteString(clip(excerptBytes, line))
		p.LastLine = number
	}
	p.Excerpt, p.FirstLine, p.Whole = excerpt.String(), first, excerpt.String() == source
}

// wholeStatements is the start of a long source, up to the end of a statement
// outside any block. A comment can mislead it, and the start then fails to compile.
func wholeStatements(source string) string {
	if len(source) <= excerptBytes {
		return source
	}
	end, depth := 0, 0
	for i, b := range []byte(source[:excerptBytes]) {
		switch {
		case b == '{':
			depth++
		case b == '}':
			depth--
		case b == ';' && depth == 0:
			end = i + 1
		}
	}
	return source[:end]
}

// maxDrawnMemory keeps a page from compiling a program far too long to draw.
const maxDrawnMemory = 64 << 20

func drawingOptions(inputs map[string]any) qasm.Options {
	return qasm.Options{Inputs: inputs, MaxQubits: maxDrawnQubits, RenumberFrom: renumberFrom, MaxMemory: maxDrawnMemory}
}

// compile uses the inputs among a record's params, and does without any that are missing.
func compile(source string, params json.RawMessage) *circuit.Circuit {
	var given struct{ Inputs map[string]any }
	decoder := json.NewDecoder(strings.NewReader(string(params)))
	decoder.UseNumber()
	_ = decoder.Decode(&given) // a refused call's params can be anything
	c, _ := qasm.Check(source, drawingOptions(given.Inputs))
	if c == nil || c.NumQubits == 0 {
		return nil
	}
	return c
}

func (s *server) wholeDiagram(c echo.Context) (*diagram, error) {
	view, err := s.lab.View(c.Request().Context(), c.Param("id"))
	if err != nil {
		return nil, err
	}
	report, err := view.Report()
	if err != nil {
		return nil, err
	}
	compiled := compile(view.Source, report.Form.Params)
	if compiled == nil {
		return nil, &lab.Error{Code: "INVALID_CIRCUIT", Message: "The source is not a circuit that can be drawn."}
	}
	return diagramOf(compiled, true), nil
}

// A statePicture is a state's amplitudes and its qubits' Bloch spheres.
type statePicture struct {
	Amplitudes lab.Chart
	Spheres    []sphere
}

type sphere struct {
	Name      string
	Drawing   template.HTML
	Entangled bool
}

// pictureOf numbers the qubits that have no name.
func pictureOf(state *lab.StateView, names []string) *statePicture {
	picture := &statePicture{Amplitudes: state.Amplitudes}
	for q, v := range state.Bloch {
		s := sphere{"qubit " + strconv.Itoa(q), draw.Bloch(v), math.Hypot(math.Hypot(v[0], v[1]), v[2]) < 0.999}
		if q < len(names) {
			s.Name = clip(24, names[q])
		}
		picture.Spheres = append(picture.Spheres, s)
	}
	return picture
}

func qubitNames(c *circuit.Circuit) []string {
	var names []string
	for q := 0; c != nil && q < c.NumQubits; q++ {
		names = append(names, draw.QubitName(c, q))
	}
	return names
}

func (s *server) addState(ctx context.Context, r *record) (err error) {
	if r.StateQubits > 0 && r.StateQubits <= quickQubits {
		r.State, err = s.stateOf(ctx, r)
	}
	return err
}

func (s *server) storedState(c echo.Context) (*statePicture, error) {
	r, err := s.runResults(c)
	if err != nil {
		return nil, err
	}
	return s.stateOf(c.Request().Context(), r)
}

func (s *server) stateOf(ctx context.Context, r *record) (*statePicture, error) {
	state, err := s.lab.ViewState(ctx, r.ExperimentID)
	if err != nil {
		return nil, err
	}
	var names []string
	if r.Program != nil {
		names = qubitNames(r.Program.circuit)
	}
	return pictureOf(state, names), nil
}
