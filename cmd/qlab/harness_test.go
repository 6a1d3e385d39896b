package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for what should be quick, before it fails.
const patience = time.Minute

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "qlab-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// prebuiltVariable names the binary to a test that runs itself again.
const prebuiltVariable = "QLAB_TEST_BINARY"

// builtBinary builds qlab as a release does, once for all tests.
var builtBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv(prebuiltVariable); path != "" {
		return path, nil
	}
	path := filepath.Join(buildDir, "qlab")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building qlab: %w\n%s", err, output)
	}
	return path, nil
})

// A sandbox runs the built binary on a data directory of its own.
type sandbox struct {
	t testing.TB
	// dir is the working and the home directory, and dataDir is inside it.
	dir, dataDir string
	// env is added to every command's environment.
	env []string
}

func newSandbox(t testing.TB) *sandbox {
	dir := t.TempDir()
	return &sandbox{t: t, dir: dir, dataDir: filepath.Join(dir, "data")}
}

// with returns the same sandbox with more variables in its environment.
func (s *sandbox) with(env ...string) *sandbox {
	more := *s
	more.env = slices.Concat(s.env, env)
	return &more
}

func (s *sandbox) command(args ...string) *exec.Cmd {
	s.t.Helper()
	path, err := builtBinary()
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := exec.Command(path, args...)
	own := []string{"QCA_DATA_DIR=" + s.dataDir, "QCA_BASE_URL=", "QLAB_TOKEN=", "HOME=" + s.dir, "USERPROFILE=" + s.dir}
	cmd.Dir, cmd.Env = s.dir, slices.Concat(os.Environ(), own, s.env)
	return cmd
}

// write makes a file in the sandbox, and returns its path.
func (s *sandbox) write(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		s.t.Fatal(err)
	}
	return path
}

type ended struct {
	stdout, stderr string
	status         int
}

// pipe runs a command to its end, with the given standard input.
func (s *sandbox) pipe(stdin string, args ...string) ended {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return ended{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *sandbox) run(args ...string) ended {
	s.t.Helper()
	return s.pipe("", args...)
}

// output runs a command that must succeed, and returns what it printed.
func (s *sandbox) output(args ...string) string {
	s.t.Helper()
	result := s.run(args...)
	if result.status != 0 {
		s.t.Fatalf("qlab %s: status %d\n%s%s", strings.Join(args, " "), result.status, result.stdout, result.stderr)
	}
	return result.stdout
}

// A process is a command that is left running. It is killed when the test ends.
type process struct {
	*exec.Cmd
	exited chan struct{}
}

func (s *sandbox) start(cmd *exec.Cmd) *process {
	s.t.Helper()
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	p := &process{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(p.exited)
	}()
	s.t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.exited
}

// wait returns the exit status, which is -1 if the process had to be killed.
func (p *process) wait() int {
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
	}
	return p.ProcessState.ExitCode()
}

// stop sends SIGTERM, or kills where there is no such signal, and waits.
func (p *process) stop() int {
	if p.Process.Signal(syscall.SIGTERM) != nil {
		p.kill()
	}
	return p.wait()
}

// A served is a running qlab serve.
type served struct {
	*process
	url string
	// log gives all that the server wrote, once it has ended.
	log func() string
}

// serve starts a server on a free loopback port, unless args name an address.
func (s *sandbox) serve(args ...string) *served {
	s.t.Helper()
	cmd := s.command(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	output, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = writer, writer
	server := &served{process: s.start(cmd)}
	go func() {
		<-server.exited
		writer.Close()
	}()
	var log bytes.Buffer
	for lines := bufio.NewReader(io.TeeReader(output, &log)); server.url == ""; {
		line, err := lines.ReadString('\n')
		if err != nil {
			s.t.Fatalf("qlab serve ended before it listened:\n%s", &log)
		}
		if found := servingAt.FindStringSubmatch(line); found != nil {
			server.url = found[1]
		}
	}
	server.log = sync.OnceValue(func() string {
		_, _ = io.Copy(&log, output) // a pipe in memory
		return log.String()
	})
	go server.log()
	return server
}

var servingAt = regexp.MustCompile(`serving at (\S+)`)

// eventually waits until the condition holds.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func skipWithoutSignals(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals to send")
	}
}
