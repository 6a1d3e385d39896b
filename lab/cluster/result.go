package cluster

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/compute"
)

// A resultHead is the first line of a result's payload. The arrays' bytes follow.
type resultHead struct {
	Summary string          `json:"summary"`
	Target  string          `json:"target,omitempty"`
	Failed  bool            `json:"failed"`
	Results json.RawMessage `json:"results"`
	Arrays  []array.Info    `json:"arrays"`
}

func (c *client) packResult(ctx context.Context, result *compute.Result) (payload, error) {
	head := resultHead{Summary: result.Summary, Target: result.Target, Failed: result.Failed, Results: result.Results}
	var line bytes.Buffer
	streams, size := []io.Reader{&line}, int64(0)
	for _, a := range result.Arrays {
		head.Arrays, streams, size = append(head.Arrays, a.Info), append(streams, a.Data), size+a.Size()
	}
	if err := json.NewEncoder(&line).Encode(head); err != nil {
		return payload{}, err
	}
	return c.pack(ctx, io.MultiReader(streams...), int64(line.Len())+size)
}

// openResult returns a result whose arrays must be read in order.
func (c *client) openResult(ctx context.Context, p payload) (*compute.Result, error) {
	stream := bufio.NewReader(c.open(ctx, p))
	var head resultHead
	line, err := stream.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &head)
	}
	if err != nil {
		c.discard(p)
		return nil, err
	}
	result := &compute.Result{Summary: head.Summary, Target: head.Target, Failed: head.Failed, Results: head.Results, Free: func() { c.discard(p) }}
	for _, info := range head.Arrays {
		result.Arrays = append(result.Arrays, array.Array{Info: info, Data: io.LimitReader(stream, info.Size())})
	}
	return result, nil
}
