package lab

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestExportRequestChoosesAFileOrSaysWhyNot(t *testing.T) {
	for want, request := range map[string]ExportRequest{
		"qlab-records.csv":          {},
		"qlab-records.qlab":         {Format: "Archive", IDs: []string{"a", "b"}},
		"a.json":                    {ID: "a"},
		"a.parquet":                 {ID: "a", Format: ".parquet"},
		"a-counts.npy":              {ID: "a", Array: "counts"},
		"give its id too":           {Array: "counts"},
		"png is for one record":     {Format: "png"},
		"npy is for one array":      {ID: "a", Format: "npy"},
		"choose from csv, json, np": {ID: "a", Array: "counts", Format: "xlsx"},
		"ids or filters":            {ID: "a", Filter: Filter{Tag: "x"}},
	} {
		if file, err := request.File(); file.Name != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %q (%v), want %q", request, file.Name, err, want)
		}
	}
}

func TestRefusedExportWritesNothing(t *testing.T) {
	l := openLab(t, Config{})
	id := ask[Receipt](t, l, "qca_validate_params", object{"experiment_name": "t1_measurement", "params": object{}}).ExperimentID
	for want, request := range map[string]ExportRequest{
		"has no arrays":      {ID: id, Format: "npz"},
		"no OpenQASM source": {ID: id, Format: "qasm"},
		"nothing to draw":    {ID: id, Format: "svg"},
		"'nobody' not found": {IDs: []string{id, "nobody"}, Format: "jsonl"},
		"not a time":         {Filter: Filter{Since: "then"}, Format: "archive"},
	} {
		var out bytes.Buffer
		if err := l.Export(t.Context(), &out, request); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%+v: got %v and %d bytes, want %q", request, err, out.Len(), want)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestExportStopsWithItsReader(t *testing.T) {
	l := openLab(t, Config{})
	ask[Receipt](t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[18] q; h q;", "shots": 1})
	for _, format := range []string{"csv", "jsonl", "parquet", "archive"} {
		closed := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
		if err := l.Export(t.Context(), closed, ExportRequest{Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s into a closed pipe: %v", format, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := l.Export(ctx, io.Discard, ExportRequest{Format: format}); err == nil || AsError(err).Code != codeCancelled {
			t.Errorf("%s, cancelled: %v", format, err)
		}
	}
}
