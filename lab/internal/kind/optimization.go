package kind

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// Optimization is the type of optimize_circuit's records.
const Optimization = "optimization"

func init() {
	register(Kind{
		Name: Workflow, Type: Optimization, HasProgram: true, HasAnswer: true, Partial: true,
		summarise: typed(summariseOptimization), form: optimizationForm, draw: drawOptimization, values: optimizedValue,
	})
	// The type of a refused call's record is its tool.
	register(Kind{Name: Workflow, Type: "optimize_circuit", HasProgram: true, form: optimizationForm})
}

func summariseOptimization(r *Report, found compute.OptimizationResults) {
	name, converged := "Lowest value", "No"
	if found.Maximize {
		name = "Highest value"
	}
	if found.Converged {
		converged = "Yes"
	}
	r.Stats = append(r.Stats, Stat{Name: name, Value: compute.ExpectationText(found.Value, found.StandardError, 11)}, Stat{Name: "Converged", Value: converged})
	r.addCount("Evaluations", found.Evaluations)
	r.addCount("Parameters", len(found.ParameterNames))
	r.Stats, r.Cautions = append(r.Stats, Stat{Name: "Method", Value: found.Method}), found.Warnings
	r.Answer = &found.Converged
	r.addNumbers("Best inputs", "", found.Inputs)
}

// addNumbers lists the elements of a value from JSON, each with its name and indices.
func (r *Report) addNumbers(table, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			r.addNumbers(table, strings.TrimSpace(name+" "+key), value[key])
		}
	case []any:
		for i, item := range value {
			r.addNumbers(table, fmt.Sprintf("%s[%d]", name, i), item)
		}
	default:
		text := wording.Clip(fmt.Sprint(value), 60)
		if x, ok := value.(float64); ok {
			text = compute.ExpectationText(x, 0, 8)
		}
		if rows := len(r.Tables[table]); rows < maxListed {
			r.addFact(table, name, text)
		} else if rows == maxListed {
			r.addFact(table, "…", "the download has the rest")
		}
	}
}

// optimizationForm runs the program at the best point.
func optimizationForm(r Shown) Form {
	var params compute.OptimizationParams
	var found compute.OptimizationResults
	if compute.Decode(r.Params, &params) != nil || compute.Decode(r.JSON, &found) != nil || found.Inputs == nil {
		found.Inputs = params.Inputs
	}
	run, _ := json.Marshal(compute.CircuitParams{ // it came from JSON
		Shots: params.Shots, Choice: params.Choice, Inputs: found.Inputs, Observables: compute.Observables{params.Observable}, Noise: params.Noise,
	})
	return Form{Circuit: true, Optimization: true, Params: run}
}

func optimizedValue(stored json.RawMessage) map[string]experiments.Estimate {
	var found compute.OptimizationResults
	if json.Unmarshal(stored, &found) != nil || found.Evaluations == 0 {
		return nil
	}
	return map[string]experiments.Estimate{"value": {Value: found.Value, Stderr: found.StandardError, Usable: true}}
}

func drawOptimization(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	const maxLines = 8
	var found compute.OptimizationResults
	columns, err := r.Columns(ctx, compute.ValuesArray, compute.ParametersArray)
	if err != nil || json.Unmarshal(r.Results, &found) != nil || len(columns[0]) == 0 {
		return nil, err
	}
	values, parameters := columns[0], columns[1]
	numbers, best := make([]float64, len(values)), make([]int, len(values))
	for i, value := range values {
		numbers[i], best[i] = float64(i+1), i
		if i > 0 && (math.IsNaN(value) || !math.IsNaN(values[best[i-1]]) && value < values[best[i-1]] == found.Maximize) {
			best[i] = best[i-1]
		}
	}
	evaluation := plot.Axis{Label: "Evaluation", Whole: true}
	convergence := plot.Panel{Title: "Convergence", X: evaluation, Y: plot.Axis{Label: "Value"}, Series: []plot.Series{{Name: "Each evaluation", X: numbers, Y: values}}}
	paths := plot.Panel{Title: "Parameters", X: evaluation, Y: plot.Axis{Label: "Value"}}
	along := func(value func(row int) float64) (line []float64) {
		for i, row := range best {
			if found.StandardError > 0 { // the best of many estimates is luck
				row = i
			}
			line = append(line, value(row))
		}
		return line
	}
	if found.StandardError == 0 {
		paths.Title = "Parameters of the best point so far"
		if found.Method == "lbfgs" || found.Method == "nelder_mead" {
			convergence.Caption = "After each descent, the search starts again from a random point."
		}
		convergence.Series = append(convergence.Series, plot.Series{
			Name: "Best so far", Style: plot.Line, Color: 1, X: numbers, Y: along(func(row int) float64 { return values[row] }),
		})
	}
	width := len(parameters) / len(values)
	for i, name := range wording.First(found.ParameterNames, min(maxLines, width)) {
		paths.Series = append(paths.Series, plot.Series{
			Name: wording.Clip(name, 24), Style: plot.Line, Color: i, X: numbers, Y: along(func(row int) float64 { return parameters[row*width+i] }),
		})
	}
	if width > maxLines {
		paths.Caption = fmt.Sprintf("The first %d of %d. The array parameters has them all.", maxLines, width)
	}
	return []plot.Panel{convergence, paths}, nil
}
