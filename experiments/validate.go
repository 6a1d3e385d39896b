package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxErrors ends the list of unknown parameters, of which a request may have a million.
const maxErrors = 16

// A Problem is an error in, or a warning about, one parameter.
type Problem struct {
	Parameter string `json:"parameter"`
	Message   string `json:"message"`
}

// A Validation is a checked set of parameters. They are valid if Errors is empty.
type Validation struct {
	// Params has every value in its proper type, and the defaults filled in.
	Params           map[string]any
	Errors, Warnings []Problem
	// Target is the qubit, such as Q0, or the pair, such as Q0-Q1.
	Target string
	// DeviceSeconds is how long the run would take on a realistic device, and 0 on any other.
	DeviceSeconds float64
}

func (v *Validation) refuse(parameter, format string, args ...any) {
	v.Errors = append(v.Errors, Problem{parameter, fmt.Sprintf(format, args...)})
}

func (v *Validation) err() error {
	if len(v.Errors) == 0 {
		return nil
	}
	messages := make([]string, len(v.Errors))
	for i, p := range v.Errors {
		messages[i] = p.Message
	}
	return fmt.Errorf("invalid parameters: %s", strings.Join(messages, "; "))
}

// Validate checks names, types and ranges, and fills in defaults. It needs
// nothing but the schema, so it also serves for another server's experiments.
func (s Schema) Validate(given map[string]any) Validation {
	v := Validation{Params: map[string]any{}, Errors: []Problem{}, Warnings: []Problem{}}
	var names []string
	for _, p := range s.Parameters {
		names = append(names, p.Name)
		value := given[p.Name]
		if value == nil {
			value = p.Default
		}
		if value == nil {
			if p.Required {
				v.refuse(p.Name, "%s is required", p.Name)
			}
			continue
		}
		typed, err := p.check(value)
		if err != nil {
			v.refuse(p.Name, "%s %v", p.Name, err)
		}
		if typed != nil {
			v.Params[p.Name] = typed
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) && len(v.Errors) < maxErrors {
			v.refuse(clip(name), "%s has no parameter %s; %s", s.Name, quote(name), choices(name, names))
		}
	}
	v.Target, _ = v.Params["qubit"].(string)
	return v
}

// check returns the value in the parameter's type. One that is merely out of
// range is returned beside the error.
func (p Parameter) check(value any) (any, error) {
	switch {
	case p.Type == "str" && (p.Name == "qubit" || p.Name == "partner"):
		if index, ok := qubitIndex(value); ok {
			return qubitName(index), nil
		}
		if _, ok := value.(string); !ok {
			return nil, fmt.Errorf("must be a qubit's name such as Q0, not %s", quote(value))
		}
		return value, nil
	case p.Type == "int" || p.Type == "float":
		return p.checkNumber(value)
	case p.Type == "str":
		return decodeAs[string](value, "text")
	case p.Type == "bool":
		return decodeAs[bool](value, "true or false")
	case p.Type == "list":
		return decodeAs[[]any](value, "a list")
	case p.Type == "dict":
		return decodeAs[map[string]any](value, "an object")
	}
	return value, nil
}

// decodeAs accepts a T, or the JSON of one in a string.
func decodeAs[T any](value any, want string) (any, error) {
	typed, ok := value.(T)
	text, isText := value.(string)
	if ok || isText && json.Unmarshal([]byte(text), &typed) == nil {
		return typed, nil
	}
	return nil, fmt.Errorf("must be %s, not %s", want, quote(value))
}

func (p Parameter) checkNumber(value any) (any, error) {
	x, ok := asNumber(value)
	if !ok {
		return nil, fmt.Errorf("must be a plain number%s, not %s", inUnit(p.Unit), quote(value))
	}
	var typed any = x
	if p.Type == "int" {
		if x != math.Trunc(x) {
			return nil, fmt.Errorf("must be a whole number, not %g", x)
		}
		if math.Abs(x) < 1<<53 {
			typed = int(x)
		}
	}
	if len(p.Range) == 2 {
		return typed, checkRange(x, p.Range[0], p.Range[1], p.Unit)
	}
	return typed, nil
}

func checkRange(x, low, high float64, unit string) error {
	if low <= x && x <= high {
		return nil
	}
	message := fmt.Sprintf("%s is outside the range %s to %s", plain(x), plain(low), strings.TrimSpace(plain(high)+" "+unit))
	if other, meant, ok := mistakenUnit(x, low, high, unit); ok {
		message += fmt.Sprintf("; it looks like %s, so give %s", other, plain(meant))
	}
	return errors.New(message)
}

// asNumber accepts a finite number of any type, or its digits in a string.
func asNumber(value any) (float64, bool) {
	x, ok := value.(float64)
	if !ok {
		var err error
		x, err = strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
		if err != nil {
			return 0, false
		}
	}
	return x, finite(x)
}

// qubitIndex reads Q0, q0 or 0.
func qubitIndex(value any) (int, bool) {
	text := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(fmt.Sprint(value))), "Q")
	index, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, 16)
	return int(index), err == nil
}

func qubitName(index int) string { return "Q" + strconv.Itoa(index) }
