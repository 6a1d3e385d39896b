package remote

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/qlab/qlab/lab"
)

// Decide implements [lab.Decider].
func (c *Client) Decide(ctx context.Context, d lab.Decision) (*lab.Receipt, error) {
	route := "/api/v1/approvals/reject"
	if d.Approve {
		route = "/api/v1/approvals/approve"
	}
	fields, _ := json.Marshal(map[string]string{"experiment_id": d.ExperimentID, "note": d.Note, "valid_for": d.ValidFor.String()}) // only strings
	answer, err := c.send(ctx, http.MethodPost, route, nil, lab.Request{Arguments: fields})
	if err != nil {
		return nil, lab.AsError(err)
	}
	defer answer.Close()
	text, err := answer.object()
	receipt := new(lab.Receipt)
	if err == nil {
		err = json.Unmarshal(text, receipt)
	}
	return receipt, err
}
