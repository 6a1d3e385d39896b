package main

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve the tools over MCP on standard input and output", Args: cobra.NoArgs,
		Long: "Serve the tools over MCP on standard input and output. An MCP client starts this command\n" +
			"itself; qlab install registers it with one.",
	}
	groups, attempt := addToolsFlag(cmd), addAttemptFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A client that vanishes must not kill the process before it has closed the lab.
		signal.Ignore(syscall.SIGPIPE)
		a.config.RunsQueue = true
		return a.withAttemptOrCaller(cmd.Context(), attempt, func(caller lab.Caller) error {
			server, err := mcpserver.New(caller, *groups...)
			if err != nil {
				return usageError{err}
			}
			// On a signal, closing the lab is what stops its runs: they are then
			// recorded as interrupted, and not as cancelled by their client.
			ended := make(chan error, 1)
			go func() { ended <- server.ServeStdio(context.WithoutCancel(cmd.Context()), a.stdin, a.stdout) }()
			select {
			case err := <-ended:
				return err
			case <-cmd.Context().Done():
				return nil
			}
		})
	}
	return cmd
}

func addToolsFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringSlice("tools", nil,
		"offer only these `groups` (qca, circuits, tutor, history, calibration, jobs, instrument) and single tools over MCP; -NAME withholds one")
}
