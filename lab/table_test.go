package lab

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"
)

func TestEveryToolIsDescribedOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, tool := range Tools() {
		if !regexp.MustCompile(`^[a-z_]{1,64}$`).MatchString(tool.Name) || seen[tool.Name] || tool.Title == "" || tool.Description == "" {
			t.Errorf("%s: a bad or repeated name, or no title or description", tool.Name)
		}
		seen[tool.Name] = true
		if tool.ReadOnly && (tool.Destructive || tool.kind != "") {
			t.Errorf("%s is read-only, but changes the lab", tool.Name)
		}
		if (tool.kind == "") != (tool.prepare == nil) {
			t.Errorf("%s: exactly the tools that leave a record can replay one", tool.Name)
		}
	}
}

func TestSchemasAvoidWhatClientsReject(t *testing.T) {
	for _, tool := range Tools() {
		for side, text := range map[string]json.RawMessage{"input": tool.InputSchema(), "output": tool.OutputSchema()} {
			var schema map[string]any
			if err := json.Unmarshal(text, &schema); err != nil {
				t.Fatal(err)
			}
			if schema["type"] != "object" || schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil {
				t.Errorf("%s %s: the top level must be a plain object", tool.Name, side)
			}
			checkSchema(t, tool.Name+" "+side, schema)
		}
	}
}

func checkSchema(t *testing.T, where string, schema map[string]any) {
	kinds := []any{nil, "object", "array", "string", "integer", "number", "boolean", "null"}
	if _, many := schema["type"].([]any); many || !slices.Contains(kinds, schema["type"]) || schema["$ref"] != nil {
		t.Errorf("%s has the type %v and the $ref %v", where, schema["type"], schema["$ref"])
	}
	if schema["type"] == "array" && schema["items"] == nil {
		t.Errorf("%s has no items", where)
	}
	inner := map[string]any{"items": schema["items"], "values": schema["additionalProperties"]}
	if choices, ok := schema["anyOf"].([]any); ok {
		inner["choice"] = choices[0]
	}
	if properties, ok := schema["properties"].(map[string]any); ok {
		inner = properties
	}
	for name, value := range inner {
		if value, ok := value.(map[string]any); ok {
			checkSchema(t, where+"."+name, value)
		}
	}
}

func TestToolsThatRunSomethingTakeTheCommonArguments(t *testing.T) {
	for _, tool := range Tools() {
		if tool.kind != kindCircuit && tool.kind != kindExperiment && tool.kind != kindWorkflow {
			continue
		}
		var schema struct{ Properties map[string]any }
		if err := json.Unmarshal(tool.InputSchema(), &schema); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"seed", "notes", "tags", "plot", "background"} {
			if schema.Properties[name] == nil {
				t.Errorf("%s does not take %s", tool.Name, name)
			}
		}
	}
}

// A client puts the whole list in its model's context.
func TestTheToolListIsUnder32KB(t *testing.T) {
	var list []map[string]any
	for _, tool := range Tools() {
		list = append(list, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema()})
	}
	text, err := json.Marshal(list)
	if err != nil || len(text) >= 32_000 {
		t.Errorf("the list has %d bytes (%v): shorten the descriptions", len(text), err)
	}
}
