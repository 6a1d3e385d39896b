package mcpserver

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qlab/qlab/lab"
)

// addPrompts offers each prompt whose tools are all served.
func (s *Server) addPrompts(groups []string) {
	absent := func(group string) bool { return len(groups) > 0 && !slices.Contains(groups, group) }
	for _, prompt := range lab.Prompts() {
		if slices.ContainsFunc(prompt.Groups, absent) {
			continue
		}
		described := mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			described.Arguments = append(described.Arguments, mcp.PromptArgument{Name: argument.Name, Description: argument.Description})
		}
		s.mcp.AddPrompt(described, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(prompt.Text(request.Params.Arguments)))
			return mcp.NewGetPromptResult(prompt.Description, []mcp.PromptMessage{message}), nil
		})
	}
}
