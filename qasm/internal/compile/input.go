package compile

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// An Input is a declared input.
type Input struct {
	Name string
	Type classical.Type
	Dims []int
	// Values has its elements in row-major order, or is nil if it was given none.
	Values []classical.Value
}

func (c *compiler) declareInput(name *syntax.Expr, p place) {
	input := Input{Name: name.Text, Type: p.cells[0].value.Type, Dims: p.dims}
	defer func() { c.inputs = append(c.inputs, input) }()
	given, ok := c.opts.Inputs[name.Text]
	if !ok && !c.opts.OpenInputs {
		c.failf(name.Span, `input '%s' has no value: give it in inputs, as in {"%[1]s": 1}`, name.Text)
	}
	if !ok {
		c.openInput = name.Text
		for _, v := range p.cells {
			c.spill(v, true)
		}
		return
	}
	var err error
	input.Values, err = appendInput(nil, given, input.Type, input.Dims)
	if err != nil {
		c.failf(name.Span, "input '%s': %v", name.Text, err)
	}
	for i, value := range input.Values {
		if c.out.Tape != nil && value.Real() {
			value = c.out.Tape.Input(value)
		}
		c.set(p.cells[i], value, c.at)
	}
}

// checkInputs refuses a value that the program has no input for.
func (c *compiler) checkInputs() {
	for _, name := range slices.Sorted(maps.Keys(c.opts.Inputs)) {
		if slices.Contains(c.inputNames, name) || c.names.maybeDeclared[name] {
			continue
		}
		advice := fmt.Sprintf("declare it, as in input float %s;", syntax.Clip(name))
		if near := circuit.Nearest(name, c.inputNames); near != "" {
			advice = fmt.Sprintf("did you mean '%s'?", near)
		} else if len(c.inputNames) > 0 {
			advice = "its inputs are " + syntax.Clip(strings.Join(c.inputNames, ", "))
		}
		c.Errorf(syntax.Span{}, "inputs has '%s', which is not an input of the program; %s", syntax.Clip(name), advice)
	}
}

// appendInput appends the elements of a value from outside the program.
func appendInput(values []classical.Value, given any, t classical.Type, dims []int) ([]classical.Value, error) {
	if text, ok := given.(string); ok && strings.HasPrefix(text, "[") {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&given); err != nil {
			return nil, fmt.Errorf("%q is not a list: %w", syntax.Clip(text), err)
		}
	}
	if len(dims) == 0 {
		value, err := inputValue(given, t)
		return append(values, value), err
	}
	list, _ := given.([]any)
	if len(list) != dims[0] {
		return nil, fmt.Errorf("expected a list of %s", count(dims[0], "value"))
	}
	for _, item := range list {
		var err error
		values, err = appendInput(values, item, t, dims[1:])
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func inputValue(given any, t classical.Type) (classical.Value, error) {
	if x, ok := finiteNumber(given); ok && t.Kind >= classical.Angle { // the fast path, for a sweep's many angles
		return classical.Convert(classical.OfFloat(x), t)
	}
	text := fmt.Sprint(given)
	switch given := given.(type) {
	case []any:
		if t.Kind == classical.Complex && len(given) == 2 {
			text = fmt.Sprintf("(%v) + (%v)*1im", given[0], given[1])
		}
	case string:
		if t.Kind == classical.Bit && strings.Trim(given, "01_") == "" {
			text = `"` + given + `"`
		}
	}
	value, ok := constant(text)
	if !ok {
		return value, fmt.Errorf("%q is not a finite value of type %s", syntax.Clip(text), t)
	}
	if whole, ok := value.Int(); ok && value.Kind == classical.Float {
		value = classical.OfInt(whole)
	}
	converted, err := classical.Convert(value, t)
	if err != nil || t.Kind > classical.Uint {
		return converted, err
	}
	if same, _ := classical.Binary("==", converted, value); !same.True() {
		return value, fmt.Errorf("%s does not fit the type %s", syntax.Clip(text), t)
	}
	return converted, nil
}

func finiteNumber(given any) (float64, bool) {
	if number, ok := given.(json.Number); ok {
		x, err := number.Float64()
		return x, err == nil
	}
	x, ok := given.(float64)
	return x + 0, ok && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// constant computes an expression that stands alone, such as "pi/2".
func constant(text string) (v classical.Value, ok bool) {
	const maxBytes = 1 << 17
	if len(text) > maxBytes {
		return v, false
	}
	defer recoverHalt()
	c := newCompiler(&syntax.Source{Text: "x=" + text + ";"}, Options{}, &plan{})
	c.parser.Version = 2 // all division is real
	s, _ := c.parser.Next().(*syntax.Assign)
	if s == nil || c.parser.Offset() < len(c.Text) {
		return v, false
	}
	c.names.expression(s.Value)
	if len(c.Errors) > 0 {
		return v, false
	}
	ok = c.try(func() { v = c.value(s.Value) })
	return v, ok && v.Known()
}
