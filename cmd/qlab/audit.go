package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "Show or export the log of approvals, calibration changes and tokens", Args: cobra.NoArgs,
		Example: "  qlab audit\n  qlab audit --format csv > audit.csv",
	}
	limit := cmd.Flags().Int("limit", 50, "the most entries to show, newest first")
	format := cmd.Flags().StringP("format", "f", "", "export the whole log, oldest first, as csv or jsonl")
	asJSON := addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("format", "limit")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 1 {
			return usagef("--limit must be at least 1")
		}
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			if *format != "" {
				out := a.stdout
				if terminalWidth(out) > 0 {
					out = harmlessWriter{out}
				}
				return l.ExportAudit(cmd.Context(), out, *format)
			}
			entries, err := l.Audit(cmd.Context(), 0, *limit)
			if err != nil {
				return err
			} else if *asJSON {
				return a.printValue(map[string]any{"entries": entries})
			}
			a.printAudit(entries)
			return nil
		})
	}
	return cmd
}

func (a *app) printAudit(entries []lab.AuditEntry) {
	if len(entries) == 0 {
		a.printf("The audit log is empty.\n")
		return
	}
	rows := [][]string{{"time", "who", "action", "subject", "detail"}}
	for _, e := range entries {
		if e.Imported {
			e.Actor += " (imported)"
		}
		rows = append(rows, []string{e.Timestamp.Local().Format(time.DateTime), e.Actor, e.Action, e.Subject, e.Detail})
	}
	a.printTable(rows)
}
