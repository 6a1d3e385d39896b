// Package lab is everything that qlab does, as one table of tools over one
// database. MCP, HTTP and the command line are each a loop over [Tools] that
// ends in [Lab.Call]; defaults, limits and recording all happen behind it.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/tutor"
	"github.com/qlab/qlab/sim"
)

const (
	defaultMaxQubits = 28
	// No machine holds a wider statevector.
	maxStatevectorQubits = 40
)

// version is set by the release script.
var version string

// Version is this build's version.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "dev")
}

// Config says where a lab keeps its data and how it runs circuits.
type Config struct {
	// DataDir holds lab.db. It is created if need be.
	DataDir string
	// MaxQubits is the widest circuit accepted; 0 means 28.
	MaxQubits int
	// F32 makes single precision the default.
	F32 bool
	// MaxMemory, unless 0, bounds the bytes that wide runs hold together, and
	// those that compiling one program takes.
	MaxMemory int64
	// MaxTime, unless 0, bounds how long a call or a background record may run.
	// Waiting for memory or for a worker does not count.
	MaxTime time.Duration
	// RunsQueue is for a long-lived process: the lab takes background work from
	// the data directory's queue until it closes.
	RunsQueue bool
	// Cluster, unless nil, computes background work, sweeps and wide circuits.
	Cluster Cluster
	// Lessons is a teacher's folder of lessons to add to the course.
	Lessons string
	// Scripts are the lab's own experiments.
	Scripts ScriptConfig
}

// A Lab is safe for concurrent use, and any number may share a data directory.
type Lab struct {
	config  Config
	store   *store.Store
	course  func() (*tutor.Course, error)
	scripts scriptHosts
	tools   map[string]*Tool
	now     func() time.Time
	memory  *memory.Gate
	// queued tells the scheduler that there may be work, sooner than it would look.
	queued chan struct{}

	// alive ends when Close begins, and busy counts what Close waits for.
	alive     context.Context
	shutDown  context.CancelCauseFunc
	busy      sync.WaitGroup
	admitting sync.RWMutex
}

var errShutdown = errors.New("the lab is shutting down")

// Open opens a lab, creating or upgrading its database as needed.
func Open(ctx context.Context, config Config) (*Lab, error) {
	config.MaxQubits = cmp.Or(config.MaxQubits, defaultMaxQubits)
	if config.MaxQubits < 1 || config.MaxQubits > maxStatevectorQubits {
		return nil, fmt.Errorf("the qubit limit must be from 1 to %d, not %d", maxStatevectorQubits, config.MaxQubits)
	}
	if config.DataDir == "" {
		return nil, errors.New("no data directory was given")
	}
	if _, err := sim.Kernel(); err != nil {
		return nil, err
	}
	course, err := loadCourse(ctx, config.Lessons)
	if err != nil {
		return nil, err
	}
	scripts, err := openScripts(config)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, config.DataDir)
	if err != nil {
		return nil, err
	}
	l := &Lab{config: config, store: db, course: course, scripts: scripts, tools: map[string]*Tool{}, now: time.Now}
	for _, tool := range append(Tools(), challengeTools()...) {
		l.tools[tool.Name] = &tool
	}
	l.memory, l.queued = memory.NewGate(filepath.Join(config.DataDir, "memory"), config.MaxMemory), make(chan struct{}, 1)
	l.alive, l.shutDown = context.WithCancelCause(context.Background())
	// A full disk must not keep anyone from reading, so this may fail.
	warn(l.alive, "recovering from a crash", db.Recover(ctx))
	warn(l.alive, "finishing an import", l.resumeImport(ctx))
	l.busy.Go(l.cleanUp)
	if config.RunsQueue {
		l.startQueue()
		l.busy.Go(l.runMeasurements)
	}
	return l, nil
}

// Close stops the work under way, and closes the database. Background work
// and sweeps go back to the queue, and the rest is recorded as interrupted.
func (l *Lab) Close() error {
	l.admitting.Lock()
	closed := l.alive.Err() != nil
	l.shutDown(errShutdown)
	l.admitting.Unlock()
	if closed {
		return nil
	}
	l.busy.Wait()
	return l.store.Close()
}

// enter makes Close wait for the caller, and cancel its context. The caller
// calls leave when it is done.
func (l *Lab) enter(ctx context.Context) (_ context.Context, leave func(), _ error) {
	l.admitting.RLock()
	defer l.admitting.RUnlock()
	if l.alive.Err() != nil {
		return nil, nil, errShutdown
	}
	l.busy.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(l.alive, func() { cancel(errShutdown) })
	return ctx, func() {
		stop()
		cancel(nil)
		l.busy.Done()
	}, nil
}

// cleanUp clears away what dead processes left, for as long as the lab is open.
func (l *Lab) cleanUp() {
	ticker := time.NewTicker(2 * time.Second)
	defer ticker.Stop()
	for {
		warn(l.alive, "removing unfinished arrays", l.store.CollectGarbage(l.alive))
		warn(l.alive, "adding checksums to older records", l.store.AddChecksums(l.alive))
		select {
		case <-ticker.C:
			warn(l.alive, "recovering from a crash", l.store.Recover(l.alive))
		case <-l.alive.Done():
			return
		}
	}
}

// warn logs a failure of work that no caller waits for, unless it was stopped.
func warn(ctx context.Context, doing string, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn(doing, "error", err)
	}
}

// Announce makes replies, in every process on this data directory, link to
// the dashboard at url for as long as this lab is open.
func (l *Lab) Announce(url string) error { return l.store.Announce(url) }

// Watch calls changed soon after any process changes the lab, until ctx ends
// or the lab closes.
func (l *Lab) Watch(ctx context.Context, changed func()) error {
	ctx, leave, err := l.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return l.store.Watch(ctx, 250*time.Millisecond, changed)
}
