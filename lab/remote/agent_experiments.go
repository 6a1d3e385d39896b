package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/internal/schema"
)

// An agentSchema is a schema as the agent sends it, with null for the open end of a range.
type agentSchema struct {
	Name, Description string
	Parameters        []struct {
		experiments.Parameter
		Range *[2]*float64 `json:"range"`
	}
}

func (s agentSchema) convert() *experiments.Schema {
	converted := &experiments.Schema{Name: s.Name, Description: s.Description}
	for _, p := range s.Parameters {
		if p.Range != nil {
			p.Parameter.Range = []float64{*cmp.Or(p.Range[0], new(-math.MaxFloat64)), *cmp.Or(p.Range[1], new(math.MaxFloat64))}
		}
		converted.Parameters = append(converted.Parameters, p.Parameter)
	}
	schema.Fill(converted)
	return converted
}

func (c *Client) listExperiments(ctx context.Context, _ struct{}) (object, error) {
	var capabilities struct{ Experiments []agentSchema }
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
	var found agentSchema
	err := c.read(ctx, "/experiment/schema/"+segment(args.Name), nil, &found)
	if err != nil && lab.AsError(err).Code == codeNotFound {
		return nil, &lab.Error{Code: "UNKNOWN_EXPERIMENT", Message: fmt.Sprintf(
			"experiment '%.60s' not found at %s: qca_list_experiments gives the names", args.Name, c.base.Redacted())}
	}
	return found.convert(), err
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
	checkTypes(experiment, args.Params, &checked)
	return object{
		"is_valid": len(checked.Errors) == 0, "errors": checked.Errors, "warnings": checked.Warnings, "params": checked.Params,
		"note": "Checked against the schema from " + c.base.Redacted() + ". That server keeps no validations, so this has no experiment_id.",
	}, nil
}

// checkTypes adds the agent's own rule, which is that it converts no value.
// Text in place of another type is only a warning, because MCP clients send that.
func checkTypes(experiment *experiments.Schema, given object, checked *experiments.Validation) {
	for _, p := range experiment.Parameters {
		value := given[p.Name]
		if value == nil || slices.ContainsFunc(checked.Errors, func(e experiments.Problem) bool { return e.Parameter == p.Name }) {
			continue
		}
		report := func(list *[]experiments.Problem, format string, args ...any) {
			*list = append(*list, experiments.Problem{Parameter: p.Name, Message: p.Name + " " + fmt.Sprintf(format, args...)})
		}
		converted, _ := json.Marshal(checked.Params[p.Name]) // it came from JSON
		_, isText := value.(string)
		switch {
		case !slices.Contains([]string{"int", "float", "str", "bool", "list", "dict"}, p.Type):
			report(&checked.Errors, "has the type %.60s, for which that server accepts no value: leave it out", p.Type)
		case p.Type == "int" && strings.ContainsAny(fmt.Sprint(value), ".eE"):
			report(&checked.Errors, "must be written %s, not %.60v: that server takes no float for an int", converted, value)
		case isText != (p.Type == "str"):
			report(&checked.Warnings, "must reach that server as %.60s, because it converts no value", converted)
		}
	}
}
