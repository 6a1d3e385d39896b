package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

type replayArgs struct {
	recordID
	deliveryOptions
	ignoredLimit
}

type replayReply struct {
	Receipt
	ReplayOf string `json:"replay_of"`
	// Identical is absent while the replay is queued; history_compare tells later.
	Identical   *bool    `json:"identical,omitempty"`
	Differences []string `json:"differences,omitempty"`
}

func (l *Lab) replay(ctx context.Context, args replayArgs) (*replayReply, error) {
	original, err := l.record(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	if original.Tool == measureTool {
		return nil, errNeverRepeated()
	}
	if !original.Finished() {
		return nil, refuse(codeConflict, "record %s is still %s: replay it when it has finished", original.ID, original.Status)
	}
	if l.tools[original.Tool] == nil {
		return nil, refuse(codeUnknownTool, "this version of qlab cannot replay a record of the tool '%s'", original.Tool)
	}
	if err := checkWhole(original); err != nil {
		return nil, err
	}
	again, err := l.runAgain(ctx, original, args.deliveryOptions)
	if err != nil {
		return nil, err
	}
	reply := &replayReply{Receipt: l.receipt(again), ReplayOf: original.ID}
	if again.Finished() {
		reply.Differences, err = l.differingResults(ctx, original, again)
		reply.Identical = new(len(reply.Differences) == 0)
	}
	return reply, err
}

// runAgain returns the new record. That it was refused or failed is no error:
// the original may have been too.
func (l *Lab) runAgain(ctx context.Context, original *store.Record, options deliveryOptions) (*store.Record, error) {
	var refused refusedCall
	if json.Unmarshal(original.Results, &refused) == nil && refused.Refused {
		return l.callAgain(ctx, original, options.labels)
	}
	r := l.newRecordOf(ctx, original.Tool, original.Type, original.Target, options.labels)
	r.Source, r.Params, r.Seed = original.Source, original.Params, original.Seed
	r.Setup, r.CalibrationVersion = original.Setup, original.CalibrationVersion
	r.ParentID, r.Replay = original.ID, true
	if err := l.run(ctx, r, options); err != nil && (callOf(ctx).recorded != r.ID || r.Status != store.Failed) {
		return nil, err
	}
	return r, nil
}

// callAgain replays a call that was refused before anything was frozen.
func (l *Lab) callAgain(ctx context.Context, original *store.Record, given labels) (*store.Record, error) {
	var arguments map[string]any
	if err := decode(original.Params, &arguments); err != nil {
		return nil, err
	}
	if original.Source != "" {
		arguments["circuit"] = original.Source
	}
	if given.Notes != "" {
		arguments["notes"] = given.Notes
	}
	if len(given.Tags) > 0 {
		arguments["tags"] = given.Tags
	}
	again := &call{Request: callOf(ctx).Request, replayOf: original.ID}
	again.Tool, again.Arguments = original.Tool, mustEncode(arguments)
	if _, err := l.call(ctx, again); err != nil && again.recorded == "" {
		return nil, err
	}
	return l.record(ctx, again.recorded)
}

// differingResults names what is not the same in two records' outcomes.
func (l *Lab) differingResults(ctx context.Context, a, b *store.Record) ([]string, error) {
	first, err := l.fingerprint(ctx, a)
	if err != nil {
		return nil, err
	}
	second, err := l.fingerprint(ctx, b)
	if err != nil {
		return nil, err
	}
	differing := map[string]bool{}
	for _, side := range []map[string]any{first, second} {
		for name := range side {
			// Another engine may record more, or less.
			recordedByBoth := a.Engine == b.Engine || first[name] != nil && second[name] != nil
			if recordedByBoth && !reflect.DeepEqual(first[name], second[name]) {
				differing[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(differing)), nil
}

func (l *Lab) fingerprint(ctx context.Context, r *store.Record) (map[string]any, error) {
	parts := map[string]any{"status": r.Status, "failure": r.ErrorCode}
	var results map[string]any
	if err := decode(r.Results, &results); len(r.Results) > 0 && err != nil {
		return nil, err
	}
	dropKeys(results, append([]string{"execution_time_ms"}, kind.Of(r.Kind, r.Type).Volatile...))
	for name, value := range results {
		parts["results."+name] = value
	}
	arrays, err := l.store.Arrays(ctx, r.Seq)
	for _, a := range arrays {
		sum, shown := sha256.New(), array.Array{Info: a.Info, Data: a.Open(ctx)}.Unpacked()
		if _, err := io.Copy(sum, shown.Data); err != nil {
			return nil, err
		}
		parts["arrays."+a.Name] = []any{shown.Info, sum.Sum(nil)}
	}
	return parts, err
}

// dropKeys removes keys at any depth.
func dropKeys(value any, keys []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range keys {
			delete(value, key)
		}
		for _, inner := range value {
			dropKeys(inner, keys)
		}
	case []any:
		for _, inner := range value {
			dropKeys(inner, keys)
		}
	}
}
