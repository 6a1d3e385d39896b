package lab

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// describeScript moves a script's details out of a record's results.
func (r *Record) describeScript(stored *store.Record) {
	r.Script = script.DetailsIn(stored.Results)
	if r.Script != nil && (stored.ErrorCode != "" || !stored.Finished()) {
		r.Results = json.RawMessage("{}")
	}
}

// shortenScript keeps the end of the log, and the plots and values if they fit in maxSize bytes.
func (r *Record) shortenScript(wholeLog bool, maxSize int) {
	const logEnd = 2000
	if r.Script == nil {
		return
	}
	run := *r.Script
	if !wholeLog && len(run.Log) > logEnd {
		run.Log = "…" + strings.ToValidUTF8(run.Log[len(run.Log)-logEnd:], "")
		r.cut("full_text gives the whole log")
	}
	if shorten.Size(run.Values) > maxSize/2 {
		run.Values = nil
		r.cut("an export as JSON has the script's values")
	}
	if shorten.Size(run.Plots) > maxSize/2 {
		run.Plots = slices.Clone(wording.First(run.Plots, 20))
		for i, p := range run.Plots {
			run.Plots[i] = script.Plot{Name: wording.Clip(p.Name, 60), Format: wording.Clip(p.Format, 10)}
		}
		r.cut("an export as JSON has the plots' data")
	}
	r.Script = &run
}

// ScriptImports returns the files that a record's script imports from its folder, as they were frozen, by path.
func (l *Lab) ScriptImports(ctx context.Context, id string) (map[string]string, error) {
	r, err := l.record(ctx, id)
	if err != nil || r.Setup == "" {
		return nil, err
	}
	frozen, err := frozenScriptOf(r)
	if err != nil || frozen.Script == nil {
		return nil, err
	}
	delete(frozen.Script.Files, frozen.Script.File)
	return frozen.Script.Files, nil
}
