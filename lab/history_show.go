package lab

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A Record is the reply of qca_history_show.
type Record struct {
	Entry
	URL string `json:"url,omitempty"`
	// Failure is why the record has no results. It is not named error, which
	// would make the reply look like a refusal.
	Failure *Failure        `json:"failure,omitempty"`
	Params  json.RawMessage `json:"params"`
	Results json.RawMessage `json:"results"`
	// Fit and Warnings belong to an experiment.
	Fit      *experiments.Verdict  `json:"fit,omitempty"`
	Warnings []experiments.Problem `json:"warnings,omitempty"`
	// Script belongs to a record of run_experiment.
	Script *ScriptRun `json:"script,omitempty"`
	// Arrays has the values of the arrays within the limit; ArrayInfo describes all.
	Arrays    map[string][]any `json:"arrays"`
	ArrayInfo []ArrayInfo      `json:"array_info"`
	Notes     string           `json:"notes"`
	Source    string           `json:"source"`
	Seed      *int64           `json:"seed"`
	// Tool made the record for Client. ParentID names the workflow that it is
	// a step of or, with Replay, the record that it repeats.
	Tool   string `json:"tool"`
	Client string `json:"client"`
	// Author is the person who asked for it. Older records have none.
	Author        string `json:"author,omitempty"`
	ParentID      string `json:"parent_id,omitempty"`
	Replay        bool   `json:"replay,omitempty"`
	EngineVersion string `json:"engine_version"`
	// Calibration is the one that it ran under, where it used the device.
	CalibrationVersion *int64          `json:"calibration_version,omitempty"`
	Calibration        json.RawMessage `json:"calibration,omitempty"`
	Truncation
}

// A Failure is the refusal or the error that ended a record.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type showArgs struct {
	recordID
	limited
	FullText bool `json:"full_text" help:"Give the source and the notes whole, however long."`
	Plot     bool `json:"plot" help:"Add a PNG of the result."`
}

// Record returns a record with its texts whole, and at most limit values in
// any one list or array.
func (l *Lab) Record(ctx context.Context, id string, limit int) (*Record, error) {
	return l.showRecord(ctx, showArgs{recordID: recordID{id}, limited: limited{&limit}, FullText: true})
}

func (l *Lab) showRecord(ctx context.Context, args showArgs) (*Record, error) {
	r, err := l.record(ctx, args.ExperimentID)
	if err != nil {
		return nil, err
	}
	if args.Plot {
		callOf(ctx).plotted = r.ID
	}
	arrays, err := l.store.Arrays(ctx, r.Seq)
	if err != nil {
		return nil, err
	}
	whole, err := l.describe(r, arrays)
	if err != nil {
		return nil, err
	}
	whole.shortenScript(args.FullText, args.budget()/2)
	reply, err := whole.cutTo(args.limited)
	if err != nil {
		return nil, err
	}

	// What is left of the budget goes to the texts, then the arrays, then the calibration.
	budget := min(replyBudget*max(1, args.limit()/defaultLimit), maxReplySize) - 500
	reply.Notes, reply.Source = r.Notes, r.Source
	if !args.FullText {
		reply.Notes, reply.Source = "", ""
		reply.Notes = reply.fitText("notes", r.Notes, (budget-shorten.Size(reply))/2)
		reply.Source = reply.fitText("source", r.Source, budget-shorten.Size(reply))
	}
	if args.Limit != nil || args.FullText {
		budget = maxReplySize
	}
	if err := reply.addArrays(ctx, arrays, args.limit(), budget-shorten.Size(reply)); err != nil {
		return nil, err
	}
	return reply, reply.addCalibration(r, budget-shorten.Size(reply))
}

// describe is a record without its texts, its arrays' values and its calibration.
func (l *Lab) describe(r *store.Record, arrays []store.Stored) (*Record, error) {
	record := &Record{
		Entry: entryOf(r.Header), URL: l.receipt(r).URL, Params: json.RawMessage(r.Params),
		ArrayInfo: describeArrays(arrays), Seed: r.Seed, Tool: r.Tool, Client: r.Client, Author: r.Author, ParentID: r.ParentID, Replay: r.Replay,
		EngineVersion: r.Engine, CalibrationVersion: r.CalibrationVersion,
	}
	if r.ErrorCode != "" {
		record.Failure = &Failure{r.ErrorCode, r.Error}
	}
	results, err := kind.Of(r.Kind, r.Type).Present(r)
	record.Results, record.Fit, record.Warnings = results.JSON, results.Fit, results.Warnings
	if r.Tool == measureTool {
		record.describeScript(r)
	}
	return record, err
}

func (r *Record) cutTo(a limited) (*Record, error) {
	part := *r
	var params, results any
	if err := errors.Join(decode(r.Params, &params), decode(r.Results, &results)); err != nil {
		return nil, err
	}
	part.Params, part.Results = nil, nil
	short, shortened := shorten.Object(map[string]any{"params": params, "results": results}, a.limit(), a.budget()*2/3-shorten.Size(&part))
	part.Params, part.Results = mustEncode(short["params"]), mustEncode(short["results"])
	if shortened {
		part.cut("a larger limit gives the rest of params and results")
	}
	return &part, nil
}

func (r *Record) addArrays(ctx context.Context, arrays []store.Stored, limit, free int) error {
	r.Arrays = map[string][]any{}
	var left []string
	for _, a := range arrays {
		if a.Len() <= limit && a.Shown().Size() <= maxShrinkage*int64(free) {
			values, err := rows(ctx, a, 0, a.Shape[0])
			if err != nil {
				return err
			}
			if size := shorten.Size(values) + len(a.Name) + 4; size <= free {
				r.Arrays[a.Name], free = values, free-size
				continue
			}
		}
		left = append(left, a.Name)
	}
	if len(left) > 0 {
		r.cut("qca_get_array reads the arrays left out: " + wording.Clip(strings.Join(left, ", "), 160))
	}
	return nil
}

func (r *Record) addCalibration(stored *store.Record, free int) error {
	if stored.Setup == "" {
		return nil
	}
	frozen, err := frozenSetup(stored)
	if err != nil {
		return err
	}
	r.Calibration = mustEncode(frozen.Calibration)
	if len(r.Calibration) > free {
		r.Calibration = nil
		r.cut("an explicit limit gives the calibration that it ran under")
	}
	return nil
}
