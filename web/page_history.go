package web

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	historyPageSize = 50
	// maxCounted keeps the count of matches quick in a large lab.
	maxCounted = 10_000
)

type historyList struct {
	lab.Filter
	Menus   []menu
	Records []lab.HistoryRow
	// Total counts the lab's records, whatever the filters.
	Total    int
	Filtered bool
	// Matches counts the records that the filters choose, up to maxCounted.
	Matches int
	// Problem says what is wrong with the filters.
	Problem string
	// Newest and Older are the links to other pages, where there are any.
	Newest, Older string
	Exports       []link
}

func (h historyList) MoreMatches() bool { return h.Matches == maxCounted }

// rowOf lets one template show a [lab.Entry] and a [lab.HistoryRow].
func rowOf(record any) lab.HistoryRow {
	row, _ := record.(lab.HistoryRow)
	entry, isEntry := record.(lab.Entry)
	if isEntry {
		row.Entry = entry
	}
	return row
}

// A menu is a filter with few enough values to choose from.
type menu struct {
	Name, Chosen string
	Values       []string
}

type link struct{ Text, URL string }

func newMenu(name, chosen string, values ...string) menu {
	const maxShown = 200
	values = firstOf(values, maxShown)
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(slices.Clip(values), chosen)
	}
	return menu{name, chosen, values}
}

// filterIn reads the filters from a URL, and returns them as a query too.
func filterIn(c echo.Context) (lab.Filter, url.Values) {
	var f lab.Filter
	query := url.Values{}
	for name, field := range map[string]*string{
		"kind": &f.Kind, "type": &f.Type, "target": &f.Target, "status": &f.Status, "tag": &f.Tag,
		"text": &f.Text, "since": &f.Since, "until": &f.Until, "parent_id": &f.ParentID,
	} {
		*field = c.QueryParam(name)
		if *field != "" {
			query.Set(name, *field)
		}
	}
	return f, query
}

func withQuery(path string, query url.Values, name, value string) string {
	text := query.Encode()
	if text != "" {
		text += "&"
	}
	return path + "?" + text + name + "=" + url.QueryEscape(value)
}

func (s *server) historyPage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	census, err := s.lab.Census(ctx)
	if err != nil {
		return page{}, err
	}
	filter, query := filterIn(c)
	h := historyList{Filter: filter, Total: census.Records, Filtered: len(query) > 0, Menus: []menu{
		newMenu("kind", filter.Kind, lab.Kinds()...),
		newMenu("type", filter.Type, census.Types...),
		newMenu("target", filter.Target, census.Targets...),
		newMenu("status", filter.Status, "success", "failed", "running", "queued", awaitingApproval, "cancelled", "interrupted"),
	}}
	for _, format := range []link{{"CSV", "csv"}, {"JSON Lines", "jsonl"}, {"Parquet", "parquet"}} {
		h.Exports = append(h.Exports, link{format.Text, withQuery(exportURL, query, "format", format.URL)})
	}
	cursor := c.QueryParam("cursor")
	if cursor != "" {
		h.Newest = "/history?" + query.Encode()
	}
	var next string
	h.Records, next, err = s.lab.ViewHistory(ctx, lab.HistoryQuery{Filter: filter, Limit: historyPageSize, Cursor: cursor}, !h.Filtered)
	if err == nil && h.Filtered {
		h.Matches, err = s.lab.CountMatches(ctx, filter, maxCounted)
	}
	switch {
	case err == nil:
		if next != "" {
			h.Older = withQuery("/history", query, "cursor", next)
		}
	case lab.AsError(err).HTTPStatus() == http.StatusBadRequest:
		h.Problem = err.Error()
	default:
		return page{}, err
	}
	return page{"History", "history", h}, nil
}
