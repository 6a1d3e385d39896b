package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
)

type schemaNode struct {
	Type, Description string
	Properties        map[string]*schemaNode
	Required, Enum    []string
	Items             *schemaNode
	Default           any
	Minimum, Maximum  json.Number
}

// sharedArguments are described once, in docs/calling.md.
var sharedArguments = []string{"seed", "notes", "tags", "plot", "background", "limit"}

func TestToolReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Tool reference\n\n<!-- Generated from the table of tools: go test ./cmd/qlab -update -->\n\n" +
		"[Calling the tools](calling.md) has the rules that they share, and the arguments `" + strings.Join(sharedArguments, "`, `") + "`.\n")
	group := ""
	for _, tool := range lab.Tools() {
		if tool.Group != group {
			group = tool.Group
			fmt.Fprintf(&page, "\n## Group `%s`\n", group)
		}
		var input, output schemaNode
		if err := cmp.Or(json.Unmarshal(tool.InputSchema(), &input), json.Unmarshal(tool.OutputSchema(), &output)); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&page, "\n### `%s`\n\n%s\n", tool.Name, tool.Description)
		var shared []string
		for _, name := range sharedArguments {
			if p := input.Properties[name]; p != nil && (input.Properties["background"] != nil || strings.Contains(p.Description, "ecord")) && tool.Name != "history_list" {
				shared = append(shared, name)
				delete(input.Properties, name)
			}
		}
		if rows := argumentRows("", &input); rows != "" {
			page.WriteString("\n| Argument | Type | Meaning |\n|---|---|---|\n" + rows)
		}
		if shared != nil {
			fmt.Fprintf(&page, "\nIt also takes `%s`.\n", strings.Join(shared, "`, `"))
		}
		fmt.Fprintf(&page, "\nReply: `%s`.\n", strings.Join(slices.Sorted(maps.Keys(output.Properties)), "`, `"))
	}
	snapshot(t, "docs/tools.md", page.String())
}

// argumentRows puts the required arguments first. Those of a list's items follow the list.
func argumentRows(prefix string, schema *schemaNode) (rows string) {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return slices.Contains(schema.Required, name) })
	for i, name := range slices.Concat(schema.Required, optional) {
		p := schema.Properties[name]
		kind := []string{cmp.Or(p.Type, "any")}
		if p.Items != nil && p.Items.Type != "" {
			kind[0] = "array of " + p.Items.Type
		}
		if p.Enum != nil {
			kind[0] = "`" + strings.Join(p.Enum, "`, `") + "`"
		}
		if p.Minimum != "" && p.Maximum != "" {
			kind = append(kind, fmt.Sprintf("%s to %s", p.Minimum, p.Maximum))
		}
		if p.Default != nil {
			kind = append(kind, fmt.Sprintf("default `%v`", p.Default))
		}
		if i < len(schema.Required) {
			kind = append(kind, "required")
		}
		rows += fmt.Sprintf("| `%s%s` | %s | %s |\n", prefix, name, strings.Join(kind, "; "), strings.ReplaceAll(p.Description, "|", `\|`))
		if p.Items != nil {
			rows += argumentRows(prefix+name+"[].", p.Items)
		}
	}
	return rows
}
