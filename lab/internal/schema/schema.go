// Package schema derives a tool's JSON Schemas from its Go types, and reads
// arguments into those types as leniently as real clients need.
//
// Beside json, a field may have these tags:
//
//	help      its description
//	required  "true" when it must be given
//	default   its value when it is not
//	min, max  bounds of a number, or of a list's length
//	enum      the allowed strings, with commas between, or @NAME: see [DefineEnum]
//	code      the error code of any fault inside it
//	null      "true" when a reply may hold null there
//
// Schemas avoid $ref and type arrays, which major clients reject.
package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

// Input returns the schema of a struct of arguments.
func Input(t reflect.Type) json.RawMessage { return encode(describe(t, true)) }

// Output returns the schema of a reply. It requires no field and allows any,
// so that a queued run's short reply and a later version's longer one both fit.
func Output(t reflect.Type) json.RawMessage { return encode(describe(t, false)) }

func encode(schema object) json.RawMessage {
	text, err := json.Marshal(schema)
	if err != nil {
		panic(err) // a tag that is not a number where one belongs; the table's tests meet it first
	}
	return text
}

var scalarTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number",
	reflect.Int: "integer", reflect.Int64: "integer", reflect.Uint64: "integer",
}

func describe(t reflect.Type, input bool) object {
	switch t {
	case reflect.TypeFor[json.RawMessage]():
		return object{"type": "object"}
	case reflect.TypeFor[time.Time]():
		return object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), input)
	case reflect.Interface:
		return object{}
	case reflect.Slice, reflect.Array:
		return object{"type": "array", "items": describe(t.Elem(), input)}
	case reflect.Map:
		if t.Elem().Kind() == reflect.Interface {
			return object{"type": "object", "additionalProperties": true}
		}
		return object{"type": "object", "additionalProperties": describe(t.Elem(), input)}
	case reflect.Struct:
		return describeStruct(t, input)
	default:
		return object{"type": scalarTypes[t.Kind()]}
	}
}

func describeStruct(t reflect.Type, input bool) object {
	properties := object{}
	schema := object{"type": "object", "properties": properties}
	var required []string
	for _, f := range fields(t) {
		property := describe(f.Type, input)
		if input {
			f.constrain(property)
		} else if f.nullable() {
			property = object{"anyOf": []object{property, {"type": "null"}}}
		}
		if help := f.Tag.Get("help"); help != "" {
			property["description"] = help
		}
		properties[f.name] = property
		if input && f.required() {
			required = append(required, f.name)
			schema["required"] = required
		}
	}
	return schema
}

type field struct {
	reflect.StructField
	name    string
	omitted bool // from a reply, when empty
}

var fieldsByType sync.Map

// fields lists what JSON shows of a struct, embedded structs flattened.
func fields(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var out []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.IsExported() && !f.Anonymous && name != "-" {
			out = append(out, field{f, name, options != ""})
		}
	}
	fieldsByType.Store(t, out)
	return out
}

func (f field) required() bool { return f.Tag.Get("required") == "true" }

var enums = map[string]func() []string{}

// DefineEnum makes the tag enum:"@name" stand for the strings of a table. Call
// it only while packages are initialised.
func DefineEnum(name string, choices func() []string) { enums["@"+name] = choices }

// choices is nil for a field that takes any value.
func (f field) choices() []string {
	switch tag := f.Tag.Get("enum"); {
	case tag == "":
		return nil
	case tag[0] == '@':
		return enums[tag]()
	default:
		return strings.Split(tag, ",")
	}
}

func (f field) nullable() bool {
	return f.Tag.Get("null") == "true" || f.Type.Kind() == reflect.Pointer && !f.omitted
}

func (f field) constrain(property object) {
	bounds := map[string]string{"min": "minimum", "max": "maximum"}
	if property["type"] == "array" {
		bounds = map[string]string{"min": "minItems", "max": "maxItems"}
	}
	for tag, keyword := range bounds {
		if bound := f.Tag.Get(tag); bound != "" {
			property[keyword] = json.Number(bound)
		}
	}
	if choices := f.choices(); choices != nil {
		property["enum"] = choices
	}
	if value, ok := f.Tag.Lookup("default"); ok {
		property["default"] = json.RawMessage(value)
		if property["type"] == "string" {
			property["default"] = value
		}
	}
}

// Fill replaces the nil lists and maps in a reply with empty ones, since a null
// there would break its schema.
func Fill(reply any) { fill(reflect.ValueOf(reply)) }

func fill(v reflect.Value) {
	t := v.Type()
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		if v.Len() == 0 {
			v.SetBytes([]byte("{}"))
		}
	case t.Kind() == reflect.Pointer && !v.IsNil():
		fill(v.Elem())
	case t.Kind() == reflect.Slice && v.IsNil():
		v.Set(reflect.MakeSlice(t, 0, 0))
	case t.Kind() == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(t))
	case t.Kind() == reflect.Slice && composite(t.Elem()):
		for i := range v.Len() {
			fill(v.Index(i))
		}
	case t.Kind() == reflect.Map && composite(t.Elem()):
		for key, value := range v.Seq2() {
			filled := reflect.New(t.Elem()).Elem()
			filled.Set(value)
			fill(filled)
			v.SetMapIndex(key, filled)
		}
	case t.Kind() == reflect.Struct:
		for _, f := range fields(t) {
			inner, err := v.FieldByIndexErr(f.Index)
			if err == nil && (!inner.IsZero() || !f.omitted && !f.nullable()) {
				fill(inner)
			}
		}
	}
}

func composite(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Struct || kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice
}
