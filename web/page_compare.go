package web

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/qlab/qlab/lab"
)

type comparison struct {
	*lab.Overlay
	// Values and Settings have a row for each that differs, and a cell for each record.
	Values, Settings []row
	Changes          []sourceChange
	// MeasuresURL gives the distances, which can take reading whole statevectors.
	MeasuresURL string
}

type row struct {
	Name  string
	Cells []string
}

// A sourceChange is how a record's source differs from the first record's.
type sourceChange struct {
	Index int
	Lines []changedLine
	// Partial says that there are, or may be, more changes than these.
	Partial bool
}

type changedLine struct{ Class, Text string }

func (s *server) comparePage(c echo.Context) (page, error) {
	ids := c.QueryParams()["id"]
	if len(ids) < 2 {
		return page{"Compare", "compare-nothing", nil}, nil
	}
	overlay, err := s.lab.ViewOverlay(c.Request().Context(), ids)
	if err != nil {
		return page{}, err
	}
	view := comparison{Overlay: overlay, Values: fittedValues(overlay.Records), MeasuresURL: "/compare/measures?" + url.Values{"id": ids}.Encode()}
	for i, r := range overlay.Records {
		if first := overlay.Records[0].Source; r.Source != first && r.Source != "" && first != "" {
			view.Changes = append(view.Changes, changeBetween(first, r.Source, i))
		}
	}
	for _, name := range firstOf(slices.Sorted(maps.Keys(overlay.Differences)), maxListed) {
		if name == "source" || name == "target" { // both are shown elsewhere
			continue
		}
		setting := row{Name: clip(80, strings.TrimPrefix(name, "params."))}
		for _, value := range overlay.Differences[name] {
			setting.Cells = append(setting.Cells, brief(json.RawMessage(jsonText(value))))
		}
		if len(slices.Compact(slices.Clone(setting.Cells))) == 1 { // lists that differ only in the middle
			for i, value := range overlay.Differences[name] {
				setting.Cells[i] = jsonText(value)
			}
		}
		view.Settings = append(view.Settings, setting)
	}
	return page{"Compare", "compare", view}, nil
}

// FirstURL is this comparison with another of its records as A.
func (c comparison) FirstURL(index int) string {
	ids := []string{c.Records[index].ExperimentID}
	for i, r := range c.Records {
		if i != index {
			ids = append(ids, r.ExperimentID)
		}
	}
	return "/compare?" + url.Values{"id": ids}.Encode()
}

func fittedValues(records []*lab.Record) []row {
	cells := map[string][]string{}
	for i, r := range records {
		report, _ := r.Report() // unreadable results have no values
		for name, estimate := range report.Estimates {
			if cells[name] == nil {
				cells[name] = make([]string, len(records))
			}
			cells[name][i] = reading(estimate)
		}
	}
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		if len(slices.Compact(slices.Clone(cells[name]))) > 1 {
			rows = append(rows, row{label(name), cells[name]})
		}
	}
	return rows
}

func changeBetween(before, after string, index int) sourceChange {
	const header, maxLines, maxBytes = 3, 80, 100_000
	change := sourceChange{Index: index, Partial: max(len(before), len(after)) > maxBytes}
	if change.Partial {
		// Only the stretch from the first difference is compared.
		same := commonPrefix(before, after)
		same = max(strings.LastIndexByte(before[:same], '\n')+1, same-maxBytes/2)
		before, after = clip(maxBytes, before[same:]), clip(maxBytes, after[same:])
	}
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("", []byte(before), "", []byte(after))), "\n"), "\n")[header:]
	change.Partial = change.Partial || len(lines) > maxLines
	lines = firstOf(lines, maxLines)
	for _, line := range lines {
		class := map[byte]string{'+': "added", '-': "removed", ' ': "kept"}[line[0]]
		if class == "" {
			line = "⋯"
		}
		change.Lines = append(change.Lines, changedLine{class, excerptOfChange(line, lines)})
	}
	return change
}

// excerptOfChange shortens a long line of a diff to the part where it first
// differs from the most similar line of the other side.
func excerptOfChange(line string, lines []string) string {
	const maxWidth, before = 160, 40
	start := 0
	for _, other := range lines {
		if line[0] == '+' && other[0] == '-' || line[0] == '-' && other[0] == '+' {
			start = max(start, 1+commonPrefix(line[1:], other[1:])-before)
		}
	}
	if start <= 1 || len(line) < maxWidth-before {
		return clip(maxWidth, line)
	}
	return line[:1] + "…" + clip(maxWidth, strings.ToValidUTF8(line[start:], ""))
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func (s *server) measures(c echo.Context) (*lab.Comparison, error) {
	var measured lab.Comparison
	err := lab.Ask(c.Request().Context(), s.lab, "history_compare", lab.CompareQuery{ExperimentIDs: c.QueryParams()["id"]}, &measured)
	return &measured, err
}
