package lab

import (
	"context"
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
	CSV         string         `json:"csv" help:"The text of a file with a row for each point. Any usual separator, decimal commas, comments and units in the header are understood."`
	X           []float64      `json:"x" help:"The swept values, in the experiment's unit unless x_unit is given."`
	Y           []float64      `json:"y" help:"The measured values, on any scale."`
	Errors      []float64      `json:"errors" help:"The standard error of each y. Without them the noise is judged from the residuals."`
	Qubit       string         `json:"qubit" help:"The qubit that was measured; Q0 by default."`
	Params      map[string]any `json:"params" help:"Settings of the measurement, named as in qca_get_schema: artificial_detuning and drive_freq for a Ramsey, num_averages for shot noise."`
	XUnit       string         `json:"x_unit" help:"The unit of the swept values where the data does not state it, such as ns or MHz."`
	Columns     []string       `json:"columns" help:"Which columns of csv to fit, the swept one first, by heading or by position from 1."`
	ErrorColumn string         `json:"error_column" help:"The column of csv that holds standard errors."`
	Decimal     string         `json:"decimal" help:"The decimal mark, a point or a comma, where csv leaves it in doubt."`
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
	data := experiments.Data{CSV: args.CSV, Columns: args.Columns, ErrorColumn: args.ErrorColumn, XUnit: args.XUnit, Decimal: args.Decimal}
	hasArrays := len(args.X)+len(args.Y)+len(args.Errors) > 0
	switch {
	case (args.CSV != "") == hasArrays:
		return data, refuse(codeInvalidArgument, "give the data either as csv, or as x and y")
	case !hasArrays:
		return data, nil
	case len(experiment.Plot.Series) > 1 || experiment.Plot.Kind != "curve":
		return data, refuse(codeInvalidArgument, "%s has more columns than x and y: give csv", experiment.Name)
	case len(args.X) != len(args.Y):
		return data, refuse(codeInvalidData, "x has %d values and y has %d: they must be of the same length", len(args.X), len(args.Y))
	case len(args.Errors) > 0 && len(args.Errors) != len(args.Y):
		return data, refuse(codeInvalidData, "errors has %d values and y has %d: they must be of the same length", len(args.Errors), len(args.Y))
	}
	return experiments.Data{CSV: args.asCSV(experiment.Plot.Series[0]), XUnit: args.XUnit}, nil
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
