// Fill tops a data directory up with made-up records, for benchmarks:
//
//	go run ./lab/internal/synthetic/fill -n 1000000 DIR
package main

import (
	"flag"
	"log"

	"github.com/qlab/qlab/lab/internal/synthetic"
)

func main() {
	n := flag.Int("n", 1_000_000, "how many records the lab is to hold")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: fill [-n RECORDS] DIR")
	}
	if err := synthetic.Fill(flag.Arg(0), *n); err != nil {
		log.Fatal(err)
	}
}
