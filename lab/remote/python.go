package remote

import (
	"regexp"
	"time"
)

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// finite turns the NaN and Infinity that Python writes, and JSON lacks, into null.
func finite(text []byte) []byte {
	return stringOrNonFinite.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
}

// isoTime gives one of Python's times in RFC 3339. One with no zone is taken as
// UTC, and anything else stays as it is.
func isoTime(text string) string {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateTime} {
		at, err := time.Parse(layout, text)
		if err == nil {
			return at.Format(time.RFC3339Nano)
		}
	}
	return text
}
