package lab

import (
	"context"

	"github.com/qlab/qlab/lab/internal/compute"
)

func qcaTools() []Tool {
	return []Tool{{
		Name: "qca_backend_status", Title: "Lab status", ReadOnly: true, Idempotent: true,
		Description: "Check that the lab answers. " +
			"Gives its version, the simulated device's qubits, the number of records and the state of the queue.",
		method: typed((*Lab).status),
	}, {
		Name: "qca_list_experiments", Title: "List experiments", ReadOnly: true, Idempotent: true,
		Description: "List the calibration experiments of the simulated device, and the lab's own scripts.",
		method:      typed((*Lab).listExperiments),
	}, {
		Name: "qca_get_schema", Title: "Get an experiment's parameters", ReadOnly: true, Idempotent: true,
		Description: "Get an experiment's parameters, with their types, defaults, ranges and units.",
		method:      typed((*Lab).experimentSchema),
	}, {
		Name: "qca_validate_params", Title: "Validate experiment parameters", kind: kindValidation,
		Description: "Check an experiment's parameters without running it. Errors are values that it would refuse; " +
			"warnings are sweeps that physics says will fit badly, such as aliasing. Gives the parameters with defaults filled in.",
		method: typed((*Lab).validateParams), prepare: (*Lab).prepareParamsCheck,
	}, {
		Name: dryRunTool, Title: "Run an experiment", kind: kindExperiment,
		Description: "Run a calibration experiment on the simulated device, under the stored calibration, and fit its data. " +
			"No hardware is driven. Check fit.quality before using a result: a bad fit has status failed, keeps its data, " +
			"and gives a reason and suggested_params to try next. set_calibration applies a good one.",
		method: typed((*Lab).dryRun), prepare: (*Lab).prepareTask,
	}, {
		Name: "qca_history_show", Title: "Show a record", ReadOnly: true, Idempotent: true,
		Description: "Show any record: its status and progress, parameters, results, source, notes, and the arrays that fit in the reply.",
		method:      typed((*Lab).showRecord),
	}, {
		Name: "qca_list_arrays", Title: "List a record's arrays", ReadOnly: true, Idempotent: true,
		Description: "List the arrays that a record keeps, with their shapes, types and units.",
		method:      typed((*Lab).listArrays),
	}, {
		Name: "qca_get_array", Title: "Read an array", ReadOnly: true, Idempotent: true,
		Description: "Read a slice of one of a record's arrays, as array[start:end] in Python. A complex number is [re, im]. " +
			"Go on from next_start until it is null.",
		method: typed((*Lab).getArray),
	}}
}

type statusReply struct {
	Status             string   `json:"status"`
	Service            string   `json:"service"`
	Version            string   `json:"version"`
	EngineVersion      string   `json:"engine_version"`
	Mode               string   `json:"mode"`
	Qubits             []string `json:"qubits"`
	CalibrationVersion int64    `json:"calibration_version"`
	RecordCount        int      `json:"record_count"`
	URL                string   `json:"url,omitempty"`
	queueStatus
	// BaseURL is the other server, in remote mode.
	BaseURL string `json:"base_url,omitempty"`
}

func (l *Lab) status(ctx context.Context, _ noArguments) (*statusReply, error) {
	current, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	queue, err := l.queueStatus(ctx)
	if err != nil {
		return nil, err
	}
	records, err := l.store.Count(ctx)
	return &statusReply{
		Status: "ok", Service: "qlab", Version: Version(), EngineVersion: compute.Engine, Mode: "local",
		Qubits: current.QubitNames(), CalibrationVersion: current.version, RecordCount: records, URL: l.store.ServerURL(),
		queueStatus: queue,
	}, err
}
