package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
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
	refusal := c.faultf("is a Quantum Calibration Agent, which can only be read: it has no route to run or record anything, "+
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

func (c *Client) listExperiments(ctx context.Context, _ struct{}) (object, error) {
	var capabilities struct{ Experiments []experiments.Schema }
	err := c.read(ctx, "/experiment/capabilities", nil, &capabilities)
	list := []object{}
	for _, s := range capabilities.Experiments {
		list = append(list, object{"name": s.Name, "description": s.Description, "parameter_count": len(s.Parameters)})
	}
	return object{"experiments": list}, err
}

type experimentName struct {
	Name string `json:"experiment_name" required:"true"`
}

func (c *Client) experimentSchema(ctx context.Context, args experimentName) (*experiments.Schema, error) {
	found := &experiments.Schema{}
	err := c.read(ctx, "/experiment/schema/"+segment(args.Name), nil, found)
	if err != nil && lab.AsError(err).Code == codeNotFound {
		return nil, &lab.Error{Code: "UNKNOWN_EXPERIMENT", Message: fmt.Sprintf(
			"experiment '%.60s' not found at %s: qca_list_experiments gives the names", args.Name, c.base.Redacted())}
	}
	schema.Fill(found)
	return found, err
}

type validateArgs struct {
	experimentName
	Params object   `json:"params"`
	Notes  string   `json:"notes"`
	Tags   []string `json:"tags"`
}

// validateParams checks against the schema that the server gives, since it has
// no route that validates.
func (c *Client) validateParams(ctx context.Context, args validateArgs) (object, error) {
	experiment, err := c.experimentSchema(ctx, args.experimentName)
	if err != nil {
		return nil, err
	}
	checked := experiment.Validate(args.Params)
	return object{
		"is_valid": len(checked.Errors) == 0, "errors": checked.Errors, "warnings": checked.Warnings, "params": checked.Params,
		"note": "Checked against the schema from " + c.base.Redacted() + ". That server keeps no validations, so this has no experiment_id.",
	}, nil
}
