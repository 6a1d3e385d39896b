// Package synthetic fills a store with made-up records for benchmarks, far
// faster than running them. They have a busy lab's mixture of kinds, words and
// sizes, and no arrays.
package synthetic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
)

// Start is the time of the first record. The others follow at Interval.
var Start = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// Interval spreads a million records over a year.
const Interval = 30 * time.Second

var (
	experiments = []string{"resonator_spectroscopy", "qubit_spectroscopy", "rabi_oscillation", "ramsey_measurement", "t1_measurement"}
	results     = []string{"resonator_freq", "qubit_freq", "pi_amplitude", "t2_star", "t1_time"}
	notes       = []string{"baseline before the cooldown", "checking the drift overnight", "second attempt with more shots", "for the weekly report"}
)

// setup is as large as a frozen device and its calibration.
var setup = `{"padding":"` + strings.Repeat("x", 6000) + `"}`

// Fill adds records until the lab in dir has n. The same n gives the same records.
func Fill(dir string, n int) error {
	const batch = 5000
	s, err := store.Open(context.Background(), dir)
	if err != nil {
		return err
	}
	defer s.Close()
	done, err := s.Count(context.Background())
	for ; err == nil && done < n; done += batch {
		err = s.Write(func(tx *store.Tx) error {
			for i := done; i < min(done+batch, n); i++ {
				if err := tx.Insert(Record(i), ""); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

// Record makes up the i-th record.
func Record(i int) *store.Record {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	r := &store.Record{Client: "benchmark", Engine: "1", Seed: new(random.Int64N(1 << 53))}
	r.ID = fmt.Sprintf("%09x%07x", i, random.IntN(1<<28))
	r.Created = Start.Add(time.Duration(i) * Interval).UnixMicro()
	r.Status, r.Progress = store.Success, 1
	switch roll := random.IntN(10); {
	case roll < 4:
		asExperiment(r, random)
	case roll < 8:
		asCircuit(r, random)
	default:
		asCircuit(r, random)
		r.Kind, r.Type, r.Tool, r.Summary = "validation", "validate_circuit", "validate_circuit", "valid: 3 qubits, 4 gates"
		r.Params, r.Results = nil, store.JSON(`{"is_valid":true,"diagnostics":[],"num_qubits":3,"num_gates":4,"depth":4}`)
	}
	switch roll := random.IntN(1000); {
	case roll < 30:
		r.Status, r.Results, r.ErrorCode, r.Error = store.Failed, nil, "SIMULATION_ERROR", "the run exceeds the memory that is free"
		r.Summary = r.Error
	case roll < 32:
		r.Status, r.Results, r.Summary = store.Cancelled, nil, "cancelled"
	}
	if random.IntN(5) == 0 {
		r.Notes, r.Tags = notes[random.IntN(len(notes))], append(r.Tags, fmt.Sprint("batch-", i/10_000))
	}
	return r
}

func asExperiment(r *store.Record, random *rand.Rand) {
	which, value := random.IntN(len(experiments)), 5+random.NormFloat64()/10
	r.Kind, r.Type, r.Tool, r.Target = "experiment", experiments[which], "qca_run_dry_run", fmt.Sprint("Q", random.IntN(5))
	r.CalibrationVersion, r.Summary = new(int64(1)), fmt.Sprintf("%s %.4f ± 0.0002", results[which], value)
	r.Params = fmt.Appendf(nil, `{"center_freq":%.2f,"num_averages":2000,"num_points":101,"qubit":%q,"span":0.1}`, value, r.Target)
	r.Results = fmt.Appendf(nil, `{%q:{"value":%.10g,"stderr":%.4g,"unit":"GHz"},"contrast":{"value":%.10g,"stderr":0.002,"unit":""},`+
		`"fit":{"quality":"good","reduced_chi2":%.4g,"reason":"the data follows the model","suggested_params":{}}}`,
		results[which], value, random.Float64()/1000, random.Float64(), 1+random.NormFloat64()/10)
	r.Setup = setup
	if random.IntN(2) == 0 {
		r.Tags = store.Tags{"nightly"}
	}
}

func asCircuit(r *store.Record, random *rand.Rand) {
	zeros := 480 + random.IntN(64)
	r.Kind, r.Type, r.Tool, r.Target = "circuit", "run_circuit", "run_circuit", "local_simulator"
	r.Source = fmt.Sprintf("OPENQASM 3.0;\ninclude \"stdgates.inc\";\nqubit[3] q;\nbit[3] c;\nh q[0];\nrz(%.4f) q[0];\ncx q[0], q[1];\ncx q[1], q[2];\nc = measure q;\n", random.Float64())
	r.Summary = "3 qubits, 1024 shots, 2 outcomes"
	r.Params = store.JSON(`{"backend":"local_simulator","precision":"f64","shots":1024}`)
	r.Results = fmt.Appendf(nil, `{"counts":{"000":%d,"111":%d},"num_outcomes":2,"registers":[{"name":"c","size":3,"offset":0}],`+
		`"num_qubits":3,"num_gates":4,"depth":4,"statevector_of":"final_state","execution_time_ms":%.3f}`, zeros, 1024-zeros, random.Float64())
}

// Million returns a data directory with a million records. Making them takes
// minutes, so it is the one named by QLAB_BENCH_DIR, kept for the next run.
func Million(b *testing.B) string {
	dir := os.Getenv("QLAB_BENCH_DIR")
	if dir == "" {
		b.Skip("set QLAB_BENCH_DIR to a scratch directory with 1 GB free")
	}
	if err := Fill(dir, 1_000_000); err != nil {
		b.Fatal(err)
	}
	return dir
}
