package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/internal/schema"
)

type object = map[string]any

// An agentTool is a tool done through the Quantum Calibration Agent's read routes.
type agentTool func(*Client, context.Context, object) (any, error)

var agentTools = map[string]agentTool{
	"qca_backend_status":   typed((*Client).status),
	"qca_list_experiments": typed((*Client).listExperiments),
	"qca_get_schema":       typed((*Client).experimentSchema),
	"qca_validate_params":  typed((*Client).validateParams),
	"qca_history_show":     typed((*Client).showRecord),
	"qca_list_arrays":      typed((*Client).listArrays),
	"qca_get_array":        typed((*Client).getArray),
	"history_list":         typed((*Client).listRecords),
}

func typed[A, R any](f func(*Client, context.Context, A) (R, error)) agentTool {
	return func(c *Client, ctx context.Context, given object) (any, error) {
		var arguments A
		if err := schema.Decode(given, &arguments); err != nil {
			return nil, err
		}
		return f(c, ctx, arguments)
	}
}

// Unsupported names the tools that the server cannot run. It names none while
// the server cannot be reached.
func (c *Client) Unsupported(ctx context.Context) []string {
	// A client that lists the tools as it starts does not wait long.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	service, err := c.identify(ctx)
	if err != nil || service == "qlab" {
		return nil
	}
	var names []string
	for _, tool := range lab.Tools() {
		if agentTools[tool.Name] == nil {
			names = append(names, tool.Name)
		}
	}
	return names
}

func (c *Client) callAgent(ctx context.Context, request lab.Request) (lab.Reply, error) {
	tool := agentTools[request.Tool]
	if tool == nil {
		return lab.Reply{}, c.unsupported("%.60s. These tools work against it: %s. For the rest, unset QCA_BASE_URL or name a qlab server",
			request.Tool, strings.Join(slices.Sorted(maps.Keys(agentTools)), ", "))
	}
	arguments, err := schema.Parse(request.Arguments)
	if err != nil {
		return lab.Reply{}, err
	}
	result, err := tool(c, ctx, arguments)
	if err != nil {
		return lab.Reply{}, err
	}
	text, err := json.Marshal(result)
	return lab.Reply{JSON: text}, err
}

func (c *Client) unsupported(format string, args ...any) error {
	refusal := c.errorf("is a Quantum Calibration Agent: it has no route to run or record a single experiment, "+
		"and does not support %s", fmt.Sprintf(format, args...))
	refusal.Code = "UNSUPPORTED"
	return refusal
}

func (c *Client) status(ctx context.Context, _ struct{}) (object, error) {
	var health struct{ Status string }
	err := c.read(ctx, "/health", nil, &health)
	return object{
		"status": health.Status, "service": "qlab", "version": lab.Version(), "mode": "remote",
		"base_url": c.base.Redacted(), "remote_service": "quantum-calibration-agent", "qubits": []string{},
	}, err
}
