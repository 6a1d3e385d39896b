package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/wording"
)

// MaxRequestSize is the limit, in bytes, on a call's arguments.
const MaxRequestSize = 16 << 20

// A Caller runs tools: a [Lab], or a client of another server.
type Caller interface {
	// Call returns an [*Error] when it fails.
	Call(context.Context, Request) (Reply, error)
}

// A Request is one call of a tool.
type Request struct {
	Tool      string
	Arguments json.RawMessage
	// Client names the calling program in the record.
	Client string
	// Progress, unless nil, is told the progress of a long run, from 0 to 1.
	Progress func(done float64)
}

// A Reply is a tool's answer.
type Reply struct {
	// JSON is one object.
	JSON json.RawMessage
	// PNG is the picture that the plot argument asks for.
	PNG []byte
}

// Ask calls a tool with any arguments that JSON can encode, and decodes its
// reply into what reply points to.
func Ask(ctx context.Context, caller Caller, tool string, arguments, reply any) error {
	encoded, err := encode(arguments)
	if err != nil {
		return refuse(codeInvalidArgument, "the arguments are not JSON: %v", err)
	}
	answer, err := caller.Call(ctx, Request{Tool: tool, Arguments: encoded})
	if err != nil {
		return err
	}
	return decode(answer.JSON, reply)
}

// A call is a request under way. It travels in the context, so that a tool's
// method takes only its own arguments.
type call struct {
	Request
	tool *Tool
	// recorded is the record that this call has left, and plotted the one to draw.
	recorded, plotted string
	// replayOf names the refused call that this one repeats. Like any replay, it
	// then changes nothing but the history.
	replayOf string
	// fromQueue is when the record was taken from the queue. It is zero while a caller waits.
	fromQueue time.Time
}

type callKey struct{}

// callOf returns the call under way, or a blank one for a method called directly.
func callOf(ctx context.Context) *call {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		return c
	}
	return &call{}
}

// Call runs a tool. Whatever record it leaves is on disk before Call returns.
func (l *Lab) Call(ctx context.Context, request Request) (Reply, error) {
	reply, err := l.call(ctx, &call{Request: request})
	if err != nil {
		refusal := *AsError(err)
		refusal.Message = wording.Clip(refusal.Message, maxMessageSize)
		return Reply{}, &refusal
	}
	return reply, nil
}

func (l *Lab) call(ctx context.Context, c *call) (_ Reply, err error) {
	defer recoverInto(&err)
	c.tool = l.tools[c.Tool]
	if c.tool == nil {
		return Reply{}, refuse(codeUnknownTool, "unknown tool '%.60s'%s", c.Tool,
			schema.Suggest(c.Tool, slices.Sorted(maps.Keys(l.tools))))
	}
	// A viewer writes nothing, so this refusal leaves no record.
	if err := authorize(ctx, c.tool.role(), c.Tool); err != nil {
		return Reply{}, err
	}
	if len(c.Arguments) > MaxRequestSize {
		return Reply{}, TooLarge()
	}
	ctx, leave, err := l.enter(context.WithValue(ctx, callKey{}, c))
	if err != nil {
		return Reply{}, err
	}
	defer leave()
	ctx, stop := l.limitTime(ctx)
	defer stop()

	arguments, err := l.parseArguments(c.Arguments)
	var result any
	if err == nil {
		result, err = c.tool.call(l, ctx, arguments)
	} else {
		// The record shows what came, and its replay is refused too.
		arguments = map[string]any{"unreadable": wording.Clip(string(c.Arguments), maxMessageSize)}
	}
	if err != nil {
		return Reply{}, l.recordRefusal(ctx, arguments, AsError(stopReason(ctx, err)))
	}
	schema.Fill(result)
	var reply Reply
	reply.JSON, err = encode(result)
	if err == nil && c.tool.kind != "" && arguments["limit"] == nil {
		reply.JSON, err = abridge(reply.JSON)
	}
	if err == nil && c.plotted != "" {
		reply.PNG, err = l.plotPNG(ctx, c.plotted)
	}
	return reply, err
}

// parseArguments refuses arguments that would not fit in memory once they are read.
func (l *Lab) parseArguments(text []byte) (map[string]any, error) {
	const negligible = 16 << 20
	if need := schema.Memory(text); need > negligible && need > l.memory.Capacity() {
		return nil, refuse(codeOutOfMemory, "reading the arguments needs about %d MiB of memory, which exceeds the limit of %d MiB: send fewer values",
			need>>20, l.memory.Capacity()>>20)
	}
	return schema.Parse(text)
}

// recordRefusal leaves a record of a call that was refused before it had one.
func (l *Lab) recordRefusal(ctx context.Context, arguments map[string]any, refusal *Error) error {
	c := callOf(ctx)
	if c.tool.kind != "" && c.recorded == "" && refusal.Code != codeStorage {
		record := l.newRecord(ctx, c.tool.Name, "", labelsIn(arguments))
		// It counts as a source only if it is text: the rest stays as it came.
		if source, ok := arguments["circuit"].(string); ok && source != "" {
			record.Source = source
			delete(arguments, "circuit")
		}
		record.Params, record.Results = mustEncode(arguments), mustEncode(refusedCall{true})
		fail(record, refusal)
		if err := l.finish(ctx, record, &runResult{}); err != nil {
			return err
		}
	}
	refusal.ExperimentID = c.recorded
	return refusal
}

// refusedCall is the results of a record whose params are a call's arguments
// as they came, because they were refused before they could be frozen.
type refusedCall struct {
	Refused bool `json:"refused"`
}

// encode leaves <, > and & as they are: agents read the text.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// mustEncode is for values that came from JSON or hold no float.
func mustEncode(value any) []byte {
	text, err := encode(value)
	if err != nil {
		panic(err)
	}
	if string(text) == "null" {
		return []byte("{}")
	}
	return text
}

// decode reads JSON that the lab itself stored.
var decode = compute.Decode
