package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/cmd/qlab/internal/baseline"
	"github.com/qlab/qlab/lab"
)

type baselinePlan struct {
	seeds, firstSeed uint64
	raw              bool
}

func (a *app) challengeBaselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "baselines [CHALLENGE...]", Short: "Score the three built-in agents, to compare yours with",
		Long: "Attempt the challenges, or all of them, with three agents: one that does nothing, one that runs the\n" +
			"defaults and follows each suggestion, and a reference solver. The attempts are recorded like any other.",
		Example: "  qlab challenge baselines cold_start --seeds 5",
	}
	var plan baselinePlan
	cmd.Flags().Uint64Var(&plan.seeds, "seeds", 20, "how many seeds to attempt")
	cmd.Flags().Uint64Var(&plan.firstSeed, "first-seed", 1, "the first of them")
	cmd.Flags().BoolVar(&plan.raw, "raw", false, "withhold the fits")
	only := cmd.Flags().StringSlice("agents", nil, "only these `agents`: nothing, defaults, reference")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		agents := slices.DeleteFunc(baseline.Agents(), func(agent baseline.Agent) bool { return len(*only) > 0 && !slices.Contains(*only, agent.Name) })
		if plan.seeds == 0 || len(*only) > len(agents) {
			return usagef("--seeds must be at least 1, and --agents are among nothing, defaults and reference")
		}
		if len(ids) == 0 {
			for _, c := range lab.Challenges() {
				ids = append(ids, c.ID)
			}
		}
		return a.withLab(cmd.Context(), func(l *lab.Lab) error { return a.printBaselines(cmd.Context(), l, agents, ids, plan) })
	}
	return cmd
}

// printBaselines prints each row as soon as it is known, since the whole takes minutes.
func (a *app) printBaselines(ctx context.Context, l *lab.Lab, agents []baseline.Agent, ids []string, plan baselinePlan) error {
	printRow := func(title string, cell func(agent int) string) {
		a.printf("%-18s", title)
		for i := range agents {
			a.printf("%11s", cell(i))
		}
		a.printf("\n")
	}
	printRow("mean score", func(i int) string { return agents[i].Name })
	overall := make([]float64, len(agents))
	for _, id := range ids {
		means := make([]float64, len(agents))
		for i, agent := range agents {
			for n := range plan.seeds {
				score, err := attemptOnce(ctx, l, agent, id, plan.firstSeed+n, plan.raw)
				if err != nil {
					return err
				}
				means[i] += score / float64(plan.seeds)
			}
			overall[i] += means[i] / float64(len(ids))
		}
		printRow(id, func(i int) string { return fmt.Sprintf("%.1f", means[i]) })
	}
	printRow("all", func(i int) string { return fmt.Sprintf("%.1f", overall[i]) })
	return nil
}

func attemptOnce(ctx context.Context, l *lab.Lab, agent baseline.Agent, id string, seed uint64, raw bool) (float64, error) {
	attempt, err := l.StartAttempt(ctx, id, seed, raw)
	if err != nil {
		return 0, err
	}
	score, err := agent.Attempt(ctx, attempt)
	return score, errors.Join(err, attempt.Close())
}
