package lab

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

const codeInvalidData = "INVALID_DATA"

type fitDataArgs struct {
	experimentName
	CSV             string         `json:"csv" help:"The text of a Touchstone file, or of a table with a row for each point, as labs save them."`
	File            string         `json:"file" help:"Or a file in base64: .npz, .npy, Touchstone or text."`
	X               []float64      `json:"x" help:"The swept values, in the experiment's unit unless x_unit is given."`
	Y               []float64      `json:"y" help:"The measured values, on any scale."`
	Errors          []float64      `json:"errors" help:"The standard error of each y. Without them the noise is judged from the residuals."`
	Qubit           string         `json:"qubit" help:"The qubit that was measured; Q0 by default."`
	Params          map[string]any `json:"params" help:"Settings of the measurement, named as in qca_get_schema: artificial_detuning (negative for the other sign convention) and drive_freq for a Ramsey, num_averages for shot noise."`
	XUnit           string         `json:"x_unit" help:"The unit of the swept values where the data does not state it, such as ns or MHz."`
	Columns         []string       `json:"columns" help:"Which columns of csv to fit, the swept one first, by heading or by position from 1."`
	ErrorColumn     string         `json:"error_column" help:"The column of csv that holds standard errors."`
	Decimal         string         `json:"decimal" help:"The decimal mark, a point or a comma, where csv leaves it in doubt."`
	Dataset         string         `json:"dataset" help:"Which arrays of an .npz, or which S-parameter."`
	ReferencePoints string         `json:"reference_points" help:"States of the last rows, as 0,0,1,1, or none. Found if omitted."`
	deviceArg
	runOptions
	ignoredLimit
}

// readingKey holds, among a record's params, how its source is to be read.
const readingKey = "reading"

// deviceKey is among the params of data from the instrument.
const deviceKey = "device"

// fitData keeps the data as the record's source, however it came.
func (l *Lab) fitData(ctx context.Context, args fitDataArgs) (*ExperimentReply, error) {
	experiment, err := lookupExperiment(args.ExperimentName)
	if err != nil {
		return nil, err
	}
	data, err := args.data(experiment)
	if err != nil {
		return nil, err
	}
	params := map[string]any{}
	maps.Copy(params, args.Params)
	if args.Qubit != "" {
		params["qubit"] = args.Qubit
	}
	checked := experiment.ValidateForData(params)
	if len(checked.Errors) > 0 {
		return nil, refuse("INVALID_PARAMS", "%s", compute.Problems(checked.Errors))
	}
	if reading := mustEncode(data); string(reading) != "{}" {
		checked.Params[readingKey] = data
	}
	if args.Device == instrumentDevice {
		checked.Params[deviceKey] = args.Device
	}
	r := l.newRecord(ctx, experiment.Name, checked.Target, args.labels)
	r.Source, r.Params, r.Seed = data.CSV, mustEncode(checked.Params), args.Seed
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	return l.experimentReply(ctx, r)
}

func (args fitDataArgs) data(experiment experiments.Schema) (experiments.Data, error) {
	data := experiments.Data{
		CSV: args.CSV, Columns: args.Columns, ErrorColumn: args.ErrorColumn, XUnit: args.XUnit, Decimal: args.Decimal,
		Dataset: args.Dataset, ReferencePoints: args.ReferencePoints,
	}
	hasText, hasArrays := args.CSV != "" || args.File != "", len(args.X)+len(args.Y)+len(args.Errors) > 0
	switch {
	case hasText == hasArrays || args.CSV != "" && args.File != "":
		return data, refuse(codeInvalidArgument, "give the data either as csv, or as file, or as x and y")
	case args.File != "":
		var err error
		data.CSV, err = args.fileText()
		return data, err
	case hasText:
		return data, nil
	case len(args.X) > experiments.MaxPoints:
		return data, refuse(codeInvalidData, "%d points exceeds the limit of %d; average them first", len(args.X), experiments.MaxPoints)
	case len(experiment.Plot.Series) > 1 || experiment.Plot.Kind != "curve":
		return data, refuse(codeInvalidArgument, "%s has more columns than x and y: give csv", experiment.Name)
	case len(args.X) != len(args.Y):
		return data, refuse(codeInvalidData, "x has %d values and y has %d: they must be of the same length", len(args.X), len(args.Y))
	case len(args.Errors) > 0 && len(args.Errors) != len(args.Y):
		return data, refuse(codeInvalidData, "errors has %d values and y has %d: they must be of the same length", len(args.Errors), len(args.Y))
	}
	return experiments.Data{CSV: args.asCSV(experiment.Plot.Series[0]), XUnit: args.XUnit, ReferencePoints: args.ReferencePoints}, nil
}

// fileText is what the record keeps of a file, so that a binary one can be read and replayed as any other.
func (args fitDataArgs) fileText() (string, error) {
	content, err := base64.StdEncoding.DecodeString(args.File)
	if err != nil {
		return "", refuse(codeInvalidArgument, "file must be a file's content in base64, not its path or its text (%v); text goes in csv", err)
	}
	text, err := experiments.DataText(content, args.Dataset)
	switch {
	case err != nil:
		return "", refuse(codeInvalidData, "%v", err)
	case len(text) > MaxRequestSize:
		return "", refuse(codeInvalidData, "as text the data exceeds the limit of %d MiB; keep only the columns to fit", MaxRequestSize>>20)
	}
	return text, nil
}

func (args fitDataArgs) asCSV(names experiments.Series) string {
	headings, columns := []string{names.X, names.Y, names.Errors}, [][]float64{args.X, args.Y, args.Errors}
	if len(args.Errors) == 0 {
		headings, columns = headings[:2], columns[:2]
	}
	text := fmt.Appendln(nil, strings.Join(headings, ","))
	for row := range args.X {
		for _, values := range columns {
			text = append(strconv.AppendFloat(text, values[row], 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}

func (*Lab) prepareFit(_ context.Context, r *store.Record) (*job, error) {
	var (
		params map[string]any
		frozen struct{ Reading experiments.Data }
	)
	if err := errors.Join(decode(r.Params, &params), decode(r.Params, &frozen)); err != nil {
		return nil, err
	}
	delete(params, readingKey)
	delete(params, deviceKey)
	frozen.Reading.CSV = r.Source
	return &job{run: func(context.Context, func(float64)) (*runResult, error) {
		fitted, warnings, err := experiments.Fit(r.Type, frozen.Reading, params)
		if err != nil {
			return nil, refuse(codeInvalidData, "%v", err)
		}
		result, err := compute.Fitted(fitted, warnings)
		return &runResult{Result: *result}, err
	}}, nil
}
