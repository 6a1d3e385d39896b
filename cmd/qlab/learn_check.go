package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check [EXERCISE] FILE", Short: "Check your answer to an exercise", Args: cobra.RangeArgs(1, 2),
		Long: "Check your answer to an exercise. EXERCISE may be left out when the file is named after it.\n" +
			"FILE may be - for standard input. The exit status is 1 unless the answer passes.",
		Example: "  qlab learn check 1-1-a.qasm\n  qlab learn check 2-3-a bell.qasm",
	}
	in := newInvocation(cmd, "check_exercise")
	in.addLabelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[len(args)-1]
		p, err := a.readProgram(cmd.Context(), path)
		if err != nil {
			return err
		}
		a.setProgram(in, p)
		in.arguments["exercise_id"], in.arguments["learner"] = args[0], learnerOf(cmd)
		if len(args) == 1 {
			in.arguments["exercise_id"] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
			in.explain = func(refusal *lab.Error) bool {
				if refusal.Code == "UNKNOWN_EXERCISE" {
					a.notef("The file is not named after an exercise, so name one too, as in: qlab learn check 1-1-a %s\n", path)
				}
				return false
			}
		}
		return invokeRun(cmd.Context(), a, in, func(reply *lab.ExerciseReply) { a.printVerdict(p, reply) })
	}
	return cmd
}

func (a *app) printVerdict(p program, reply *lab.ExerciseReply) {
	a.printDiagnostics(p, reply.Diagnostics)
	if reply.ValidationError == "" {
		a.printf("%s\n", reply.Feedback)
	}
	switch {
	case !reply.Passed:
		a.printf("\n%s", plainText("Hint: "+reply.Hint, a.textWidth()))
		if reply.Mismatch != nil {
			a.printf("Step through it with: qlab learn explain %s\n", reply.ExperimentID)
		}
	case reply.NextExerciseID == "":
		a.printf("\nYou have solved every exercise of the course.\n")
	case reply.NextLessonID != "":
		a.printf("\nOn to another lesson: qlab learn lesson %s\n", reply.NextLessonID)
	default:
		a.printf("\nGo on with: qlab learn start %s\n", reply.NextExerciseID)
	}
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain FILE|ID", Short: "Step through a circuit, and show its state after each gate", Args: cobra.ExactArgs(1),
		Long: "Draw the circuit in a file or a record, and show its state after each gate. FILE may be - for standard input.\n" +
			"The record of a failed answer is followed on the input that it failed on.",
	}
	in := newInvocation(cmd, "explain_circuit")
	in.addInputFlag(cmd)
	in.option(cmd, "start", "int", "the first step to show")
	in.option(cmd, "steps", "int", "how many steps to show")
	in.option(cmd, "seed", "int", "decides the measurements made midway")
	withBloch := cmd.Flags().Bool("bloch", false, "show each qubit's Bloch vector too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Stat(args[0]); err != nil && args[0] != "-" && !strings.ContainsAny(args[0], `./\`) {
			in.arguments["experiment_id"] = args[0]
		} else if p, err := a.readProgram(cmd.Context(), args[0]); err != nil {
			return err
		} else {
			a.setProgram(in, p)
		}
		_, err := invoke(cmd.Context(), a, in, func(e *lab.Explanation) { a.printExplanation(e, *withBloch) })
		return err
	}
	return cmd
}

func (a *app) printExplanation(e *lab.Explanation, withBloch bool) {
	a.printf("%s\n\n", strings.TrimRight(e.Diagram, "\n"))
	steps := e.Steps
	if e.Final != nil {
		steps = append(steps, *e.Final)
	}
	var rows [][]string
	for _, step := range steps {
		rows = append(rows, []string{fmt.Sprint(step.Step), step.Operation, step.State.Ket + entangledText(e.Qubits, step.Entangled)})
		for q, b := range step.State.Bloch {
			if withBloch {
				rows = append(rows, []string{"", "", fmt.Sprintf("  %s  x % .3f  y % .3f  z % .3f", e.Qubits[q], b[0], b[1], b[2])})
			}
		}
	}
	a.printTable(rows)
	if e.NextStart > 0 {
		a.printf("Some of the %d steps are left out; --start %d goes on.\n", e.TotalSteps, e.NextStart)
	}
	for _, note := range e.Notes {
		a.printf("%s\n", note)
	}
}

func entangledText(names []string, groups [][]int) (text string) {
	for _, group := range groups {
		text += "   entangled:"
		for _, q := range group {
			text += " " + names[q]
		}
	}
	return text
}
