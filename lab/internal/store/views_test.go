package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// The views are promised to users: this may gain columns, and must not change otherwise.
func TestViews(t *testing.T) {
	s := openIn(t, t.TempDir())
	r := newRecord("r")
	r.Created, r.Kind, r.Type, r.Target, r.Tags, r.Setup = 1_700_000_000_000_042, "experiment", "t1", "Q0", Tags{"a"}, `{"seed":77}`
	r.Params = JSON(`{"span":0.5}`)
	r.Results = JSON(`{"t1":{"value":52.5,"stderr":0.5,"unit":"µs"},"fit":{"quality":"good"},"note":"{","counts":{"01":3}}`)
	add(t, s, r, noise(32))
	must(t, s.Write(func(tx *Tx) error {
		_, counting := tx.CountAttempt(r)
		_, logging := tx.Audit(AuditEntry{Created: r.Created, Actor: "ada", Action: "approved", Subject: "r", Detail: "d"})
		return errors.Join(counting, logging)
	}))
	execute(t, s, `INSERT INTO calibrations (created, reason, device, calibration) VALUES (0, 'fit', '{"seed":77}',
		'{"values":{"Q0":{"t1":{"value":52.5,"stderr":0.5,"source":"fit","experiment_id":"r"}}}}')`)

	const at = "2023-11-14T22:13:20.000042Z"
	want := map[string]string{
		"audit_log": "action:approved actor:ada detail:d imported:0 subject:r timestamp:" + at,
		"history": "author: calibration_version:<nil> client: engine_version: error: error_code: experiment_id:r kind:experiment notes: " +
			"params:" + string(r.Params) + " parent_id: replay:0 results:" + string(r.Results) + " seed:<nil> source:source of r " +
			`status:success summary: tags:["a"] target:Q0 timestamp:` + at + " tool: type:t1",
		"history_tags":     "experiment_id:r tag:a",
		"history_params":   "experiment_id:r name:span value:0.5",
		"history_fits":     "experiment_id:r name:t1 quality:good stderr:0.5 target:Q0 timestamp:" + at + " type:t1 unit:µs value:52.5",
		"history_counts":   "count:3 experiment_id:r outcome:01",
		"history_arrays":   "dtype:complex128 experiment_id:r name:a shape:[2] unit:",
		"learner_progress": "attempts:1 exercise_id:t1 failures:0 last_active:" + at + " learner:Q0 solved:1 solved_by:r",
		"calibration_values": "experiment_id:r in_force:1 name:t1 reason:fit source:fit stderr:0.5 target:Q0 " +
			"timestamp:1970-01-01T00:00:00.000000Z value:52.5 version:1",
	}
	if n := number(t, s, "SELECT count(*) FROM sqlite_schema WHERE type = 'view'"); n != len(want) {
		t.Errorf("there are %d views, and %d are tested", n, len(want))
	}
	for view, want := range want {
		row := map[string]any{}
		must(t, s.read.QueryRowx("SELECT * FROM "+view).MapScan(row))
		if got := strings.TrimPrefix(fmt.Sprint(row), "map"); got != "["+want+"]" || number(t, s, "SELECT count(*) FROM "+view) != 1 {
			t.Errorf("%s:\n got %s\nwant [%s], once", view, got, want)
		}
	}
}
