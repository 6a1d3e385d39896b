package main

import (
	"encoding/json"
	"time"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "history", Short: "List records, newest first", Args: cobra.NoArgs,
		Example: "  qlab history --kind experiment --target Q0 --since 7d\n  qlab history --text 'bell noise'",
	}
	in := newInvocation(cmd, "history_list")
	var filter lab.Filter
	addFilterFlags(cmd, &filter)
	in.option(cmd, "limit", "int", "the most records to list (default 20)")
	in.option(cmd, "cursor", "string", "go on from the page before")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		encoded, err := json.Marshal(filter)
		if err == nil {
			err = json.Unmarshal(encoded, &in.arguments)
		}
		if err == nil {
			_, err = invoke(cmd.Context(), a, in, a.printHistory)
		}
		return err
	}
	return cmd
}

func (a *app) printHistory(page *lab.HistoryPage) {
	if len(page.Records) == 0 {
		a.printf("No records match.\n")
		return
	}
	rows := [][]string{{"id", "time", "kind", "type", "target", "status", "summary"}}
	for _, r := range page.Records {
		summary := []rune(r.Summary)
		if len(summary) > 72 {
			summary = append(summary[:71], '…')
		}
		when := r.Timestamp.Local().Format(time.DateTime)
		rows = append(rows, []string{r.ExperimentID, when, r.Kind, r.Type, r.Target, formatStatus(r), string(summary)})
	}
	a.printTable(rows)
	if page.NextCursor != nil {
		a.notef("There are more: add --cursor %s\n", *page.NextCursor)
	}
}
