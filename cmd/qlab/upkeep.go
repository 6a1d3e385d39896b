package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qlab/qlab/lab"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Copy the database, even while it is in use", Args: cobra.ExactArgs(1),
		Long: "Backup copies the lab as it is at one moment. To restore it, copy FILE to lab.db in an\nempty data directory.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLab(cmd.Context(), func(l *lab.Lab) error {
				if err := l.Backup(cmd.Context(), args[0]); err != nil {
					return err
				}
				info, err := os.Stat(args[0])
				if err == nil {
					a.printf("Backed up to %s (%s).\n", args[0], formatBytes(info.Size()))
				}
				return err
			})
		},
	}
}

func (a *app) pruneCommand() *cobra.Command {
	var request lab.PruneRequest
	var all bool
	cmd := &cobra.Command{
		Use: "prune [ID...]", Short: "Delete old records or their arrays, and return the disk space",
		Long: "Prune deletes the records that match. It spares those that are unfinished, and those that a\n" +
			"calibration was taken from. Calibration and learners' progress stay.",
		Example: "  qlab prune --older-than 30d --arrays-only\n  qlab prune --kind validation --dry-run",
	}
	flags := cmd.Flags()
	addFilterFlags(cmd, &request.Filter)
	flags.StringVar(&request.Until, "older-than", "", "only records older than this `age`, such as 12h, 30d or 8w")
	flags.BoolVar(&all, "all", false, "every record, where no filter is given")
	flags.BoolVar(&request.ArraysOnly, "arrays-only", false, "delete only the arrays, and keep the records with their results")
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would be deleted, and delete nothing")
	cmd.MarkFlagsMutuallyExclusive("older-than", "until")
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		if _, err := time.Parse(time.DateOnly, request.Until); err == nil && flags.Changed("older-than") {
			request.Until += "T00:00:00Z" // as --until, a date would take in its whole day
		}
		if name := blankFlag(cmd); name != "" {
			return usagef("--%s is empty, and so would match every record", name)
		}
		request.IDs = ids
		if len(ids) == 0 && request.Filter == (lab.Filter{}) && !all && !request.DryRun {
			return usagef("say what to prune: --older-than 30d, another filter, ids, or --all")
		}
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			pruned, err := l.Prune(cmd.Context(), request)
			if err != nil {
				return err
			}
			return report(a, *asJSON, pruned, func(p *lab.Pruned) { a.printPruned(request, p) })
		})
	}
	return cmd
}

// blankFlag names a flag that was given no text, as by an unset shell variable.
func blankFlag(cmd *cobra.Command) (name string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			name = flag.Name
		}
	})
	return name
}

func (a *app) printPruned(request lab.PruneRequest, p *lab.Pruned) {
	verb, arrays := "Deleted", fmt.Sprintf("%s (%s)", count(p.Arrays, "array"), formatBytes(p.ArrayBytes))
	if request.DryRun {
		verb = "Would delete"
	}
	if request.ArraysOnly {
		a.printf("%s %s of %s.\n", verb, arrays, count(p.Records, "record"))
	} else {
		a.printf("%s %s and %s.\n", verb, count(p.Records, "record"), arrays)
	}
	if p.Kept > 0 {
		a.printf("Spared %s: unfinished, or the source of a calibration.\n", count(p.Kept, "record"))
	}
	if !request.DryRun {
		a.printf("The lab takes %s; it took %s.\n", formatBytes(p.BytesAfter), formatBytes(p.BytesBefore))
	}
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the database's integrity and every checksum", Args: cobra.NoArgs}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			checkup, err := l.Doctor(cmd.Context())
			if err == nil {
				err = report(a, *asJSON, checkup, a.printCheckup)
			}
			if err == nil && !checkup.OK {
				err = errors.New("the lab is damaged: restore a backup, or delete damaged arrays with `qlab prune ID --arrays-only` " +
					"and import them again from an archive")
			}
			return err
		})
	}
	return cmd
}

func (a *app) printCheckup(c *lab.Checkup) {
	a.printf("%s: %s, %s\n", c.Path, count(c.Records, "record"), formatBytes(c.Bytes))
	for _, check := range c.Checks {
		verdict := "ok"
		if len(check.Problems) > 0 {
			verdict = "FAILED"
		}
		a.printf("  %-6s  %s\n", verdict, check.Name)
		for _, problem := range check.Problems {
			a.printf("          %s\n", problem)
		}
	}
}

func addJSONFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

// report prints the result of a command that is not a tool.
func report[R any](a *app, asJSON bool, result R, forPeople func(R)) error {
	if !asJSON {
		forPeople(result)
		return nil
	}
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return a.printJSON(text)
}

func formatBytes(n int64) string {
	size, unit := float64(n), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1000 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%.3g %s", size, unit)
}
