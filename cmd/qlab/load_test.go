package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/mcpserver"
	"github.com/qlab/qlab/web"
)

const loadClients = 50

var loadFor = flag.Duration("load", 10*time.Second, "how long BenchmarkMixedLoad runs")

// BenchmarkInitialize times qlab mcp from its start to its first answer.
func BenchmarkInitialize(b *testing.B) {
	for _, name := range []string{"new_lab", "existing_lab"} {
		b.Run(name, func(b *testing.B) {
			s := newSandbox(b)
			s.output("history")
			for b.Loop() {
				if name == "new_lab" {
					s.dataDir += "x"
				}
				server := s.mcp()
				b.StopTimer()
				server.stop()
				b.StartTimer()
			}
		})
	}
}

// together runs work in loadClients goroutines until each has returned.
func together(work func(client int)) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = loadClients
	var clients sync.WaitGroup
	for client := range loadClients {
		clients.Go(func() { work(client) })
	}
	clients.Wait()
}

// BenchmarkRecordedRuns counts the Bell runs that one server commits in a second.
func BenchmarkRecordedRuns(b *testing.B) {
	s := newSandbox(b)
	c := s.api(s.serve().url)
	var started atomic.Int64
	b.ResetTimer()
	together(func(int) {
		for started.Add(1) <= int64(b.N) {
			c.call("run_circuit", object{"circuit": bell})
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
	c.call("qca_backend_status", nil).expect(b, object{"record_count": b.N})
}

// BenchmarkMixedLoad prints what a server holds, ten times during a long load.
// The server is in this process, so that its goroutines can be counted.
func BenchmarkMixedLoad(b *testing.B) {
	s := newSandbox(b)
	url := serveHere(b, s.dataDir)
	var calls atomic.Int64
	start := time.Now()
	go func() {
		for tick := time.Tick(*loadFor / 10); time.Since(start) < *loadFor*19/20; {
			<-tick
			fmt.Printf("%5.0f s: %7d calls, %s\n", time.Since(start).Seconds(), calls.Load(), holdings(s.dataDir))
		}
	}()
	together(func(n int) {
		c := s.api(url)
		if n%2 == 0 {
			c = s.mcpOverHTTP(url).tools(b)
		}
		for round := n; time.Since(start) < *loadFor; round++ {
			calls.Add(mixedRound(c, url, round))
		}
	})
	b.ReportMetric(float64(calls.Load())/time.Since(start).Seconds(), "calls/s")
}

func mixedRound(c client, url string, round int) (calls int64) {
	id := c.call("run_circuit", object{"circuit": bell, "tags": []string{"load"}}).text("experiment_id")
	switch round % 10 {
	case 0:
		c.call("run_circuit", object{"circuit": header + "qubit[12] q;\nry(0.3) q;", "background": round%20 == 0})
	case 1:
		c.call("qca_run_dry_run", object{"experiment_name": "t1_measurement", "seed": round})
	case 2:
		c.call("check_exercise", object{"exercise_id": "1-1-a", "circuit": header + "qubit[1] q;\nx q;", "learner": fmt.Sprint(round % 7)})
	case 3:
		c.call("history_list", object{"tag": "load", "text": "cx"})
	case 4:
		c.call("history_annotate", object{"experiment_id": id, "notes": fmt.Sprint("round ", round)})
	case 5:
		c.refusal("run_circuit", object{"circuit": "h q[0"}, "INVALID_CIRCUIT")
	case 6:
		if page, _ := fetch(c.t, http.MethodGet, url+"/records/"+id, ""); page.status != http.StatusOK {
			c.t.Errorf("the record's page has status %d", page.status)
		}
	default:
		c.call("qca_history_show", object{"experiment_id": id})
	}
	return 2
}

func serveHere(b *testing.B, dataDir string) (url string) {
	l, err := lab.Open(b.Context(), lab.Config{DataDir: dataDir, RunsQueue: true})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { l.Close() })
	server, err := mcpserver.New(l)
	if err != nil {
		b.Fatal(err)
	}
	handler, endStreams := server.Handler()
	b.Cleanup(endStreams)
	ready := make(chan string)
	go func() {
		defer close(ready)
		if err := web.Serve(b.Context(), l, web.Config{Addr: "127.0.0.1:0", MCP: handler, Ready: func(url string) { ready <- url }}); err != nil {
			b.Error(err)
		}
	}()
	return <-ready
}

func holdings(dataDir string) string {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	text := fmt.Sprintf("heap %d MiB, %d goroutines", memory.HeapAlloc>>20, runtime.NumGoroutine())
	if wal, err := os.Stat(filepath.Join(dataDir, "lab.db-wal")); err == nil {
		text += fmt.Sprintf(", WAL %d MiB", wal.Size()>>20)
	}
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		text += ", resident " + strings.Join(strings.Fields(regexp.MustCompile(`VmRSS:(.*)`).FindStringSubmatch(string(status))[1]), " ")
	}
	return text
}
