package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab"
)

var (
	clauseEnd = regexp.MustCompile(`[.:;] `)
	// A quoted word is the user's own text, so the quote is taken as part of it.
	word = regexp.MustCompile(`['\w]+`)
)

// withoutAdvice removes the clauses of text that name a missing tool.
func withoutAdvice(text string, missing []string) string {
	isMissing := func(w string) bool { return slices.Contains(missing, strings.TrimSuffix(w, "'s")) }
	var kept strings.Builder
	start, separator := 0, ""
	for _, end := range append(clauseEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		clause, next := text[start:end[0]], text[end[0]:end[1]]
		start = end[1]
		switch {
		case !slices.ContainsFunc(word.FindAllString(clause, -1), isMissing):
			kept.WriteString(separator + clause)
			separator = next
		case kept.Len() == 0:
		case next == "" && strings.HasSuffix(clause, "."):
			kept.WriteString(".")
		case separator != ". ":
			separator = next
		}
	}
	return kept.String()
}

// refusalWithoutAdvice keeps the first clause, which says what is wrong.
func refusalWithoutAdvice(refusal lab.Error, missing []string) *lab.Error {
	firstEnd := clauseEnd.FindStringIndex(refusal.Message)
	if firstEnd != nil && len(missing) > 0 {
		const placeholder = "-"
		cause, advice := refusal.Message[:firstEnd[0]], refusal.Message[firstEnd[0]:]
		refusal.Message = cause + strings.TrimPrefix(withoutAdvice(placeholder+advice, missing), placeholder)
	}
	return &refusal
}

// replyWithoutAdvice rewrites the field that says where the rest of a reply is.
func replyWithoutAdvice(reply json.RawMessage, missing []string) json.RawMessage {
	var fields struct{ More json.RawMessage }
	var more string
	if len(missing) == 0 || json.Unmarshal(reply, &fields) != nil || json.Unmarshal(fields.More, &more) != nil {
		return reply
	}
	rewritten, _ := json.Marshal(cmp.Or(withoutAdvice(more, missing), "the record keeps the rest")) // a string always encodes
	const key = `"more":`
	return bytes.Replace(reply, append([]byte(key), fields.More...), append([]byte(key), rewritten...), 1)
}
