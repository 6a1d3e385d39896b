package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// diskReserve is what qlab must leave free, less what recording a failure takes.
const diskReserve = 14 << 20

// onSmallDisk runs test with its data directory on a real file system of that size.
// Mounting one needs a namespace, so the test runs again in a process that has its own.
func onSmallDisk(t *testing.T, mebibytes int, test func(s *sandbox, disk smallDisk)) {
	if testing.Short() {
		t.Skip("it fills a disk")
	}
	if os.Getenv(prebuiltVariable) != "" {
		s := newSandbox(t)
		disk := smallDisk{t, filepath.Join(s.dir, "disk")}
		if err := errors.Join(os.Mkdir(disk.dir, 0o700), syscall.Mount("none", disk.dir, "tmpfs", 0, fmt.Sprintf("size=%dm", mebibytes))); err != nil {
			t.Skip(err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(disk.dir, syscall.MNT_DETACH) })
		s.dataDir = filepath.Join(disk.dir, "data")
		test(s, disk)
		return
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), prebuiltVariable+"="+newSandbox(t).command().Path)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch output, err := cmd.CombinedOutput(); {
	case cmd.ProcessState == nil || strings.Contains(string(output), "--- SKIP"):
		t.Skipf("this system lets a test mount nothing: %v %s", err, output)
	case err != nil:
		t.Errorf("%s", output)
	}
}

type smallDisk struct {
	t   *testing.T
	dir string
}

func (d smallDisk) free() int64 {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(d.dir, &stat); err != nil {
		d.t.Fatal(err)
	}
	return int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // the types differ between processors
}

func (d smallDisk) wantFree(bytes int64) {
	d.t.Helper()
	if free := d.free(); free < bytes {
		d.t.Errorf("%d bytes are free, want at least %d", free, bytes)
	}
}

// fill takes all but leave bytes, as another program would.
func (d smallDisk) fill(leave int64) {
	file, err := os.CreateTemp(d.dir, "")
	if err == nil && d.free() > leave {
		err = syscall.Fallocate(int(file.Fd()), 0, 0, d.free()-leave)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		d.t.Fatal(err)
	}
}

// statevectorSweep stores 1 MiB for each point.
func statevectorSweep(points int) object {
	return object{"tool": "run_circuit", "sweep": object{"theta": []any{object{"start": 1, "stop": 2, "points": points}}}, "arguments": object{
		"shots": 1, "store_statevector": true,
		"circuit": header + "input float theta;\nqubit[16] q;\nfor int i in [0:15] { ry(theta + i / 37.0) q[i]; rz(i + 0.1) q[i]; }\n",
	}}
}

func TestSmallRunsStopShortOfFillingTheDisk(t *testing.T) {
	onSmallDisk(t, 64, func(s *sandbox, disk smallDisk) {
		server := s.mcp()
		runs := 0
		for server.request("tools/call", object{"name": "run_circuit", "arguments": denseState("15")}).at("result.isError") != true {
			runs++
		}
		server.tools().refusal("run_circuit", denseState("15"), "STORAGE_ERROR", "qlab prune")
		disk.wantFree(diskReserve)
		if stored := s.queryNumber("SELECT count(*) FROM history WHERE status = 'success'"); stored != runs || runs < 70 {
			t.Errorf("%d runs succeeded and %d are stored, want the same and at least 70", runs, stored)
		}
		mustRefuse(t, s.command("backup", filepath.Join(disk.dir, "copy.db")), "no space")
		first := s.cli().call("history_list", object{"status": "success"}).text("records.0.experiment_id")
		disk.fill(16<<20 + 100_000)
		mustRefuse(t, s.command("export", first, "-o", filepath.Join(disk.dir, "state.npz")), "no space")
		s.output("export", first, "-o", "state.npz")
		s.output("prune", "--all")
		disk.wantFree(56 << 20)
		server.tools().call("run_circuit", denseState("15"))
		s.output("doctor")
	})
}

func TestPruneAndCancelWorkOnADiskThatAnotherProgramFilled(t *testing.T) {
	onSmallDisk(t, 64, func(s *sandbox, disk smallDisk) {
		server := s.mcp()
		for i := range 600 {
			server.tools().call("run_circuit", denseState([]string{"2", "15"}[min(1, i/560)]))
		}
		server.stop()
		queued := s.cli().call("run_circuit", object{"circuit": bell, "background": true})
		disk.fill(0)
		s.cli().call("cancel_run", object{"experiment_id": queued["experiment_id"]}).expect(t, object{"status": "cancelled"})
		s.output("prune", "--all")
		disk.wantFree(20 << 20)
		s.output("doctor")
	})
}

func TestPruneWorksBesideAServerOnADiskThatFilledSuddenly(t *testing.T) {
	onSmallDisk(t, 200, func(s *sandbox, disk smallDisk) {
		server := s.mcp()
		for range 20 {
			server.tools().call("run_circuit", denseState("15"))
		}
		eventually(t, "the log is copied into the file", func() bool {
			info, err := os.Stat(filepath.Join(s.dataDir, "lab.db"))
			return err == nil && info.Size() > 20*512<<10
		})
		disk.fill(0)
		s.output("prune", "--all")
		disk.wantFree(10 << 20)
		s.output("doctor")
	})
}

func TestSweepNeedsItsSpaceOnlyOnce(t *testing.T) {
	onSmallDisk(t, 96, func(s *sandbox, disk smallDisk) {
		c, large := s.cli(), newSandbox(t)
		c.refusal("run_sweep", statevectorSweep(100_000), "STORAGE_ERROR", "statevectors needs 98 GiB")
		sweep := statevectorSweep(64)
		sweep["seed"] = 1
		id, expected := c.call("run_sweep", sweep).text("experiment_id"), large.cli().call("run_sweep", sweep).text("experiment_id")
		for _, array := range []string{"statevector", "counts", "point_status"} {
			if s.output("export", id, "--array", array, "-f", "npy") != large.output("export", expected, "--array", array, "-f", "npy") {
				t.Errorf("the array %s differs from that on a large disk", array)
			}
		}
		disk.wantFree(diskReserve)
		s.output("doctor")
	})
}

func TestSweepThatRunsOutOfSpaceEndsAndKeepsItsPoints(t *testing.T) {
	onSmallDisk(t, 96, func(s *sandbox, disk smallDisk) {
		c, sweep := s.cli(), statevectorSweep(64)
		sweep["background"] = true
		id := object{"experiment_id": c.call("run_sweep", sweep)["experiment_id"]}
		disk.fill(40 << 20)
		s.serve()
		eventually(t, "the sweep fails", func() bool { return c.call("qca_history_show", id).text("status") == "failed" })
		record := c.call("qca_history_show", id)
		if record.text("failure.code") != "STORAGE_ERROR" || record.number("results.succeeded") < 10 {
			t.Errorf("it kept %v points: %s", record.at("results.succeeded"), record.text("failure.error"))
		}
		disk.wantFree(diskReserve)
		s.output("doctor")
	})
}

func TestImportThatWouldNotFitChangesNothing(t *testing.T) {
	onSmallDisk(t, 64, func(s *sandbox, disk smallDisk) {
		source := newSandbox(t)
		source.cli().call("run_sweep", statevectorSweep(28))
		source.output("export", "-o", "lab.qlab")
		mustRefuse(t, s.command("import", filepath.Join(source.dir, "lab.qlab")), "this archive needs")
		disk.wantFree(56 << 20)
		if s.output("export", "-f", "jsonl") != "" {
			t.Error("a part was imported")
		}
		s.output("doctor")
	})
}

func TestWorkerResultThatWouldNotFitFailsItsRecord(t *testing.T) {
	onSmallDisk(t, 48, func(s *sandbox, disk smallDisk) {
		site := newSite(t)
		site.server.stop()
		site.dataDir = s.dataDir
		site.startServer()
		site.addWorker()
		c := site.client
		refusal := c.refusal("run_circuit", denseState("21"), "STORAGE_ERROR", "is full")
		c.call("qca_history_show", object{"experiment_id": refusal["experiment_id"]}).expect(t, object{"status": "failed"})
		disk.wantFree(diskReserve)
		c.call("run_circuit", denseState("18"))
		s.output("doctor")
	})
}
