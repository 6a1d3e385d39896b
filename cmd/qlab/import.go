package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) importCommand() *cobra.Command {
	var options lab.ImportOptions
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Add the records, calibration and progress of an archive", Args: cobra.ExactArgs(1),
		Long: "Import adds what an archive from `qlab export --format archive` has and this lab lacks.\n" +
			"Importing twice adds nothing, and a damaged archive changes nothing. FILE may be - for\nstandard input.",
	}
	cmd.Flags().BoolVar(&options.TakeDevice, "take-device", false, "put the archive's device and calibration in force even if this lab has its own")
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		archive, name := a.stdin, "standard input"
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			archive, name = file, args[0]
		}
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			added, err := l.Import(cmd.Context(), archive, options)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return report(a, *asJSON, added, a.printImported)
		})
	}
	return cmd
}

func (a *app) printImported(added *lab.Imported) {
	a.printf("Imported %s, %s, %s and progress on %s.\n", count(added.Records, "record"), count(added.Arrays, "array"),
		count(added.Calibrations, "calibration version"), count(added.Progress, "exercise"))
	if added.Skipped > 0 {
		a.printf("The lab already had %s.\n", count(added.Skipped, "record"))
	}
	if added.KeptInstrument {
		a.printf("This lab has its own calibration of the instrument, which stays in force: --take-device takes the archive's.\n")
	}
	if added.KeptDevice {
		a.printf("This lab has its own device and calibration, which stay in force: --take-device takes the archive's.\n")
	}
}
