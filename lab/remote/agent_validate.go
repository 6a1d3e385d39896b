package remote

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/schema"
)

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
	problems, params := []experiments.Problem{}, object{}
	var known []string
	for _, p := range experiment.Parameters {
		known = append(known, p.Name)
		value, err := checkParameter(p, args.Params[p.Name])
		if err != nil {
			problems = append(problems, experiments.Problem{Parameter: p.Name, Message: err.Error()})
		} else if value != nil {
			params[p.Name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args.Params)) {
		if !slices.Contains(known, name) {
			message := fmt.Sprintf("unknown parameter '%.60s'%s", name, schema.Suggest(name, known))
			problems = append(problems, experiments.Problem{Parameter: name, Message: message})
		}
	}
	return object{
		"is_valid": len(problems) == 0, "errors": problems, "warnings": []experiments.Problem{}, "params": params,
		"note": "Checked against the schema from " + c.base.Redacted() + ". That server keeps no validations, so this has no experiment_id.",
	}, nil
}

var parameterTypes = map[string]reflect.Type{
	"int": reflect.TypeFor[int64](), "float": reflect.TypeFor[float64](), "str": reflect.TypeFor[string](),
	"bool": reflect.TypeFor[bool](), "list": reflect.TypeFor[[]any](), "dict": reflect.TypeFor[object](),
}

func checkParameter(p experiments.Parameter, given any) (any, error) {
	kind, known := parameterTypes[p.Type]
	switch {
	case given == nil && p.Required:
		return nil, fmt.Errorf("%s is required", p.Name)
	case given == nil:
		return p.Default, nil
	case !known:
		return given, nil
	}
	value, err := schema.Convert(p.Name, given, kind)
	if err != nil || len(p.Range) != 2 {
		return value, err
	}
	number, isNumber := value.(float64)
	if whole, ok := value.(int64); ok {
		number, isNumber = float64(whole), true
	}
	if isNumber && (number < p.Range[0] || number > p.Range[1]) {
		return nil, fmt.Errorf("%s is out of range: it must be from %g to %g, not %g", p.Name, p.Range[0], p.Range[1], number)
	}
	return value, nil
}
