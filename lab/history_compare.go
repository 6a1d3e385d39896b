package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// CompareQuery names the records to compare.
type CompareQuery struct {
	ExperimentIDs []string `json:"experiment_ids" required:"true" min:"2" max:"12" help:"The records; each is compared with the first."`
}

// A Comparison is the reply of history_compare.
type Comparison struct {
	Records []Entry `json:"records"`
	// Differences has each setting that is not the same in all the records,
	// with its value in each. A long one is shown by its start and its hash.
	Differences map[string][]any `json:"differences"`
	// Pairs compares each later record with the first.
	Pairs []Pair `json:"pairs"`
	Truncation
}

// Compare is history_compare.
func (l *Lab) Compare(ctx context.Context, query CompareQuery) (*Comparison, error) {
	var records []*store.Record
	comparison := &Comparison{}
	for _, id := range query.ExperimentIDs {
		r, err := l.record(ctx, id)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
		if len(records) > 1 {
			pair, err := l.comparePair(ctx, records[0], r)
			if err != nil {
				return nil, err
			}
			comparison.Pairs = append(comparison.Pairs, pair)
		}
		comparison.Records = append(comparison.Records, entryOf(r.Header))
	}
	var err error
	comparison.Differences, err = differingSettings(records)
	return comparison, err
}

// compare is Compare within a reply's budget.
func (l *Lab) compare(ctx context.Context, query CompareQuery) (*Comparison, error) {
	c, err := l.Compare(ctx, query)
	if err != nil || shorten.Size(c) <= replyBudget {
		return c, err
	}
	c.cut("qca_history_show gives each record's tags and settings whole")
	for i := range c.Records {
		c.Records[i].Tags = wording.First(c.Records[i].Tags, 2)
	}
	all := c.Differences
	c.Differences = map[string][]any{}
	free := replyBudget - shorten.Size(c)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if size := shorten.Size(name) + shorten.Size(all[name]) + 2; size <= free {
			c.Differences[name], free = all[name], free-size
		}
	}
	return c, nil
}

func differingSettings(records []*store.Record) (map[string][]any, error) {
	columns := map[string][]any{}
	for i, r := range records {
		settings := map[string]any{
			"kind": r.Kind, "type": r.Type, "target": r.Target, "status": r.Status, "source": r.Source, "seed": r.Seed,
			"engine_version": r.Engine, "calibration_version": r.CalibrationVersion,
		}
		var params map[string]any
		if err := decode(r.Params, &params); err != nil {
			return nil, err
		}
		flatten("params", params, settings)
		for name, value := range settings {
			if columns[name] == nil {
				columns[name] = make([]any, len(records))
			}
			columns[name][i] = brief(value)
		}
	}
	for name, values := range columns {
		if !slices.ContainsFunc(values, func(value any) bool { return !reflect.DeepEqual(value, values[0]) }) {
			delete(columns, name)
		}
	}
	return columns, nil
}

func flatten(path string, value any, into map[string]any) {
	object, ok := value.(map[string]any)
	if !ok {
		into[path] = value
	}
	for key, inner := range object {
		flatten(path+"."+key, inner, into)
	}
}

func brief(value any) any {
	const maxSize = 200
	text, ok := value.(string)
	if !ok {
		text = string(mustEncode(value))
	}
	if len(text) <= maxSize {
		return value
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s (%d bytes, sha256 %x)", wording.Clip(text, maxSize/2), len(text), sum[:6])
}
