package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/internal/array"
)

// defaultBudget is how many bytes of arrays a default reply takes.
const defaultBudget = 16_000

type recordID struct {
	ID string `json:"experiment_id" required:"true"`
}

func (r recordID) path() string { return "/history/" + segment(r.ID) }

type limited struct {
	Limit *int `json:"limit" min:"0"`
}

func (a limited) limit() int {
	if a.Limit == nil {
		return 256
	}
	return *a.Limit
}

// budget is how many bytes of values the reply may take.
func (a limited) budget() int {
	if a.Limit == nil {
		return defaultBudget
	}
	return maxResponseSize
}

type agentEntry struct{ ID, Type, Target, Timestamp, Status string }

func (e agentEntry) object() object {
	return object{
		"experiment_id": e.ID, "kind": "experiment", "type": e.Type, "target": e.Target,
		"timestamp": isoTime(e.Timestamp), "status": e.Status, "summary": "", "tags": []string{},
	}
}

func (c *Client) listRecords(ctx context.Context, query lab.HistoryQuery) (object, error) {
	if query.Kind == "experiment" {
		query.Kind = ""
	}
	if query.Filter != (lab.Filter{Type: query.Type}) || query.Cursor != "" {
		return nil, c.unsupported("any filter of history_list but type and limit")
	}
	filter := url.Values{"last": {strconv.Itoa(query.Limit)}}
	if query.Type != "" {
		filter.Set("type", query.Type)
	}
	var list struct{ Experiments []agentEntry }
	err := c.read(ctx, "/history/list", filter, &list)
	records := []object{}
	for _, entry := range list.Experiments {
		records = append(records, entry.object())
	}
	return object{"records": records, "next_cursor": nil}, err
}

type showArgs struct {
	recordID
	limited
	FullText bool `json:"full_text"`
	Plot     bool `json:"plot"`
}

func (c *Client) showRecord(ctx context.Context, args showArgs) (object, error) {
	if args.Plot {
		return nil, c.unsupported("plot")
	}
	found := struct {
		agentEntry
		Params, Results object
		Arrays          map[string][]any
		Notes           string
	}{}
	if err := c.read(ctx, args.path(), nil, &found); err != nil {
		return nil, err
	}
	record, shown := found.object(), object{}
	record["params"], record["results"] = orEmpty(found.Params), orEmpty(found.Results)
	record["arrays"], record["notes"], record["truncated"] = shown, found.Notes, false
	budget := args.budget() - sizeOf(record)
	for _, name := range slices.Sorted(maps.Keys(found.Arrays)) {
		values := append([]any{}, found.Arrays[name]...)
		size := sizeOf(values)
		if len(values) <= args.limit() && size <= budget {
			shown[name], budget = values, budget-size
		} else {
			record["truncated"], record["more"] = true, "qca_list_arrays names the arrays left out, and qca_get_array reads them"
		}
	}
	return record, nil
}

func orEmpty(values object) object {
	if values == nil {
		return object{}
	}
	return values
}

func sizeOf(value any) int {
	text, _ := json.Marshal(value) // it came from JSON
	return len(text)
}

func (c *Client) listArrays(ctx context.Context, args recordID) (object, error) {
	var list struct{ Arrays []lab.ArrayInfo }
	err := c.read(ctx, args.path()+"/arrays", nil, &list)
	for i, a := range list.Arrays {
		list.Arrays[i].Shape = append([]int{}, a.Shape...)
	}
	return object{"experiment_id": args.ID, "arrays": append([]lab.ArrayInfo{}, list.Arrays...)}, err
}

type getArrayArgs struct {
	recordID
	Name  string `json:"array_name" required:"true"`
	Start *int   `json:"start"`
	End   *int   `json:"end"`
	limited
}

// getArray learns the array's length first, so as to ask for no more than the limit.
func (c *Client) getArray(ctx context.Context, args getArrayArgs) (object, error) {
	var list struct{ Arrays []lab.ArrayInfo }
	if err := c.read(ctx, args.path()+"/arrays", nil, &list); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(list.Arrays, func(a lab.ArrayInfo) bool { return a.Name == args.Name && len(a.Shape) > 0 })
	if i < 0 {
		return nil, &lab.Error{Code: codeNotFound, Message: fmt.Sprintf(
			"array '%.60s' not found in record %.80s: qca_list_arrays gives the names", args.Name, args.ID)}
	}
	total := list.Arrays[i].Shape[0]
	start, end := array.Bounds(args.Start, args.End, total)
	stop := start + min(end-start, args.limit())
	var slice struct{ Data []any }
	if start < stop {
		bounds := url.Values{"start": {strconv.Itoa(start)}, "end": {strconv.Itoa(stop)}}
		if err := c.read(ctx, args.path()+"/array/"+segment(args.Name), bounds, &slice); err != nil {
			return nil, err
		}
	}
	data := append([]any{}, slice.Data[:min(len(slice.Data), stop-start)]...)
	for len(data) > 1 && sizeOf(data) > args.budget() {
		data = data[:len(data)/2]
		stop = start + len(data)
	}
	reply := object{
		"array": args.Name, "start": start, "data": data, "length": len(data), "total": total,
		"next_start": nil, "truncated": stop < end,
	}
	if stop < end {
		reply["next_start"], reply["more"] = stop, fmt.Sprintf("call again with start %d, or with a larger limit", stop)
	}
	return reply, nil
}
