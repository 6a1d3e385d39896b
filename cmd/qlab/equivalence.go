package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) equivalenceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "equivalent FILE OTHER", Aliases: []string{"equivalence", "check-equivalence"}, Args: cobra.ExactArgs(2),
		Short: "Check that two programs are the same circuit",
		Long: "Check that two programs have the same unitary, up to a global phase, and the same final measurements.\n" +
			"The exit status is 0 only if they do.",
		Example: "  qlab equivalent original.qasm transpiled.qasm",
	}
	in := newInvocation(cmd, "check_equivalence")
	in.addInputFlag(cmd)
	in.option(cmd, "seed", "int", "make the random states repeatable")
	in.addLabelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var programs [2]program
		for i, argument := range []string{"circuit", "other"} {
			programs[i], err = a.readProgram(cmd.Context(), args[i])
			if err != nil {
				return err
			}
			in.arguments[argument] = programs[i].source
		}
		in.explain = func(refusal *lab.Error) bool { return a.explainEither(programs, refusal) }
		reply, err := invoke(cmd.Context(), a, in, a.printEquivalence)
		if err == nil && (reply.Equivalent == nil || !*reply.Equivalent) {
			return errReported
		}
		return err
	}
	return cmd
}

// explainEither shows a refusal's diagnostics in the program that has them.
func (a *app) explainEither(programs [2]program, refusal *lab.Error) bool {
	p := programs[0]
	if strings.HasPrefix(refusal.Message, "in other,") {
		p = programs[1]
		for i := range refusal.Diagnostics {
			if d := &refusal.Diagnostics[i]; d.File == "other" {
				d.File = ""
			}
		}
	}
	a.printDiagnostics(p, refusal.Diagnostics)
	return len(refusal.Diagnostics) > 0
}

func (a *app) printEquivalence(reply *lab.EquivalenceReply) {
	for _, warning := range reply.Warnings {
		a.notef("warning: %s\n", warning)
	}
	a.printf("%s: %s\n", reply.Verdict(), reply.Reason)
	if reply.GlobalPhase != nil {
		a.printf("global phase %.6f\n", *reply.GlobalPhase+0)
	}
	if example := reply.Counterexample; example != nil {
		if example.Input != "" {
			a.printf("they differ on the input %s\n", example.Input)
		} else {
			a.printf("they differ on the input that this prepares:\n\n%s\n", example.Preparation)
		}
		if example.Distance != nil {
			a.printf("where their states have the trace distance %.3g\n", *example.Distance)
		}
	}
	a.printReceipt(reply.Receipt)
}
