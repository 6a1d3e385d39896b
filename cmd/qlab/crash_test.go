package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	killRounds = flag.Int("kill-rounds", 8, "how many processes TestKill kills")
	crowdCalls = flag.Int("crowd-calls", 20, "how many calls each process of TestCrowd makes")
)

// A killer ends processes as kill -9 does, at seeded moments.
type killer struct{ random *rand.Rand }

// maxExtraRounds bounds the further kills of a kind of work that no kill has hit yet.
const maxExtraRounds = 30

func TestKill(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes hundreds of megabytes")
	}
	// hits counts, for each kind of work, the kills that interrupted it.
	k, hits := killer{rand.New(rand.NewPCG(1, 9))}, map[string]int{}
	source := newSandbox(t)
	c := source.mcp().tools()
	for i := range 600 { // more than one batch, with the large array between
		c.call("run_circuit", object{"circuit": bell})
		if i == 520 {
			c.call("run_circuit", denseState("21"))
		}
	}
	source.output("export", "-o", "lab.qlab")
	records := source.output("export", "-f", "jsonl")
	steps := []struct {
		name string
		kill func(*sandbox) (hit bool)
	}{
		{"runs", k.duringRuns}, {"large write", k.duringLargeWrite}, {"creation", k.duringCreation},
		{"import", func(s *sandbox) bool { return k.duringImport(s, filepath.Join(source.dir, "lab.qlab"), records) }},
	}
	for _, step := range steps {
		rounds := *killRounds / len(steps)
		for round := 0; round < rounds || hits[step.name] == 0; round++ {
			if round == rounds+maxExtraRounds {
				t.Fatalf("none of %d kills hit the %s", round, step.name)
			}
			t.Run(fmt.Sprint(step.name, " ", round), func(t *testing.T) {
				s := newSandbox(t)
				if step.kill(s) {
					hits[step.name]++
				}
				s.wantRecovered()
			})
		}
	}
	t.Log(hits)
}

func (s *sandbox) wantRecovered() {
	s.output("doctor")
	left, _ := filepath.Glob(filepath.Join(s.dataDir, "*.p*"))
	n := s.queryNumber(`SELECT (SELECT count(*) FROM arrays WHERE record IS NULL) +
		(SELECT count(*) FROM records WHERE status = 'running') + (SELECT * FROM pragma_freelist_count) / 300`)
	if n > 0 || left != nil {
		s.t.Errorf("left behind: %d rows or runs of pages, and the files %v", n, left)
	}
}

func (k killer) pause(limit time.Duration) { time.Sleep(time.Duration(k.random.Int64N(int64(limit)))) }

// killAtSize waits until the data directory holds that many bytes, and kills.
func (p *process) killAtSize(dir string, size int64) {
	defer p.kill()
	for sizeOfDir(dir) < size {
		select {
		case <-p.exited:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func sizeOfDir(dir string) (size int64) {
	entries, _ := os.ReadDir(dir) // it may not be there yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

func (k killer) duringRuns(s *sandbox) (hit bool) {
	server := s.mcp()
	go func() {
		for id := 2; ; id++ {
			if _, err := io.WriteString(server.in, toolCall(id, "run_circuit", object{"circuit": bell})); err != nil {
				return
			}
		}
	}()
	var acknowledged []object
	for limit := 1 + k.random.IntN(60); ; {
		line, err := server.out.ReadString('\n')
		if err != nil {
			break
		}
		acknowledged = append(acknowledged, parseObject(s.t, parseObject(s.t, line).text("result.content.0.text")))
		if len(acknowledged) == limit {
			k.pause(3 * time.Millisecond)
			_ = server.Process.Kill() // what it has already said is still read
		}
	}
	server.kill()
	c := s.mcp().tools()
	for _, reply := range acknowledged {
		record := c.call("qca_history_show", object{"experiment_id": reply["experiment_id"]})
		record.expect(s.t, object{"status": "success", "source": bell, "results.counts": reply["counts"], "array_info.2.shape": []int{4}})
	}
	return len(acknowledged) > 0
}

func (k killer) duringLargeWrite(s *sandbox) (hit bool) {
	s.start(s.command("call", "run_circuit", toJSON(denseState("22")))).killAtSize(s.dataDir, 1<<20+k.random.Int64N(90<<20))
	hit = s.queryNumber("SELECT count(*) FROM arrays WHERE record IS NULL") > 0
	if s.queryNumber(`SELECT count(*) FROM history WHERE
		(SELECT count(*) FROM history_arrays WHERE experiment_id = history.experiment_id) != iif(status = 'success', 3, 0)`) > 0 {
		s.t.Error("a record is visible with a part of its arrays")
	}
	return hit
}

func (k killer) duringCreation(s *sandbox) (hit bool) {
	s.start(s.command("history")).killAtSize(s.dataDir, 1+k.random.Int64N(500<<10))
	_, err := os.Stat(filepath.Join(s.dataDir, "lab.db"))
	return err != nil
}

// duringImport counts as a hit only a kill after the import was committed, which the next process must finish.
func (k killer) duringImport(s *sandbox, archive, records string) (hit bool) {
	s.start(s.command("import", archive)).killAtSize(s.dataDir, k.random.Int64N(90<<20))
	_, err := os.Stat(filepath.Join(s.dataDir, "import.pending"))
	switch got := s.output("export", "-f", "jsonl"); {
	case got == "" && err != nil: // killed before the commit
	case got != records || s.queryNumber("SELECT count(*) FROM history_arrays") != 3*strings.Count(records, "\n"):
		s.t.Errorf("%d of %d records were imported, or not all of their arrays", strings.Count(got, "\n"), strings.Count(records, "\n"))
	}
	return err == nil
}

func TestCrowdOnANewDirectory(t *testing.T) {
	const processes = 16
	s := newSandbox(t)
	calls := rpcMessage(0, "initialize", initializeParams) + rpcMessage(nil, "notifications/initialized", nil)
	for i := range *crowdCalls {
		if i%10 == 0 {
			calls += toolCall(i+1, "qca_run_dry_run", object{"experiment_name": "t1_measurement"})
		} else {
			calls += toolCall(i+1, "run_circuit", object{"circuit": bell})
		}
	}
	s.command() // builds the binary, so that all start together
	results := make(chan ended)
	for range processes {
		go func() { results <- s.pipe(calls, "mcp") }()
	}
	acknowledged := map[string]bool{}
	for range processes {
		result := <-results
		if result.status != 0 || result.stderr != "" {
			t.Errorf("status %d: %s", result.status, result.stderr)
		}
		for line := range strings.Lines(result.stdout) {
			if message := parseObject(t, line); message.text("result.structuredContent.status") == "success" {
				acknowledged[message.text("result.structuredContent.experiment_id")] = true
			} else if message.number("id") != 0 {
				t.Errorf("a call failed: %.300s", line)
			}
		}
	}
	stored := 0
	for line := range strings.Lines(s.output("export", "-f", "jsonl")) {
		if acknowledged[parseObject(t, line).text("experiment_id")] {
			stored++
		}
	}
	if want := processes * *crowdCalls; stored != want || s.queryNumber("SELECT count(*) FROM calibrations") != 1 {
		t.Errorf("%d of %d records are there, or the device was made twice", stored, want)
	}
	s.output("doctor")
}
