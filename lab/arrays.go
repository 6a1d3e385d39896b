package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
)

type recordID struct {
	ExperimentID string `json:"experiment_id" required:"true" help:"From a tool's reply or history_list."`
}

// ArrayInfo describes one of a record's arrays.
type ArrayInfo struct {
	Name  string `json:"name"`
	Shape []int  `json:"shape"`
	// DType is float64, int64, complex128, complex64 or string.
	DType string `json:"dtype"`
	Unit  string `json:"unit"`
}

func describeArrays(arrays []store.Stored) []ArrayInfo {
	infos := make([]ArrayInfo, len(arrays))
	for i, a := range arrays {
		infos[i] = ArrayInfo{a.Name, a.Shape, a.Shown().DType, a.Unit}
	}
	return infos
}

type arrayList struct {
	ExperimentID string      `json:"experiment_id"`
	Arrays       []ArrayInfo `json:"arrays"`
}

func (l *Lab) listArrays(ctx context.Context, args recordID) (*arrayList, error) {
	h, err := l.header(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	arrays, err := l.store.Arrays(ctx, h.Seq)
	return &arrayList{h.ID, describeArrays(arrays)}, err
}

func (l *Lab) header(ctx context.Context, id string) (*store.Header, error) {
	h, err := l.store.Header(ctx, strings.TrimSpace(id))
	return h, noSuchRecord(id, err)
}

// array finds an array that a user has named.
func (l *Lab) array(ctx context.Context, h *store.Header, name string) (store.Stored, error) {
	arrays, err := l.store.Arrays(ctx, h.Seq)
	if err != nil {
		return store.Stored{}, err
	}
	var names []string
	for _, a := range arrays {
		if a.Name == name {
			return a, nil
		}
		names = append(names, a.Name)
	}
	hint := schema.Suggest(name, names)
	switch {
	case !h.Finished():
		hint = ": it is still " + h.Status
	case len(arrays) == 0:
		hint = ": it has no arrays"
	case name == "statevector" && h.Kind == kindCircuit:
		hint = ": above 20 qubits a run keeps it only with store_statevector, and only local_simulator has one"
	}
	return store.Stored{}, refuse(codeNotFound, "array '%.60s' not found in record %s%s", name, h.ID, hint)
}

type getArrayArgs struct {
	recordID
	ArrayName string `json:"array_name" required:"true" help:"A name from qca_list_arrays."`
	Start     *int   `json:"start" help:"The first index; negative counts from the end."`
	End       *int   `json:"end" help:"The index to stop before; negative counts from the end."`
	limited
}

type arraySlice struct {
	Array string `json:"array"`
	DType string `json:"dtype"`
	Unit  string `json:"unit"`
	Start int    `json:"start"`
	Data  []any  `json:"data"`
	// Length counts the entries of Data, and Total those of the whole array.
	Length    int  `json:"length"`
	Total     int  `json:"total"`
	NextStart *int `json:"next_start"`
	Truncation
}

func (l *Lab) getArray(ctx context.Context, args getArrayArgs) (*arraySlice, error) {
	h, err := l.header(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	a, err := l.array(ctx, h, args.ArrayName)
	if err != nil {
		return nil, err
	}
	if size := int64(a.RowLength()) * int64(a.Shown().Width); size > maxShrinkage*maxReplySize {
		return nil, refuse(codeTooLarge, "one row of the array %s takes %d MiB, which exceeds the limit of a reply: `qlab export %s --array %[1]s` writes it",
			a.Name, size>>20, h.ID)
	}
	total := a.Shape[0]
	start, end := array.Bounds(args.Start, args.End, total)
	return within(args.limited, func(limit int) (*arraySlice, error) {
		// A table is sliced by rows, and one always comes so that paging goes on.
		limit = min(limit, max(args.budget()/a.Shown().Width, 1))
		stop := min(end, start+max(limit/max(a.RowLength(), 1), min(limit, 1)))
		data, err := rows(ctx, a, start, stop)
		reply := &arraySlice{Array: a.Name, DType: a.Shown().DType, Unit: a.Unit, Start: start, Data: data, Length: len(data), Total: total}
		if stop < end {
			reply.NextStart = &stop
			reply.cut(fmt.Sprintf("call again with start %d, or with a larger limit", stop))
		}
		return reply, err
	})
}

// maxShrinkage is how many times smaller than their bytes values may be as JSON, as
// zeros are. It tells which arrays are not worth reading for a reply.
const maxShrinkage = 4

// rows reads a range along the first axis, nested as the shape says.
func rows(ctx context.Context, a store.Stored, start, end int) ([]any, error) {
	raw, err := a.Read(ctx, start*a.RowLength(), end*a.RowLength())
	values := a.Values(raw)
	for _, side := range slices.Backward(a.Shape[1:]) {
		nested := []any{}
		for row := range slices.Chunk(values, max(side, 1)) {
			nested = append(nested, row)
		}
		values = nested
	}
	return values, err
}
