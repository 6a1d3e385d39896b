package lab

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/qlab/qlab/lab/internal/store"
)

// A refused request's source and params are kept whole up to these sizes.
const (
	maxRefusedSource = 1 << 20
	maxRefusedParams = 256 << 10
	excerptSize      = 16 << 10
)

// excerpts is the part of a record's results that says what was not kept whole.
type excerpts struct {
	Excerpted map[string]original `json:"excerpted"`
}

// An original describes a text of which only the start is kept.
type original struct {
	Bytes  int    `json:"bytes"`
	SHA256 string `json:"sha256"`
}

func excerptOf(text string) (string, original) {
	return strings.ToValidUTF8(text[:excerptSize], ""), original{len(text), fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
}

// excerptIfRefused shortens a large request that never ran, so that a client
// which keeps sending it cannot fill the disk.
func excerptIfRefused(r *store.Record) {
	refused := r.ErrorCode != "" || r.Kind == kindValidation && r.Status == store.Failed
	if r.Seq != 0 || !refused || len(r.Source) <= maxRefusedSource && len(r.Params) <= maxRefusedParams {
		return
	}
	cut := map[string]original{}
	if len(r.Source) > maxRefusedSource {
		r.Source, cut["source"] = excerptOf(r.Source)
		r.Source += fmt.Sprintf("\n// qlab kept only this excerpt of %d bytes, whose SHA-256 is %s\n", cut["source"].Bytes, cut["source"].SHA256)
	}
	if len(r.Params) > maxRefusedParams {
		var start string
		start, cut["params"] = excerptOf(string(r.Params))
		r.Params = mustEncode(map[string]string{"excerpt": start})
	}
	results := map[string]json.RawMessage{}
	_ = json.Unmarshal(r.Results, &results) // they may be empty
	results["excerpted"] = mustEncode(cut)
	r.Results = mustEncode(results)
}

// checkWhole refuses a record that cannot be run again because it is an excerpt.
func checkWhole(r *store.Record) error {
	var results excerpts
	if r.Status != store.Success && json.Unmarshal(r.Results, &results) == nil && len(results.Excerpted) > 0 {
		return refuse(codeConflict, "record %s keeps only an excerpt of a large request that was refused: send the request itself again", r.ID)
	}
	return nil
}
