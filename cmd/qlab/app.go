package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/remote"
)

// An app holds the standard streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	config  lab.Config
	baseURL string
}

func (a *app) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.config.DataDir, "data-dir", "", "the `directory` of lab.db (default $QCA_DATA_DIR, else the user's data directory)")
	flags.StringVar(&a.baseURL, "base-url", "", "send the tools to the server at this `URL`, with $QLAB_TOKEN (default $QCA_BASE_URL)")
	flags.BoolVar(&a.config.F32, "f32", false, "make single precision the default")
	flags.IntVar(&a.config.MaxQubits, "max-qubits", 28, "the widest circuit accepted")
	flags.Var(&sizeFlag{bytes: &a.config.MaxMemory}, "max-memory",
		"the most memory that runs may take together, such as 8GiB (default: what is free)")
	flags.DurationVar(&a.config.MaxTime, "max-time", 0, "stop any call or background run after this `duration`, such as 90s or 2h (default: no limit)")
	flags.StringVar(&a.config.Lessons, "lessons", "", "add the lessons in this `directory` to the course (default $QLAB_LESSONS)")
	a.addScriptFlags(flags)
}

// remoteURL is the server that the tools go to, or "" for the local lab.
func (a *app) remoteURL() string { return cmp.Or(a.baseURL, os.Getenv("QCA_BASE_URL")) }

// withCaller gives use the local lab, or a client of the remote one.
func (a *app) withCaller(ctx context.Context, use func(lab.Caller) error) error {
	if a.remoteURL() == "" {
		return a.withLab(ctx, func(l *lab.Lab) error { return use(l) })
	}
	client, err := remote.New(a.remoteURL(), os.Getenv("QLAB_TOKEN"))
	if err != nil {
		return err
	}
	return use(client)
}

// withLab is for what only the lab's own machine may do.
func (a *app) withLab(ctx context.Context, use func(*lab.Lab) error) error {
	if a.remoteURL() != "" {
		return errors.New("this command works on a local lab only: run it on the server's machine, without --base-url or QCA_BASE_URL")
	}
	if a.config.MaxQubits < 1 {
		return usagef("--max-qubits must be at least 1")
	}
	if a.config.MaxTime < 0 {
		return usagef("--max-time must not be negative")
	}
	limitHeap(a.config.MaxMemory)
	config := a.config
	config.Lessons = cmp.Or(config.Lessons, os.Getenv("QLAB_LESSONS"))
	config.Scripts = a.scriptConfig()
	var err error
	if config.DataDir, err = a.dataDir(); err != nil {
		return err
	}
	l, err := lab.Open(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(use(l), l.Close())
}

// limitHeap makes the garbage collector keep the process near --max-memory. Left
// alone, it lets the heap grow to twice what is in use.
func limitHeap(maxMemory int64) {
	const minHeap = 64 << 20 // below this an idle server would collect all the time
	if maxMemory > 0 {
		debug.SetMemoryLimit(min(max(maxMemory, minHeap), debug.SetMemoryLimit(-1)))
	}
}

func (a *app) dataDir() (string, error) {
	if a.config.DataDir != "" {
		return a.config.DataDir, nil
	}
	return defaultDataDir(runtime.GOOS, os.Getenv)
}

func defaultDataDir(goos string, getenv func(string) string) (string, error) {
	switch home := getenv("HOME"); {
	case getenv("QCA_DATA_DIR") != "":
		return getenv("QCA_DATA_DIR"), nil
	case getenv("XDG_DATA_HOME") != "":
		return filepath.Join(getenv("XDG_DATA_HOME"), "qlab"), nil
	case goos == "windows" && getenv("LOCALAPPDATA") != "":
		return filepath.Join(getenv("LOCALAPPDATA"), "qlab"), nil
	case goos == "darwin" && home != "":
		return filepath.Join(home, "Library", "Application Support", "qlab"), nil
	case goos != "windows" && home != "":
		return filepath.Join(home, ".local", "share", "qlab"), nil
	}
	return "", errors.New("cannot find a home directory to keep the lab in: give --data-dir or set QCA_DATA_DIR")
}
