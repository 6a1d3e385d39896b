package lab

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
)

// A Tool is one row of the table.
type Tool struct {
	Name, Group, Title, Description string
	// ReadOnly tools change nothing. Destructive ones may replace or end
	// something, and Idempotent ones do no more when called twice.
	ReadOnly, Destructive, Idempotent bool

	// kind is that of the record which each call leaves, refused ones too.
	// It is empty for a tool that leaves none.
	kind string
	method
	// prepare checks one of this tool's frozen records, and returns the job
	// that computes its results. First runs, background runs and replays all
	// come through it.
	prepare func(*Lab, context.Context, *store.Record) (*job, error)
	// partialResult is set for a tool that saves results as it goes. It returns those of
	// a record that ends early. Such a record outlives its process, as if it ran
	// in the background.
	partialResult func(*Lab, context.Context, *store.Record) (*runResult, error)
}

// Tools returns the table.
func Tools() []Tool {
	return slices.Concat(
		group("qca", qcaTools()),
		group("circuits", circuitTools()),
		group("tutor", tutorTools()),
		group("history", historyTools()),
		group("calibration", calibrationTools()),
		group("jobs", jobTools()),
		group("instrument", instrumentTools()),
	)
}

func group(name string, tools []Tool) []Tool {
	for i := range tools {
		tools[i].Group = name
	}
	return tools
}

// InputSchema is the JSON Schema of the tool's arguments.
func (t Tool) InputSchema() json.RawMessage { return schema.Input(t.arguments) }

// OutputSchema is the JSON Schema of the tool's reply.
func (t Tool) OutputSchema() json.RawMessage { return schema.Output(t.reply) }

// A method is a typed method of Lab, made callable with parsed JSON.
type method struct {
	arguments, reply reflect.Type
	call             func(*Lab, context.Context, map[string]any) (any, error)
}

func typed[A, R any](f func(*Lab, context.Context, A) (*R, error)) method {
	return method{reflect.TypeFor[A](), reflect.TypeFor[R](), func(l *Lab, ctx context.Context, given map[string]any) (any, error) {
		var arguments A
		if err := schema.Decode(given, &arguments); err != nil {
			return nil, err
		}
		return f(l, ctx, arguments)
	}}
}

type noArguments struct{}
