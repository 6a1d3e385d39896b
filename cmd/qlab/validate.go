package main

import (
	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "validate FILE", Short: "Check an OpenQASM program without running it", Args: cobra.ExactArgs(1),
		Long: "Check an OpenQASM 2 or 3 program without running it. FILE may be - for standard input.",
	}
	in := newInvocation(cmd, "validate_circuit")
	in.addInputFlag(cmd)
	in.addBackendFlag(cmd)
	in.addLabelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.readProgram(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		a.setProgram(in, p)
		return invokeRun(cmd.Context(), a, in, func(reply *lab.ValidationReply) {
			a.printDiagnostics(p, reply.Diagnostics)
			if reply.IsValid {
				a.printf("%s is valid: %s, %s, depth %d\n", p.name, count(reply.NumQubits, "qubit"), count(reply.NumGates, "gate"), reply.Depth)
			} else {
				a.printf("%s is invalid\n", p.name)
			}
		})
	}
	return cmd
}
