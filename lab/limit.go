package lab

import (
	"cmp"
	"slices"
)

const (
	defaultLimit = 256
	mostValues   = 1 << 20
	// replyBudget is a default reply's size in bytes, with room to spare below 20 KB.
	replyBudget = 19_000
	// longestMessage is the part of that which a refusal's message may take.
	longestMessage = 2000
	// largestReply holds whatever the limit: MCP carries a reply twice, and
	// common clients drop a message above 10 MiB.
	largestReply = 4_700_000
)

// limited is the argument of every tool whose reply can be long.
type limited struct {
	Limit *int `json:"limit" min:"0" help:"Most outcomes, amplitudes or array values in the reply (default 256). The record keeps everything."`
}

func (a limited) limit() int {
	if a.Limit == nil {
		return defaultLimit
	}
	return min(*a.Limit, mostValues)
}

// valueless lets a caller send the same options to every tool that runs
// something, also to one whose reply is within any limit.
type valueless struct {
	Limit *int `json:"limit" min:"0" help:"Taken as by every run, though this reply holds no array values: qca_get_array reads them."`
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
	return largestReply
}

// within builds a reply of at most limit values, and of fewer if that many
// would not fit its budget.
func within[R any](a limited, build func(limit int) (*R, error)) (*R, error) {
	for limit := a.limit(); ; {
		reply, err := build(limit)
		if err != nil || limit <= 1 {
			return reply, err
		}
		size := sizeOf(reply)
		if size <= a.budget() {
			return reply, nil
		}
		limit = max(1, min(limit*7/8, limit*a.budget()/size))
	}
}

func sizeOf(value any) int {
	text, _ := encode(value) // a value that cannot be encoded is reported when it is sent
	return len(text)
}

// mostFrequent keeps the limit outcomes that came most often.
func mostFrequent(counts map[string]int, limit int) map[string]int {
	if len(counts) <= limit {
		return counts
	}
	type entry struct {
		outcome string
		shots   int
	}
	entries := make([]entry, 0, len(counts))
	for outcome, shots := range counts {
		entries = append(entries, entry{outcome, shots})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.shots != b.shots {
			return b.shots - a.shots
		}
		return cmp.Compare(a.outcome, b.outcome)
	})
	top := make(map[string]int, limit)
	for _, e := range entries[:limit] {
		top[e.outcome] = e.shots
	}
	return top
}

func firstOf[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }
