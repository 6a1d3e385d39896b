// Command qlab is a quantum experiment lab: it runs OpenQASM circuits, rehearses
// qubit calibration and teaches quantum computing, for people and their agents.
//
// It exits with 0 on success, 1 on a refusal, an invalid circuit or a failed
// run, and 2 on wrong usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// A usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A runError comes from a command's own work. Any other error is cobra's, and
// so about usage.
type runError struct{ error }

func main() {
	log.SetFlags(0)
	log.SetPrefix("qlab: ")
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.main(untilSignal(), os.Args[1:]))
}

// untilSignal ends at the first Ctrl-C or SIGTERM. A second one ends the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel()
	}()
	return ctx
}

func (a *app) main(ctx context.Context, args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			a.notef("qlab: internal error: %v; this is a fault in qlab\n", cause)
			status = exitFailure
		}
	}()
	root := a.rootCommand()
	markRunErrors(root)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	failure, failed := errors.AsType[runError](err)
	switch {
	case err == nil:
		return 0
	case !failed:
		a.notef("qlab: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	case !errors.Is(failure.error, errReported):
		a.notef("qlab: %v\n", err)
		a.printUnsentRefusal(cmd, failure.error)
	}
	return exitFailure
}

// printUnsentRefusal gives --json its reply when the command was refused before it called its tool.
func (a *app) printUnsentRefusal(cmd *cobra.Command, err error) {
	asJSON, _ := cmd.Flags().GetBool("json") // false for a command without the flag
	refusal, refused := errors.AsType[*lab.Error](err)
	if asJSON && refused {
		_ = a.printJSON(refusal.JSON()) // the command has failed already
	}
}

func markRunErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := run(cmd, args)
			if _, usage := errors.AsType[usageError](err); err == nil || usage {
				return err
			}
			return runError{err}
		}
	} else if cmd.HasParent() && cmd.HasSubCommands() {
		// Left alone, cobra answers a wrong subcommand with help and success.
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		markRunErrors(sub)
	}
}
