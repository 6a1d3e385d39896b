package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
)

// An Error says which argument is wrong and how.
type Error struct{ Message, Code string }

func (e *Error) Error() string { return e.Message }

func faultf(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }

// Parse reads a call's arguments. Nothing at all is the empty object.
func Parse(text []byte) (map[string]any, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return map[string]any{}, nil
	}
	value, err := parse(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	if err != nil {
		return nil, &Error{"the arguments are not valid JSON: " + err.Error(), "INVALID_ARGUMENT"}
	}
	if value == nil {
		return map[string]any{}, nil
	}
	arguments, ok := unquoted(value).(map[string]any)
	if !ok {
		return nil, &Error{"the arguments must be a JSON object, not " + show(value), "INVALID_ARGUMENT"}
	}
	return arguments, nil
}

func parse(r io.Reader) (value any, err error) {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after the value")
	}
	return value, nil
}

// Decode reads parsed arguments into the struct that into points to. It takes
// numbers, booleans, lists and objects written as strings, and 5.0 for 5.
func Decode(arguments map[string]any, into any) error {
	if fault := decodeStruct(arguments, reflect.ValueOf(into).Elem(), ""); fault != nil {
		fault.Code = cmp.Or(fault.Code, "INVALID_ARGUMENT")
		return fault
	}
	return nil
}

func decodeStruct(given map[string]any, into reflect.Value, prefix string) *Error {
	known := fields(into.Type())
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(known, func(f field) bool { return f.name == name }) {
			return unknown(prefix, name, known)
		}
	}
	for _, f := range known {
		if fault := f.decode(given[f.name], into.FieldByIndex(f.Index), prefix+f.name); fault != nil {
			fault.Code = cmp.Or(fault.Code, f.Tag.Get("code"))
			return fault
		}
	}
	return nil
}

func unknown(prefix, name string, known []field) *Error {
	message := "unknown argument " + show(prefix+name)
	if len(known) == 0 {
		return faultf("%s: this tool takes none", message)
	}
	names := make([]string, len(known))
	for i, f := range known {
		names[i] = f.name
	}
	return faultf("%s%s", message, Suggest(name, names))
}

// Suggest continues a message about an unknown name with the nearest known
// one, and then all of them.
func Suggest(name string, known []string) string {
	all := strings.Join(known, ", ")
	if nearest := circuit.Nearest(name, known); nearest != "" {
		return fmt.Sprintf("; did you mean '%s'? Known: %s", nearest, all)
	}
	return "; known: " + all
}

func (f field) decode(value any, into reflect.Value, path string) *Error {
	// Models often fill an optional argument with "" to mean none.
	blank := value == "" && !f.required() && f.Type != reflect.TypeFor[*string]() && f.Type != reflect.TypeFor[*[]string]()
	if value == nil || blank {
		fallback, ok := f.Tag.Lookup("default")
		if f.required() {
			return faultf("%s is required", path)
		} else if !ok {
			return nil
		}
		value = fallback
	}
	if fault := decode(value, into, path); fault != nil {
		return fault
	}
	return f.check(reflect.Indirect(into), path)
}

func (f field) check(value reflect.Value, path string) *Error {
	if known := f.choices(); known != nil {
		i := slices.IndexFunc(known, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(value.String())) })
		if i < 0 {
			return faultf("unknown %s %s%s", path, show(value.String()), Suggest(value.String(), known))
		}
		value.SetString(known[i])
	}
	var size float64
	switch {
	case value.CanInt():
		size = float64(value.Int())
	case value.CanFloat():
		size = value.Float()
	case value.Kind() == reflect.Slice:
		size, path = float64(value.Len()), "the number of "+path
	}
	low, high, got := f.Tag.Get("min"), f.Tag.Get("max"), strconv.FormatFloat(size, 'f', -1, 64)
	lowest, noLow := strconv.ParseFloat(low, 64)
	highest, noHigh := strconv.ParseFloat(high, 64)
	switch {
	case (noLow != nil || size >= lowest) && (noHigh != nil || size <= highest):
		return nil
	case noLow != nil:
		return faultf("%s must be at most %s, not %s", path, high, got)
	case noHigh != nil:
		return faultf("%s must be at least %s, not %s", path, low, got)
	}
	return faultf("%s must be from %s to %s, not %s", path, low, high, got)
}

// A Normaliser is a type of argument that takes more forms than its schema shows.
type Normaliser interface {
	// Normalise returns a parsed value in the schema's form, as far as it can.
	Normalise(value any) any
}

func decode(value any, into reflect.Value, path string) *Error {
	if into.Kind() == reflect.Slice {
		if n, ok := into.Interface().(Normaliser); ok {
			value = n.Normalise(unquoted(value))
		}
	}
	switch into.Kind() {
	case reflect.Interface:
		if value != nil {
			into.Set(reflect.ValueOf(value))
		}
		return nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(value, into.Elem(), path)
	case reflect.Slice:
		return decodeList(value, into, path)
	case reflect.Map, reflect.Struct:
		return decodeObject(value, into, path)
	}
	if !decodeScalar(value, into) {
		wanted := map[string]string{"string": "a string", "boolean": "true or false", "number": "a finite number", "integer": "a whole number"}
		return faultf("%s must be %s, not %s", path, wanted[scalarTypes[into.Kind()]], show(value))
	}
	return nil
}

func decodeScalar(value any, into reflect.Value) bool {
	switch value.(type) {
	case nil, []any, map[string]any:
		return false
	}
	text, ok := value.(string)
	if !ok {
		text = fmt.Sprint(value)
	}
	if into.Kind() == reflect.String {
		into.SetString(text)
		return true
	}
	text = strings.TrimSpace(text)
	if into.Kind() == reflect.Bool {
		truth, err := strconv.ParseBool(text)
		into.SetBool(truth)
		return err == nil
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && into.CanInt() {
		into.SetInt(whole)
		return true
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return false
	case into.CanFloat():
		into.SetFloat(number)
	case number != math.Trunc(number):
		return false
	default:
		into.SetInt(int64(min(max(number, -1<<62), 1<<62))) // past any bound, whose check then names it
	}
	return true
}

// maxItemsInText bounds a list that is written as "a, b, c", which [Memory] takes for text.
const maxItemsInText = 1 << 20

func decodeList(value any, into reflect.Value, path string) *Error {
	items, ok := unquoted(value).([]any)
	text, isText := value.(string)
	switch {
	case ok:
	case isText && strings.HasPrefix(strings.TrimSpace(text), "["):
		return faultf("%s must be a JSON list, not %s", path, show(value))
	case isText && strings.Count(text, ",") >= maxItemsInText:
		return faultf("%s exceeds the limit of %d items in one string: send a JSON list", path, maxItemsInText)
	case isText && !composite(into.Type().Elem()):
		for item := range strings.SplitSeq(text, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
	default:
		items = []any{value}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if fault := decode(item, into.Index(i), path+"["+strconv.Itoa(i)+"]"); fault != nil {
			return fault
		}
	}
	return nil
}

func decodeObject(value any, into reflect.Value, path string) *Error {
	given, ok := unquoted(value).(map[string]any)
	if !ok {
		return faultf("%s must be a JSON object, not %s", path, show(value))
	}
	if into.Kind() == reflect.Struct {
		return decodeStruct(given, into, path+".")
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		item := reflect.New(into.Type().Elem()).Elem()
		if fault := decode(given[key], item, path+"."+key); fault != nil {
			return fault
		}
		into.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

// unquoted returns the JSON inside a string, or else the value as it is.
func unquoted(value any) any {
	if text, ok := value.(string); ok {
		if inner, err := parse(strings.NewReader(text)); err == nil {
			return inner
		}
	}
	return value
}

// show quotes a value in a message, briefly.
func show(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case string:
		return fmt.Sprintf("'%.60s'", value)
	default:
		return fmt.Sprintf("%.60s", fmt.Sprint(value))
	}
}
