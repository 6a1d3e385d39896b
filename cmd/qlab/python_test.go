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

const pythonHeader = `"""A method for each tool. Generated from the table of tools: go test ./cmd/qlab -run Python -update"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from ._arguments import Columns, FilePath, Numbers, Observable, Program

if TYPE_CHECKING:
    from ._reply import Reply

# The tools whose limit shortens their reply.
LIMITED = {
%s}


class Tools(ABC):
    @abstractmethod
    def call(self, tool: str, /, **arguments: Any) -> Reply: ...
`

// pythonTypes are those of the arguments for which the package takes more than the schema does.
var pythonTypes = map[string]string{
	"circuit string": "Program", "other string": "Program", "observable string": "Observable", "observables array": "Observable | Iterable[Observable]",
	"csv string": "str | FilePath | Columns", "file string": "str | bytes | FilePath", "noise array": "str | Iterable[Mapping[str, Any]]",
	"since string": "str | date", "until string": "str | date",
}

func TestPythonHasAMethodForEveryTool(t *testing.T) {
	var limited, methods strings.Builder
	for _, tool := range lab.Tools() {
		var input schemaNode
		if err := json.Unmarshal(tool.InputSchema(), &input); err != nil {
			t.Fatal(err)
		}
		// A tool with a cursor takes its limit as the size of a page.
		if input.Properties["limit"] != nil && input.Properties["cursor"] == nil {
			fmt.Fprintf(&limited, "    %q,\n", tool.Name)
		}
		methods.WriteString(pythonMethod(tool, &input))
	}
	snapshot(t, "scripts/python/qlab/_tools.py", fmt.Sprintf(pythonHeader, &limited)+methods.String())
}

// pythonMethod takes the required arguments by position too. None leaves an argument to the lab's default.
func pythonMethod(tool lab.Tool, input *schemaNode) string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(input.Properties)), func(name string) bool { return slices.Contains(input.Required, name) })
	var parameters, help, passed string
	for i, name := range slices.Concat(input.Required, optional) {
		p := input.Properties[name]
		annotation := cmp.Or(pythonTypes[name+" "+p.Type], pythonType(p))
		if i == len(input.Required) {
			parameters += "        *,\n"
		}
		if i >= len(input.Required) {
			annotation += " | None = None"
		}
		parameters += fmt.Sprintf("        %s: %s,\n", name, annotation)
		passed += fmt.Sprintf("            %s=%[1]s,\n", name)
		if text := pythonHelp(name, p); text != "" {
			help += fmt.Sprintf("            %s: %s\n", name, text)
		}
	}
	if help != "" {
		help = "\n        Args:\n" + help
	}
	docstring := strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`).Replace(tool.Description + "\n" + help)
	return fmt.Sprintf("\n    def %s(\n        self,\n%s    ) -> Reply:\n        \"\"\"%s        \"\"\"\n        return self.call(\n            %[1]q,\n%[4]s        )\n",
		tool.Name, parameters, docstring, passed)
}

func pythonHelp(name string, p *schemaNode) string {
	if name == "limit" && p.Default == nil {
		return "Shortens the reply, which is otherwise whole."
	}
	text := p.Description
	if p.Enum != nil {
		text += " One of " + strings.Join(p.Enum, ", ") + "."
	}
	if p.Default != nil {
		text += fmt.Sprintf(" The default is %v.", p.Default)
	}
	return strings.TrimSpace(text)
}

func pythonType(p *schemaNode) string {
	switch {
	case p.Type == "array" && p.Items.Type == "number":
		return "Numbers"
	case p.Type == "array":
		return "Iterable[" + pythonType(p.Items) + "]"
	}
	return cmp.Or(map[string]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "Mapping[str, Any]"}[p.Type], "Any")
}
