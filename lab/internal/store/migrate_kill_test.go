package store

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/qlab/qlab/migrations"
)

var killRounds = flag.Int("kill-rounds", 4, "how many migrations to kill")

const maxExtraRounds = 100

const slowMigration = `UPDATE records SET notes = 'migrated', checksum = NULL;
CREATE TABLE filler AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 4000) SELECT zeroblob(1000) FROM n;`

// The test runs itself again as the process to kill.
func TestKillDuringMigration(t *testing.T) {
	const variable = "QLAB_TEST_MIGRATE"
	if dir := os.Getenv(variable); dir != "" {
		withMigration(t, slowMigration)
		fmt.Println("opening")
		openIn(t, dir)
		return
	}
	// migrate returns how long the process took from its first output to its end.
	migrate := func(dir string, killAfter time.Duration) time.Duration {
		cmd := exec.Command(os.Args[0], "-test.run=^TestKillDuringMigration$")
		cmd.Env = append(os.Environ(), variable+"="+dir, "GORACE=atexit_sleep_ms=0")
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = out.Read(make([]byte, 1))
		must(t, err)
		start := time.Now()
		defer time.AfterFunc(killAfter, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // killed or not
		return time.Since(start)
	}
	window, random := migrate(filepath.Dir(closedLab(t)), time.Minute), rand.New(rand.NewPCG(3, 4))
	// A hit is a kill after the upgrade has begun and before it has committed. Rounds go on until there is one.
	rounds, hits := 0, 0
	for ; rounds < *killRounds || hits == 0; rounds++ {
		if rounds == *killRounds+maxExtraRounds {
			t.Fatalf("none of %d kills hit a migration", rounds)
		}
		schema = migrations.Files
		path := closedLab(t)
		migrate(filepath.Dir(path), time.Duration(random.Int64N(int64(window))))
		version := withMigration(t, slowMigration)
		backups, _ := filepath.Glob(path + ".schema-*")
		if found, err := inspect(t.Context(), path); found == version && err == nil && backups != nil {
			hits++
		}
		s := openIn(t, filepath.Dir(path))
		wantUndamaged(t, s)
		if number(t, s, "SELECT count(*) FROM records, filler WHERE notes = 'migrated'") != 4000 {
			t.Error("the migration was not finished")
		}
		must(t, s.Close())
		if found, err := inspect(t.Context(), fmt.Sprintf("%s.schema-%d.backup", path, version)); found != version {
			t.Errorf("the backup has schema %d (%v), want %d", found, err, version)
		}
		if left, _ := filepath.Glob(filepath.Join(s.dir, "*.partial*")); left != nil {
			t.Errorf("left behind: %v", left)
		}
	}
	t.Logf("%d of %d kills hit a migration", hits, rounds)
}
