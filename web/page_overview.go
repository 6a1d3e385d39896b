package web

import (
	"encoding/json"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

type overview struct {
	*lab.Census
	Recent, Jobs []lab.HistoryRow
	// FirstCircuits are offered by an empty lab.
	FirstCircuits []example
	AgentSettings string
	Device        *device
}

func (s *server) overviewPage(c echo.Context) (page, error) {
	const recent, jobs = 10, 6
	ctx := c.Request().Context()
	census, err := s.lab.Census(ctx)
	if err != nil {
		return page{}, err
	}
	o := overview{Census: census, FirstCircuits: examples()[:2], AgentSettings: s.agentSettings(c)}
	for _, list := range []struct {
		status string
		limit  int
		into   *[]lab.HistoryRow
	}{{"", recent, &o.Recent}, {"running", jobs, &o.Jobs}, {"queued", jobs, &o.Jobs}} {
		found, _, err := s.lab.ViewHistory(ctx, lab.HistoryQuery{Filter: lab.Filter{Status: list.status}, Limit: list.limit}, true)
		if err != nil {
			return page{}, err
		}
		*list.into = append(*list.into, found...)
	}
	o.Jobs = firstOf(o.Jobs, jobs)
	o.Device, err = s.device(ctx, "")
	return page{"Overview", "overview", o}, err
}

// agentSettings connect an MCP client to this server. They never hold the token.
func (s *server) agentSettings(c echo.Context) string {
	entry := map[string]any{"type": "http", "url": c.Scheme() + "://" + c.Request().Host + "/mcp"}
	if personIn(c).Name != lab.Anonymous {
		entry["headers"] = map[string]string{"Authorization": "Bearer TOKEN"}
	}
	text, _ := json.MarshalIndent(map[string]any{"mcpServers": map[string]any{"qlab": entry}}, "", " ") // only strings
	return string(text)
}
