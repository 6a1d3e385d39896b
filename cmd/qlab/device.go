package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

func (a *app) deviceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "device", Short: "Show, reset or age the simulated device"}
	cmd.AddCommand(a.deviceShowCommand(), a.deviceResetCommand(), a.deviceDriftCommand())
	return cmd
}

func (a *app) deviceShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show", Short: "Show the calibration, or the hidden truth", Args: cobra.NoArgs,
		Long: "Show the stored calibration, with a * on each stale value.\n" +
			"With --truth, show the hidden values instead: no tool and no route gives those.",
	}
	in := newInvocation(cmd, "get_calibration")
	in.arguments["limit"] = math.MaxInt32
	in.option(cmd, "qubit", "string", "only this `qubit` and its pairs")
	in.option(cmd, "device", "string", "simulated, which is the default, or instrument")
	in.option(cmd, "version", "int", "an earlier version of the calibration")
	truth := cmd.Flags().Bool("truth", false, "show the hidden truth")
	cmd.MarkFlagsMutuallyExclusive("truth", "qubit")
	cmd.MarkFlagsMutuallyExclusive("truth", "device")
	cmd.MarkFlagsMutuallyExclusive("truth", "version")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if device, _ := in.arguments["device"].(string); strings.EqualFold(device, "instrument") {
			_, err := invoke(cmd.Context(), a, in, a.printInstrument)
			return err
		}
		if !*truth {
			_, err := invoke(cmd.Context(), a, in, a.printCalibration)
			return err
		}
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			device, err := l.Device(cmd.Context())
			if err != nil {
				return err
			}
			return a.printTruth(device, in.json)
		})
	}
	return cmd
}

func (a *app) printCalibration(report *lab.CalibrationReport) {
	a.printf("calibration version %d (%s), device clock %.6g h\n", report.Version, report.Reason, report.Hours)
	stale := 0
	for _, values := range []map[string]map[string]experiments.Standing{report.Qubits, report.Pairs} {
		printValues(a, values, func(v experiments.Standing) string {
			if v.Stale {
				stale++
				return fmt.Sprintf("%.7g*", v.Value)
			}
			return fmt.Sprintf("%.7g", v.Value)
		})
	}
	if stale > 0 {
		a.printf("\n* stale: --json says why, and qlab tune-up measures them again\n")
	}
}

func (a *app) printTruth(device experiments.Device, asJSON bool) error {
	qubits, pairs := device.Truth()
	if asJSON {
		return a.printValue(map[string]any{"seed": device.Seed, "model": cmp.Or(device.Model, "default"), "hours": device.Hours, "qubits": qubits, "pairs": pairs})
	}
	a.printf("hidden truth of seed %d, device clock %.6g h\n", device.Seed, device.Hours)
	for _, values := range []map[string]map[string]float64{qubits, pairs} {
		printValues(a, values, func(x float64) string { return fmt.Sprintf("%.7g", x) })
	}
	return nil
}

func (a *app) printValue(value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return a.printJSON(text)
}

// printValues writes tables with a row for each quantity, and a column for each
// of a few qubits or pairs.
func printValues[V any](a *app, values map[string]map[string]V, format func(V) string) {
	const columns = 5
	targets := slices.SortedFunc(maps.Keys(values), shortFirst)
	for few := range slices.Chunk(targets, columns) {
		rows := [][]string{nil, append([]string{"", ""}, few...)}
		for _, q := range quantitiesIn(values[few[0]]) {
			row := []string{q.Name, q.Unit}
			for _, target := range few {
				row = append(row, format(values[target][q.Name]))
			}
			rows = append(rows, row)
		}
		a.printTable(rows)
	}
}

// truthUnits are those of the values that no calibration holds.
var truthUnits = map[string]string{
	"anharmonicity": "MHz", "dispersive_shift": "MHz", "coupling": "MHz",
	"charge_splitting": "MHz", "defect_detuning": "MHz", "spurious_mode_freq": "GHz", "resonator_asymmetry": "rad",
}

// quantitiesIn puts the calibration's own first, and then those that only the truth has.
func quantitiesIn[V any](values map[string]V) (present []experiments.Quantity) {
	rest := maps.Clone(values)
	for _, q := range experiments.Quantities() {
		if _, ok := rest[q.Name]; ok {
			present = append(present, q)
			delete(rest, q.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		present = append(present, experiments.Quantity{Name: name, Unit: truthUnits[name]})
	}
	return present
}

func (a *app) deviceResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reset --seed N", Short: "Replace the device with a new one", Args: cobra.NoArgs,
		Long: "Replace the device with the one that the seed gives, and set its clock to 0.\n" +
			"Records and earlier versions of the calibration stay.",
		Example: "  qlab device reset --seed 7 --uncalibrated\n  qlab device reset --seed 7 --model realistic",
	}
	seed := cmd.Flags().Uint64("seed", 0, "the number from which the hidden truth is drawn")
	qubits := cmd.Flags().Int("qubits", 5, "transmons in the line, up to 20")
	model := cmd.Flags().String("model", "default", "default, or realistic for the faults of a real chip and experiments that take time")
	uncalibrated := cmd.Flags().Bool("uncalibrated", false, "start from design values only")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	_ = cmd.MarkFlagRequired("seed") // fails only for a flag that does not exist
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			device := experiments.Device{Seed: *seed, Qubits: *qubits}
			if *model != "default" {
				device.Model = *model
			}
			version, err := l.ReplaceDevice(cmd.Context(), device, !*uncalibrated)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return a.printValue(map[string]any{"version": version, "qubits": *qubits, "model": *model, "calibrated": !*uncalibrated})
			case *uncalibrated:
				a.printf("New %d-qubit device, with design values only (calibration version %d). qlab tune-up calibrates it.\n", *qubits, version)
			default:
				a.printf("New %d-qubit device, calibrated (version %d).\n", *qubits, version)
			}
			return nil
		})
	}
	return cmd
}

func (a *app) deviceDriftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "drift --hours H", Short: "Advance the device's clock, so that it drifts and its calibration ages", Args: cobra.NoArgs,
	}
	hours := cmd.Flags().Float64("hours", 0, "how far to advance the clock")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	_ = cmd.MarkFlagRequired("hours") // fails only for a flag that does not exist
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			clock, err := l.DriftDevice(*hours)
			if err != nil {
				return err
			}
			if *asJSON {
				return a.printValue(map[string]any{"device_hours": clock})
			}
			a.printf("The device's clock reads %.6g h. qlab device show marks what is stale.\n", clock)
			return nil
		})
	}
	return cmd
}
