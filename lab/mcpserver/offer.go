package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/internal/schema"
)

// readers come with every group, because every group's replies point to them.
var readers = []string{"qca_history_show", "qca_list_arrays", "qca_get_array"}

// chooseTools returns the tools that the terms name. A term is a group or a
// tool, and one that starts with a minus is withheld.
func chooseTools(tools []lab.Tool, terms []string) ([]lab.Tool, error) {
	var groups, names []string
	for _, tool := range tools {
		groups, names = append(groups, tool.Group), append(names, tool.Name)
	}
	groups = slices.Compact(groups)

	var wanted, withheld []string
	for _, term := range terms {
		name, withhold := strings.CutPrefix(strings.TrimSpace(term), "-")
		switch isGroup := slices.Contains(groups, name); {
		case !isGroup && !slices.Contains(names, name):
			return nil, fmt.Errorf("unknown tool or group '%.60s' (the groups are %s)%s",
				name, strings.Join(groups, ", "), schema.Suggest(name, slices.Concat(groups, names)))
		case withhold:
			withheld = append(withheld, name)
		case isGroup:
			wanted = append(append(wanted, name), readers...)
		default:
			wanted = append(wanted, name)
		}
	}
	if len(wanted) == 0 {
		wanted = groups
	}
	tools = slices.DeleteFunc(tools, func(tool lab.Tool) bool {
		switch {
		case slices.Contains(withheld, tool.Name):
			return true
		case slices.Contains(wanted, tool.Name): // a tool's own name counts for more than its group's
			return false
		}
		return slices.Contains(withheld, tool.Group) || !slices.Contains(wanted, tool.Group)
	})
	if len(tools) == 0 {
		return nil, fmt.Errorf("'%s' leaves no tool to offer", strings.Join(terms, ","))
	}
	return tools, nil
}

// A partialCaller can run only some of the tools.
type partialCaller interface {
	// Unsupported names the tools that it cannot run.
	Unsupported(context.Context) []string
}

// missingTools names the tools of the table that the client is not offered.
func (s *Server) missingTools(ctx context.Context) []string {
	partial, ok := s.caller.(partialCaller)
	if !ok {
		return s.withheld
	}
	return slices.Concat(s.withheld, partial.Unsupported(ctx))
}
