package mcpserver

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qlab/qlab/lab"
)

// needsAny reports whether a prompt tells the agent to call one of the tools.
func needsAny(prompt lab.Prompt, tools []string) bool {
	text := prompt.Text(nil)
	return slices.ContainsFunc(tools, func(tool string) bool { return strings.Contains(text, tool) })
}

func (s *Server) dropUnusablePrompts(ctx context.Context, _ any, _ *mcp.ListPromptsRequest, result *mcp.ListPromptsResult) {
	missing := s.missingTools(ctx)
	for _, prompt := range lab.Prompts() {
		if needsAny(prompt, missing) {
			result.Prompts = slices.DeleteFunc(result.Prompts, func(listed mcp.Prompt) bool { return listed.Name == prompt.Name })
		}
	}
}

// addPrompts offers each prompt whose tools were all chosen.
func (s *Server) addPrompts() {
	for _, prompt := range lab.Prompts() {
		if needsAny(prompt, s.withheld) {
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
