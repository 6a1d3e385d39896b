package compute

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// CircuitResults is the Results of a circuit's run.
type CircuitResults struct {
	Counts json.RawMessage `json:"counts"`
	// CountsTruncated says that only the arrays have all the counts.
	CountsTruncated bool       `json:"counts_truncated,omitempty"`
	NumOutcomes     int        `json:"num_outcomes"`
	Registers       []Register `json:"registers"`
	// Expectations is by each observable's key. The lists are in the order asked.
	Expectations      map[string]float64        `json:"expectations,omitempty"`
	ExpectationKeys   []string                  `json:"expectation_keys,omitempty"`
	ExpectationValues []float64                 `json:"expectation_values,omitempty"`
	ExpectationErrors []float64                 `json:"expectation_errors,omitempty"`
	Outputs           map[string]map[string]int `json:"outputs,omitempty"`
	NumQubits         int                       `json:"num_qubits"`
	NumGates          int                       `json:"num_gates"`
	Depth             int                       `json:"depth"`
	StatevectorOf     string                    `json:"statevector_of,omitempty"`
	Backend           string                    `json:"backend,omitempty"`
	Simulation
	Derived
	Warnings        []string `json:"warnings,omitempty"`
	ExecutionTimeMS float64  `json:"execution_time_ms"`
}

// A Simulation says how a circuit was run.
type Simulation struct {
	BackendVersion int `json:"backend_version,omitempty"`
	// Method is density_matrix, trajectories or frames under noise, and otherwise the
	// backend's simulation type.
	Method string `json:"method,omitempty"`
	// Parts is set if the circuit's independent parts ran in different ways. The
	// first, with the most qubits, names the run's backend.
	Parts []Part `json:"parts,omitempty"`
	// BondDimension is the largest at any time. The array of that name has each
	// bond's at the end.
	BondDimension    int      `json:"bond_dimension,omitempty"`
	FidelityEstimate *float64 `json:"fidelity_estimate,omitempty"`
}

// Noisy reports whether the circuit had noise channels.
func (s Simulation) Noisy() bool {
	return slices.Contains([]string{"density_matrix", "trajectories", "frames"}, s.Method)
}

// A Part is the qubits that one backend simulated in one way.
type Part struct {
	Backend string `json:"backend"`
	Version int    `json:"backend_version"`
	Method  string `json:"method"`
	Qubits  int    `json:"num_qubits"`
}

// BondsArray has the bond dimensions along a matrix product state.
const BondsArray = "bond_dimension"

// A Register is a part of a counts key. Offset counts from the right.
type Register struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Offset int    `json:"offset"`
}

func (j *circuitJob) run(ctx context.Context, progress func(float64)) (*Result, error) {
	start := time.Now()
	found, err := j.find(ctx, progress)
	if err != nil {
		return nil, err
	}
	ran := found.Result
	results := CircuitResults{
		ExecutionTimeMS: float64(time.Since(start).Microseconds()) / 1000,
		NumOutcomes:     len(ran.Counts), Registers: registers(j.written), Outputs: ran.Outputs,
		NumQubits: j.written.NumQubits, NumGates: j.written.NumGates(), Depth: j.written.Depth(),
		Expectations: map[string]float64{}, ExpectationValues: ran.Expectations, ExpectationErrors: ran.ExpectationErrors,
		Backend: j.target(ran.Parts[0].Backend), Simulation: j.simulation(ran), Derived: found.Derived, Warnings: found.warnings,
	}
	counts, whole := encodeCounts(ran.Packed, ran.Counts)
	results.Counts, results.CountsTruncated = counts, !whole
	results.ExpectationKeys = j.params.Observables.Keys()
	for i, key := range results.ExpectationKeys {
		results.Expectations[key] = ran.Expectations[i]
	}
	result := &Result{Summary: j.summary(ran, &results), Target: results.Backend, Arrays: append(j.arrays(ran), found.arrays...)}
	if ran.State != nil {
		results.StatevectorOf, result.Free = "final_state", ran.State.Release
		if ran.FirstShot {
			results.StatevectorOf = "first_shot"
		}
	}
	if result.Results, err = json.Marshal(results); err != nil {
		ran.State.Release()
	}
	return result, err
}

func (j *circuitJob) arrays(ran *sim.Result) []array.Array {
	arrays := []array.Array{outcomesArray(ran.Packed), array.Ints("counts", "shots", ran.Counts)}
	if ran.State != nil {
		arrays = append(arrays, statevector(ran.State, j.options.Precision))
	}
	if ran.Shots != nil && ran.Shots.Width() > 0 {
		arrays = append(arrays, packedArray(ShotsArray, ran.Shots))
	}
	if ran.Chain != nil {
		arrays = append(arrays, array.Ints(BondsArray, "", ran.Chain.Bonds))
	}
	return arrays
}

func (j *circuitJob) simulation(ran *sim.Result) Simulation {
	s := Simulation{BackendVersion: ran.Parts[0].Version, Method: ran.Parts[0].Method}
	if backend := BackendOf(j.params.Backend); backend.OnDevice {
		s.BackendVersion = backend.Version
	}
	if len(ran.Parts) > 1 {
		for _, part := range ran.Parts {
			s.Parts = append(s.Parts, Part(part))
		}
	}
	if ran.Chain != nil {
		s.BondDimension, s.FidelityEstimate = ran.Chain.Peak, &ran.Chain.Fidelity
	}
	return s
}

// Truncated reports whether a fidelity is short of what counts as exact.
func Truncated(fidelity *float64) bool { return fidelity != nil && 1-*fidelity > 1e-10 }

// caveats are the warnings about what in a result is an estimate.
func (j *circuitJob) caveats(ran *sim.Result) (warnings []string) {
	if ran.ExpectationsSampled {
		warnings = append(warnings, "the circuit has too many branches for exact expectation values, so they are estimates from "+
			"sampled shots: expectation_errors has their standard errors, and more shots make those smaller")
	}
	if ran.Chain != nil && Truncated(&ran.Chain.Fidelity) {
		text := fmt.Sprintf("max_bond %d truncated the state, so the results are approximate: the fidelity is about %s",
			j.params.MaxBond, FidelityText(ran.Chain.Fidelity))
		if len(ran.Expectations) > 0 {
			text += ", and expectation_errors has the most that such a loss can change each value"
		}
		warnings = append(warnings, text)
	}
	return warnings
}

// FidelityText never rounds a loss away.
func FidelityText(fidelity float64) string {
	if fidelity > 0.9995 && fidelity < 1 {
		return fmt.Sprintf("1 − %.2g", 1-fidelity)
	}
	return fmt.Sprintf("%.3g", fidelity)
}

func registers(c *circuit.Circuit) []Register {
	declared := c.BitRegisters
	if c.MeasuresAll() {
		declared = c.QubitRegisters
	}
	out, offset := []Register{}, 0
	for _, r := range declared {
		out = append(out, Register{r.Name, r.Size, offset})
		offset += r.Size
	}
	return out
}

func (j *circuitJob) summary(ran *sim.Result, results *CircuitResults) string {
	const maxValues = 2
	facts := []string{wording.Count(results.NumQubits, "qubit"), wording.Count(results.NumGates, "gate")}
	if j.params.Shots > 0 {
		facts = append(facts, wording.Count(j.params.Shots, "shot"))
	}
	if j.params.Noise != nil {
		facts = append(facts, "noisy")
	}
	if Truncated(results.FidelityEstimate) {
		facts = append(facts, "fidelity about "+FidelityText(*results.FidelityEstimate))
	}
	var found []string
	for i, key := range wording.First(results.ExpectationKeys, maxValues) {
		found = append(found, "⟨"+wording.Clip(key, 24)+"⟩ = "+ExpectationText(ran.Expectations[i], ran.ExpectationErrors[i], 8))
	}
	if len(ran.Counts) > 0 {
		top := slices.Index(ran.Counts, slices.Max(ran.Counts))
		outcome := wording.Clip(ran.Packed.Text(top), 32)
		switch {
		case len(ran.Counts) == 1:
			found = append(found, "always "+outcome)
		case ran.Counts[top] == 1:
			found = append(found, "no outcome came twice")
		default:
			found = append(found, fmt.Sprintf("%d outcomes, most often %s (%.3g%%)", len(ran.Counts), outcome,
				100*float64(ran.Counts[top])/float64(j.params.Shots)))
		}
	}
	return strings.TrimSuffix(strings.Join(facts, ", ")+": "+strings.Join(found, "; "), ": ")
}
