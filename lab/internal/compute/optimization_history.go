package compute

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
)

// The arrays of an optimization, with a row for each evaluation.
const (
	ValuesArray      = "values"
	ValueErrorsArray = "standard_errors"
	ParametersArray  = "parameters"
)

// OptimizationResults is the Results of an optimization.
type OptimizationResults struct {
	Value float64 `json:"value"`
	// StandardError is 0 where the value is exact.
	StandardError float64 `json:"standard_error"`
	// Inputs gives Value. It has the fixed inputs too, so that run_circuit takes it as it is.
	Inputs      map[string]any `json:"inputs"`
	Evaluations int            `json:"evaluations"`
	Converged   bool           `json:"converged"`
	Method      string         `json:"method"`
	// GradientMethod is as in a run, for a method that uses gradients.
	GradientMethod string `json:"gradient_method,omitempty"`
	Maximize       bool   `json:"maximize"`
	Backend        string `json:"backend"`
	NumQubits      int    `json:"num_qubits"`
	// ParameterNames names the columns of the array parameters.
	ParameterNames []string `json:"parameter_names"`
	Warnings       []string `json:"warnings"`
}

// A History is an optimization's evaluations.
type History struct {
	Header HistoryHeader
	// Values is NaN for a point at which the program is invalid.
	Values, Errors, Parameters []float64
}

// A HistoryHeader is what a history's evaluations share.
type HistoryHeader struct {
	Free                            []qasm.Input
	NumQubits                       int
	Method, GradientMethod, Backend string
	Warnings                        []string
}

func (h *HistoryHeader) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(h.Warnings, warning) {
			h.Warnings = append(h.Warnings, warning)
		}
	}
}

// Len counts the evaluations.
func (h *History) Len() int { return len(h.Values) }

func (h *History) add(x []float64, value, stderr float64) {
	h.Values, h.Errors, h.Parameters = append(h.Values, value), append(h.Errors, stderr), append(h.Parameters, x...)
}

func (h *History) width() int { return len(h.Parameters) / h.Len() }

// Part encodes the evaluations from first on.
func (h *History) Part(first int) ([]byte, error) {
	var part bytes.Buffer
	err := gob.NewEncoder(&part).Encode(History{h.Header, h.Values[first:], h.Errors[first:], h.Parameters[first*h.width():]})
	return part.Bytes(), err
}

// AddPart appends what Part encoded.
func (h *History) AddPart(part []byte) error {
	var more History
	err := gob.NewDecoder(bytes.NewReader(part)).Decode(&more)
	*h = History{more.Header, append(h.Values, more.Values...), append(h.Errors, more.Errors...), append(h.Parameters, more.Parameters...)}
	return err
}

// Best returns the result of an optimization that ended early: the best point so
// far. It has no results if there is none.
func (h *History) Best(params OptimizationParams) (*Result, error) {
	best := -1
	for i, value := range h.Values {
		if !math.IsNaN(value) && (best < 0 || value < h.Values[best] != params.Maximize) {
			best = i
		}
	}
	if best < 0 {
		return &Result{}, nil
	}
	if h.Errors[best] > 0 {
		h.Header.warn("the search ended early, so value is the best of many estimates, and is likely to be better than the true one")
	}
	return h.result(params, best, false)
}

func (h *History) result(params OptimizationParams, best int, converged bool) (*Result, error) {
	header, width := h.Header, h.width()
	results := OptimizationResults{
		Value: h.Values[best], StandardError: h.Errors[best], Evaluations: h.Len(), Converged: converged, Maximize: params.Maximize,
		Inputs: overlay(params.Inputs, byName(header.Free, h.Parameters[best*width:][:width])), ParameterNames: elementNames(header.Free),
		Method: header.Method, GradientMethod: header.GradientMethod, Backend: header.Backend, NumQubits: header.NumQubits,
		Warnings: append([]string{}, header.Warnings...),
	}
	if invalid := len(slices.DeleteFunc(slices.Clone(h.Values), func(x float64) bool { return !math.IsNaN(x) })); invalid > 0 {
		results.Warnings = append(results.Warnings, fmt.Sprintf(
			"the program could not be evaluated at %s, which the search went around: their values are null", wording.Count(invalid, "point")))
	}
	goal, ending := "minimum", ""
	if params.Maximize {
		goal = "maximum"
	}
	if !converged {
		goal, ending = "best value", ", not converged"
	}
	result := &Result{
		Summary: fmt.Sprintf("%s ⟨%s⟩ = %s over %s, after %s%s", goal, wording.Clip(Observables{params.Observable}.Keys()[0], 24),
			ExpectationText(results.Value, results.StandardError, 11), wording.Count(width, "parameter"), wording.Count(h.Len(), "evaluation"), ending),
		Target: header.Backend,
		Arrays: []array.Array{array.Floats(ValuesArray, "", h.Values), array.Floats(ParametersArray, "", h.Parameters, h.Len(), width)},
	}
	if anyPositive(h.Errors) {
		result.Arrays = append(result.Arrays, array.Floats(ValueErrorsArray, "", h.Errors))
	}
	var err error
	result.Results, err = json.Marshal(results)
	return result, err
}

// elementNames names each element of some inputs: theta, or w[0][2].
func elementNames(inputs []qasm.Input) (names []string) {
	for _, input := range inputs {
		for i := range input.Size {
			indices := ""
			for _, length := range slices.Backward(input.Shape) {
				indices, i = fmt.Sprintf("[%d]%s", i%length, indices), i/length
			}
			names = append(names, input.Name+indices)
		}
	}
	return names
}
