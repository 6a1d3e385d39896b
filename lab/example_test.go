package lab_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/qlab/qlab/lab"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "lab")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	l, err := lab.Open(ctx, lab.Config{DataDir: dir})
	if err != nil {
		log.Fatal(err)
	}
	defer l.Close()

	var run lab.CircuitReply
	err = lab.Ask(ctx, l, "run_circuit", map[string]any{
		"circuit": `OPENQASM 3.0; include "stdgates.inc"; qubit[2] q; x q[0];`,
		"shots":   100,
	}, &run)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Counts)

	page, err := l.History(ctx, lab.HistoryQuery{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Records[0].Summary)
	// Output:
	// map[01:100]
	// 2 qubits, 1 gate, 100 shots: always 01
}
