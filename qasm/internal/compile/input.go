package compile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

func (c *compiler) declareInput(name *syntax.Expr, p place) {
	given, ok := c.opts.Inputs[name.Text]
	switch {
	case ok:
		if err := c.fill(p, given); err != nil {
			c.failf(name.Span, "input '%s': %v", name.Text, err)
		}
		return
	case !c.opts.OpenInputs:
		c.failf(name.Span, `input '%s' has no value: give it in inputs, as in {"%[1]s": 1}`, name.Text)
	}
	c.openInput = name.Text
	for _, v := range p.cells {
		c.spill(v, true)
	}
}

// checkInputs refuses a value that the program has no input for.
func (c *compiler) checkInputs() {
	for _, name := range slices.Sorted(maps.Keys(c.opts.Inputs)) {
		if slices.Contains(c.inputs, name) || c.names.maybeDeclared[name] {
			continue
		}
		advice := fmt.Sprintf("declare it, as in input float %s;", syntax.Clip(name))
		if near := circuit.Nearest(name, c.inputs); near != "" {
			advice = fmt.Sprintf("did you mean '%s'?", near)
		} else if len(c.inputs) > 0 {
			advice = "its inputs are " + syntax.Clip(strings.Join(c.inputs, ", "))
		}
		c.Errorf(syntax.Span{}, "inputs has '%s', which is not an input of the program; %s", syntax.Clip(name), advice)
	}
}

// fill gives a variable or an array its value from outside the program.
func (c *compiler) fill(p place, given any) error {
	if text, ok := given.(string); ok && strings.HasPrefix(text, "[") {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&given); err != nil {
			return fmt.Errorf("%q is not a list: %w", syntax.Clip(text), err)
		}
	}
	if len(p.dims) == 0 {
		value, err := inputValue(given, p.cells[0].value.Type)
		if err == nil {
			c.set(p.cells[0], value, c.at)
		}
		return err
	}
	list, _ := given.([]any)
	if len(list) != p.dims[0] {
		return fmt.Errorf("expected a list of %s", count(p.dims[0], "value"))
	}
	for i, item := range list {
		if err := c.fill(p.at(i), item); err != nil {
			return err
		}
	}
	return nil
}

func inputValue(given any, t classical.Type) (classical.Value, error) {
	text := fmt.Sprint(given)
	switch given := given.(type) {
	case json.Number: // the fast path, for a sweep's many angles
		if x, err := given.Float64(); err == nil && t.Kind >= classical.Angle {
			return classical.Convert(classical.OfFloat(x), t)
		}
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
