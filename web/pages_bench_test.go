package web

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

func (s site) measure(b *testing.B, name, path string) {
	b.Run(name, func(b *testing.B) {
		s.TB = b
		size := 0
		for b.Loop() {
			size = len(s.expect(path, http.StatusOK))
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(b.N), "ms/page")
		b.ReportMetric(float64(size)/1000, "KB/page")
	})
}

func BenchmarkPagesOfAMillionRecords(b *testing.B) {
	dir := os.Getenv("QLAB_BENCH_DIR")
	if dir == "" {
		b.Skip("set QLAB_BENCH_DIR to a lab made by: go run ./lab/internal/synthetic/fill DIR")
	}
	s := openSite(b, dir)
	if census, err := s.lab.Census(b.Context()); err != nil || census.Records < 1_000_000 {
		b.Fatalf("%s does not hold a million records: %v", dir, err)
	}
	old, err := s.lab.History(b.Context(), lab.HistoryQuery{Filter: lab.Filter{Kind: "circuit", Status: "success", Until: "2025-02-01"}})
	if err != nil {
		b.Fatal(err)
	}
	s.measure(b, "overview", "/")
	s.measure(b, "history", "/history")
	s.measure(b, "history_deep", "/history?cursor="+*old.NextCursor)
	s.measure(b, "history_filtered", "/history?kind=experiment&target=Q3&status=cancelled&tag=nightly")
	s.measure(b, "history_search", "/history?text=drift+overnight&status=failed")
	s.measure(b, "record", "/records/"+old.Records[0].ExperimentID)
	s.measure(b, "compare", "/compare?id="+old.Records[0].ExperimentID+"&id="+old.Records[1].ExperimentID)
	s.measure(b, "workbench", "/workbench")
	s.measure(b, "experiment", "/workbench/ramsey_measurement")
	s.measure(b, "device", "/device")
	s.measure(b, "course", "/learn")
	s.measure(b, "lesson", "/learn/2-3")
	s.measure(b, "learners", "/learners")
}

// It needs about 2 GB of memory and of disk.
func BenchmarkPagesOfLargeRecords(b *testing.B) {
	s := openSite(b, b.TempDir())
	dense := func(qubits int) string {
		program := qasmHeader + "qubit[" + strconv.Itoa(qubits) + "] q;\nry(1.3) q;\nrz(0.4) q;\n"
		return s.record("run_circuit", echo.Map{"circuit": program, "shots": 100_000, "store_statevector": true})
	}
	wide, long := dense(26), s.record("run_circuit", echo.Map{"circuit": longProgram(10, 100_000)})
	s.expect("/records/"+wide, http.StatusOK, "A statevector of 26 qubits is stored")
	s.expect("/records/"+long, http.StatusOK, "100,000")
	s.measure(b, "26_qubits", "/records/"+wide)
	s.measure(b, "16_qubits_with_state", "/records/"+dense(quickQubits))
	s.measure(b, "100000_gates", "/records/"+long)
	s.measure(b, "compare_both", "/compare?id="+wide+"&id="+long)

	side := func(points int) []echo.Map { return []echo.Map{{"start": 0, "stop": 6, "points": points}} }
	s.measure(b, "100000_point_sweep", "/records/"+s.record("run_sweep", echo.Map{
		"tool": "run_circuit", "sweep": echo.Map{"a": side(400), "b": side(250)},
		"arguments": echo.Map{"circuit": qasmHeader + "input float a;\ninput float b;\nqubit q;\nry(a) q;\nrx(b) q;\n", "shots": 100, "observables": []string{"Z"}},
	}))
	var fits []string
	for range 12 {
		fits = append(fits, s.record("qca_run_dry_run", echo.Map{"experiment_name": "ramsey_measurement", "seed": len(fits)}))
	}
	s.measure(b, "compare_12_fits", "/compare?id="+strings.Join(fits, "&id="))
	if _, err := s.lab.ResetDevice(1, 20, true); err != nil {
		b.Fatal(err)
	}
	for i := range 60 {
		s.record("set_calibration", echo.Map{"values": echo.Map{"Q0": echo.Map{"t1_time": 50 + i}}})
	}
	s.measure(b, "20_qubit_device", "/device")
	s.measure(b, "26_qubit_state_on_request", "/records/"+wide+"/state")
}
