package lab

import (
	"fmt"

	"github.com/qlab/qlab/lab/internal/shorten"
)

const (
	defaultLimit = 256
	maxValues    = 1 << 20
	// replyBudget is a default reply's size in bytes, safely below 20 KB.
	replyBudget = 19_000
	// maxMessageSize is the part of that which a refusal's message may take.
	maxMessageSize = 2000
	// maxReplySize applies whatever the limit: MCP carries a reply twice, and
	// common clients drop a message above 10 MiB.
	maxReplySize = 4_700_000
)

// limited is the argument of every tool whose reply can be long.
type limited struct {
	Limit *int `json:"limit" min:"0" help:"Most outcomes or values in the reply (default 256). The record keeps all."`
}

func (a limited) limit() int {
	if a.Limit == nil {
		return defaultLimit
	}
	return min(*a.Limit, maxValues)
}

// ignoredLimit lets a caller send the same options to every tool that runs
// something, also to one whose reply is within any limit.
type ignoredLimit struct {
	Limit *int `json:"limit" min:"0" help:"Arrays are read with qca_get_array."`
}

// Truncation is the part of a reply that says it is not whole.
type Truncation struct {
	Truncated bool `json:"truncated"`
	// More says where the rest is.
	More string `json:"more,omitempty"`
}

func (t *Truncation) cut(more string) {
	t.Truncated = true
	if t.More != "" {
		t.More += "; "
	}
	t.More += more
}

// budget is the most bytes that the reply should take.
func (a limited) budget() int {
	if a.Limit == nil {
		return replyBudget
	}
	return maxReplySize
}

// within builds a reply of at most limit values, and of fewer if that many
// would not fit its budget.
func within[R any](a limited, build func(limit int) (*R, error)) (*R, error) {
	for limit := a.limit(); ; {
		reply, err := build(limit)
		if err != nil || limit <= 1 {
			return reply, err
		}
		size := shorten.Size(reply)
		if size <= a.budget() {
			return reply, nil
		}
		limit = max(1, min(limit*7/8, limit*a.budget()/size))
	}
}

// abridge is the last resort for a default reply that its tool could not foresee
// to be long, as when a call has a thousand observables. Its record has the rest.
func abridge(reply []byte) ([]byte, error) {
	if len(reply) <= replyBudget {
		return reply, nil
	}
	var whole map[string]any
	if err := decode(reply, &whole); err != nil {
		return nil, err
	}
	short, _ := shorten.Object(whole, defaultLimit, replyBudget)
	short["truncated"], short["more"] = true, "qca_history_show with a larger limit gives the rest"
	return encode(short)
}

// fitText returns as much of text as takes maxSize bytes in JSON.
func (t *Truncation) fitText(name, text string, maxSize int) string {
	short := shorten.Text(text, max(maxSize, 200))
	if short != text {
		t.cut(fmt.Sprintf("qca_history_show with full_text gives all %d bytes of the %s", len(text), name))
	}
	return short
}
