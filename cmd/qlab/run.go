package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

// histogramRows is how many outcomes a histogram has, unless --limit says.
const histogramRows = 32

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run FILE", Short: "Run an OpenQASM program and show its counts", Args: cobra.ExactArgs(1),
		Long: "Run an OpenQASM 2 or 3 program and show its counts. FILE may be - for standard input.\n" +
			"In an outcome the first declared bit is rightmost.",
		Example: "  qlab run bell.qasm --shots 4000\n  qlab run ansatz.qasm --input theta=0.4 --observable 'ZZ + 0.5*XI'\n" +
			"  qlab run bell.qasm --noise 'depolarizing p=0.01 gates=cx' --noise 'readout p=0.02'",
	}
	in := newInvocation(cmd, "run_circuit")
	in.addCircuitFlags(cmd)
	withState := cmd.Flags().Bool("statevector", false, "show the state before the final measurements")
	in.option(cmd, "store-statevector", "bool", "keep the statevector in the record, even above 20 qubits")
	in.option(cmd, "limit", "int", "the most outcomes or amplitudes to show")
	in.addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.readProgram(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		a.setProgram(in, p)
		in.arguments["return_statevector"] = *withState
		if !in.json && in.arguments["limit"] == nil && !*withState {
			in.arguments["limit"] = histogramRows
		}
		return invokeRun(cmd.Context(), a, in, func(reply *lab.CircuitReply) {
			for _, warning := range reply.Warnings {
				a.notef("%s: warning: %s\n", p.name, warning)
			}
			a.printCircuitResults(reply.CircuitResults, reply.Shots)
			a.printf("%s, %s, %s in %s ms%s, seed %d\n", count(reply.NumQubits, "qubit"), count(reply.NumGates, "gate"),
				count(reply.Shots, "shot"), humanize.FtoaWithDigits(reply.ExecutionTimeMS, 2), howItRan(reply), reply.Seed)
		})
	}
	return cmd
}

func (in *invocation) addCircuitFlags(cmd *cobra.Command) {
	in.option(cmd, "shots", "int", "how many times to run and measure (default 1024)")
	in.addBackendFlag(cmd)
	in.addNoiseFlag(cmd)
	in.option(cmd, "max-bond", "int", "let the backend mps truncate its bonds to this dimension")
	in.option(cmd, "store-shots", "bool", "keep each shot's bits, in order, as the array shots")
	in.option(cmd, "precision", "string", "f64 or f32")
	in.addInputFlag(cmd)
	in.list(cmd, "observable", "observables", "a Pauli `sum` whose expectation value is wanted; may be repeated")
	in.option(cmd, "gradient", "bool", "differentiate the observables by the inputs")
}

func (in *invocation) addBackendFlag(cmd *cobra.Command) {
	names := lab.Backends()
	in.option(cmd, "backend", "string", names[0]+" (the default), "+strings.Join(names[1:], ", "))
	_ = cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// howItRan is empty for a plain statevector.
func howItRan(reply *lab.CircuitReply) (text string) {
	if reply.Backend != "local_simulator" {
		text = " on " + reply.Backend
	}
	for _, part := range reply.Parts[min(len(reply.Parts), 1):] {
		text += fmt.Sprintf(" and %s (%s)", part.Backend, count(part.Qubits, "qubit"))
	}
	if reply.Noisy() {
		text += " by " + strings.ReplaceAll(reply.Method, "_", " ")
	}
	if reply.BondDimension > 0 {
		text += fmt.Sprintf(" with bond dimension %d", reply.BondDimension)
	}
	return text
}

func (a *app) printCircuitResults(r *lab.CircuitResults, shots int) {
	if len(r.Counts) > 0 {
		a.printHistogram("outcome", r.Counts, shots)
	}
	if left := r.NumOutcomes - len(r.Counts); left > 0 {
		a.printf("and %s; --limit shows more\n", count(left, "rarer outcome"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		a.printf("\n")
		a.printHistogram(name, r.Outputs[name], shots)
	}
	if len(r.Expectations) > 0 {
		rows := [][]string{{}, {"observable", "expectation"}}
		for i, key := range r.ExpectationKeys {
			text := fmt.Sprintf("% .10g", r.Expectations[key])
			if stderr := r.ExpectationErrors[i]; stderr > 0 {
				text = fmt.Sprintf("% .6g ± %.2g", r.Expectations[key], stderr)
			}
			rows = append(rows, []string{abbreviate(key), text})
		}
		a.printTable(rows)
	}
	a.printDerived(r)
	if r.Statevector != nil {
		a.printState(r)
	}
	a.printf("\n")
}

func (a *app) printHistogram(title string, counts map[string]int, shots int) {
	most := 1
	for _, n := range counts {
		most = max(most, n)
	}
	width := max(len("count"), len(strconv.Itoa(most)))
	rows := [][]string{{title, fmt.Sprintf("%*s", width, "count"), " share"}}
	for _, outcome := range slices.SortedFunc(maps.Keys(counts), shortFirst) {
		n := float64(counts[outcome])
		share := fmt.Sprintf("%5.1f%%", 100*n/float64(shots))
		rows = append(rows, []string{abbreviate(outcome), fmt.Sprintf("%*.0f", width, n), share, bar(n/float64(most), 32)})
	}
	a.printTable(rows)
}

// abbreviate keeps both ends of a text that is too long for a table's cell.
func abbreviate(text string) string {
	const maxEnd = 32
	if runes := []rune(text); len(runes) > 2*maxEnd+1 {
		return string(runes[:maxEnd]) + "…" + string(runes[len(runes)-maxEnd:])
	}
	return text
}

// shortFirst orders bitstrings and whole numbers alike.
func shortFirst(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func (a *app) printState(r *lab.CircuitResults) {
	rows := [][]string{{}, {strings.ReplaceAll(r.StatevectorOf, "_", " "), " amplitude", "probability"}}
	for i, z := range r.Statevector {
		if size := math.Hypot(z[0], z[1]); size >= 5e-7 {
			ket := fmt.Sprintf("|%0*b⟩", r.NumQubits, i)
			rows = append(rows, []string{ket, fmt.Sprintf("% .6f%+.6fi", z[0], z[1]), fmt.Sprintf("%.6f", size*size)})
		}
	}
	a.printTable(rows)
	if total := 1 << r.NumQubits; len(r.Statevector) < total {
		a.printf("from the first %d of %d amplitudes; qlab export gives them all\n", len(r.Statevector), total)
	}
}

// count writes a number with its noun: "1 qubit", "2 qubits".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
