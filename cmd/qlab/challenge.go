package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) challengeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "challenge", Short: "List the scored calibration challenges, and review attempts at them",
		Long: "An agent attempts a challenge through qlab mcp --challenge ID --seed N.",
	}
	cmd.AddCommand(a.challengeListCommand(), a.challengeScoresCommand(), a.challengeShowCommand(), a.challengeBaselineCommand())
	return cmd
}

func (a *app) challengeListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the challenges", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return a.printValue(map[string]any{"challenges": lab.Challenges()})
		}
		rows := [][]string{{"challenge", "qubits", "budget", "title"}}
		for _, c := range lab.Challenges() {
			rows = append(rows, []string{c.ID, strconv.Itoa(c.Qubits), fmt.Sprintf("%g s", c.BudgetSeconds), c.Title})
		}
		a.printTable(rows)
		return nil
	}
	return cmd
}

func (a *app) challengeScoresCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "scores", Short: "Show the attempts by client and challenge", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the scores, and every attempt, as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			board, err := l.Scoreboard(cmd.Context())
			switch {
			case err != nil:
				return err
			case *asJSON:
				return a.printValue(board)
			case len(board.Scores) == 0:
				a.printf("No attempt has ended yet. An agent makes one through qlab mcp --challenge ID --seed N.\n")
				return nil
			}
			rows := [][]string{{"client", "challenge", "attempts", "interrupted", "mean", "best"}}
			for _, s := range board.Scores {
				rows = append(rows, []string{
					s.Agent(), s.ChallengeID, strconv.Itoa(s.Attempts), strconv.Itoa(s.Unfinished), fmt.Sprintf("%.1f", s.Mean), fmt.Sprintf("%.1f", s.Best),
				})
			}
			a.printTable(rows)
			return nil
		})
	}
	return cmd
}

func (a *app) challengeShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show an attempt's steps, with its seed and the truth once it has ended", Args: cobra.ExactArgs(1)}
	asJSON := cmd.Flags().Bool("json", false, "print the attempt as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			report, err := l.AttemptReport(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case *asJSON:
				return a.printValue(report)
			}
			a.printAttempt(report)
			return nil
		})
	}
	return cmd
}

func (a *app) printAttempt(r *lab.AttemptReport) {
	a.printf("%s, by %s: %s\n", r.ChallengeID, r.Client, r.Summary)
	if r.Truth != nil {
		a.printf("seed %d\n", r.Truth.Seed)
		if r.Truth.Answer != "" {
			a.printf("the right diagnosis is %q\n", r.Truth.Answer)
		}
	}
	rows := [][]string{nil}
	for _, c := range r.Criteria {
		rows = append(rows, []string{c.Name, fmt.Sprintf("%g of %g", c.Points, c.MaxPoints), c.Detail})
	}
	a.printTable(rows)
	rows = [][]string{nil}
	for _, step := range r.Steps {
		for _, v := range step.Stored {
			text := strings.TrimSpace(fmt.Sprintf("%s = %.7g %s", v.Name, v.Value, v.Unit))
			if v.Truth != nil {
				text += fmt.Sprintf(" (truth %.7g)", *v.Truth)
			}
			rows = append(rows, []string{"", "  stored", v.Target, text})
		}
		if step.ExperimentID != "" {
			rows = append(rows, []string{fmt.Sprintf("%.1f s", step.StartSeconds), step.Type, step.Target, step.Summary})
		}
	}
	a.printTable(rows)
}

// attemptFlags make qlab mcp serve one attempt.
type attemptFlags struct {
	cmd       *cobra.Command
	challenge string
	seed      uint64
	raw       bool
}

func addAttemptFlags(cmd *cobra.Command) *attemptFlags {
	f := &attemptFlags{cmd: cmd}
	cmd.Flags().StringVar(&f.challenge, "challenge", "", "serve one attempt at the challenge with this `ID`, on a device of its own")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "the `number` that draws the challenge's instance (default: a random one)")
	cmd.Flags().BoolVar(&f.raw, "raw", false, "withhold the challenge's fits, verdicts and suggestions")
	return f
}

// withAttemptOrCaller is withCaller, unless the flags ask for an attempt.
func (a *app) withAttemptOrCaller(ctx context.Context, f *attemptFlags, use func(lab.Caller) error) error {
	flags := f.cmd.Flags()
	if !flags.Changed("challenge") {
		if flags.Changed("seed") || f.raw {
			return usagef("--seed and --raw belong to an attempt: give --challenge too")
		}
		return a.withCaller(ctx, use)
	}
	if !flags.Changed("seed") {
		f.seed = rand.Uint64N(1 << 53)
	}
	a.config.RunsQueue = false // the process ends with the attempt
	return a.withLab(ctx, func(l *lab.Lab) error {
		attempt, err := l.StartAttempt(ctx, f.challenge, f.seed, f.raw)
		if err != nil {
			return err
		}
		return errors.Join(use(attempt), attempt.Close())
	})
}
