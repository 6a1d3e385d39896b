package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/cmd/qlab/internal/atomicfile"
	"github.com/qlab/qlab/lab"
)

func (a *app) exportCommand() *cobra.Command {
	var request lab.ExportRequest
	var output string
	cmd := &cobra.Command{
		Use: "export [ID...]", Short: "Write records, one record or one array for other programs",
		Long: "With filters or several IDs, export writes a row for each record, oldest first, as csv, jsonl\n" +
			"or parquet, or an archive for `qlab import`. With one ID it writes that record as json, its\n" +
			"arrays as npz or csv, its source as qasm, or its plot as png or svg.",
		Example: "  qlab export --kind experiment --since 7d -o week.parquet\n  qlab export ID --array statevector -o state.npy\n" +
			"  qlab export --format archive -o lab.qlab",
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write this `file`, whole or not at all, instead of standard output")
	cmd.Flags().StringVarP(&request.Format, "format", "f", "",
		"csv, jsonl, parquet, archive, json, npz, npy, qasm, png or svg (default by the file's extension, else csv, json or npy)")
	cmd.Flags().StringVar(&request.Array, "array", "", "only the record's array of this `name`")
	addFilterFlags(cmd, &request.Filter)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case slices.Contains(args, ""): // an unset shell variable must not export the whole lab
			return usagef("a record's id is empty")
		case len(args) == 1:
			request.ID = args[0]
		default:
			request.IDs = args
		}
		if request.Format == "" {
			request.Format = filepath.Ext(output)
		}
		return a.export(cmd.Context(), request, output)
	}
	return cmd
}

func (a *app) export(ctx context.Context, request lab.ExportRequest, output string) error {
	file, err := request.File()
	toStdout := output == "" || output == "-"
	switch {
	case err != nil:
		return usageError{err}
	case toStdout && file.Binary && terminalWidth(a.stdout) > 0:
		return usagef("%s is not text: add -o %s, or send it to a pipe", file.Format, file.Name)
	case !toStdout && isDatabase(output):
		return fmt.Errorf("%s belongs to a lab's database: choose another name", output)
	}
	return a.withCaller(ctx, func(caller lab.Caller) error {
		write := func(w io.Writer) error { return caller.(lab.Exporter).Export(ctx, w, request) }
		switch {
		case toStdout && terminalWidth(a.stdout) > 0:
			return write(harmlessWriter{a.stdout})
		case toStdout:
			return write(a.stdout)
		case file.Format == "archive":
			return atomicfile.Write(output, 0o600, write) // as private as the lab that it holds
		}
		return atomicfile.Write(output, 0o666, write)
	})
}

// isDatabase reports whether path, by any name, is a lab.db or its log.
func isDatabase(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name := filepath.Base(path)
	_, err := os.Stat(filepath.Join(filepath.Dir(path), "lab.db"))
	return name == "lab.db" || err == nil && (name == "lab.db-wal" || name == "lab.db-shm")
}

// A harmlessWriter keeps exported text from sending commands to a terminal.
type harmlessWriter struct{ io.Writer }

func (w harmlessWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, withoutControls(string(p)))
	return len(p), err
}
