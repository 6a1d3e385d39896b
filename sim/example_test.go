package sim_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

func bell() *circuit.Circuit {
	c := circuit.New(2, 2)
	c.Add("h", nil, 0)
	c.Add("cx", nil, 0, 1)
	c.Measure(0, 0)
	c.Measure(1, 1)
	return c
}

func ExampleRun() {
	result, err := sim.Run(context.Background(), bell(), sim.Options{Shots: 1000, Seed: 1, KeepState: true})
	if err != nil {
		log.Fatal(err)
	}
	defer result.State.Release()
	amplitudes := make([]complex128, result.State.Len())
	result.State.Read(amplitudes, 0)
	fmt.Println(result.Outcomes, result.Counts[0]+result.Counts[1])
	fmt.Printf("%.3f\n", amplitudes)
	// Output:
	// [00 11] 1000
	// [(0.707+0.000i) (0.000+0.000i) (0.000+0.000i) (0.707+0.000i)]
}

func ExampleParseObservable() {
	energy, err := sim.ParseObservable("0.5*XX - 2 Y0 Y1 + ZI", 2)
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(context.Background(), bell(), sim.Options{Observables: []sim.Observable{energy}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Expectations)
	// Output: [2.500]
}

func ExampleProbabilities() {
	// A qubit in |1⟩ decays with a chance of one in five.
	decay := []circuit.Matrix{{1, 0, 0, complex(math.Sqrt(0.8), 0)}, {0, complex(math.Sqrt(0.2), 0), 0, 0}}
	c := circuit.New(1, 0)
	c.Add("x", nil, 0)
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Noise, Qubits: []int{0}, Block: &circuit.Block{Kraus: decay}})
	probabilities, err := sim.Probabilities(context.Background(), c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", probabilities["0"], probabilities["1"])
	// Output: 0.20 0.80
}

func ExampleBranches() {
	branches, err := sim.Branches(context.Background(), bell(), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range branches {
		fmt.Printf("%.1f %02b %.0f\n", b.Probability, b.Bits[0], b.State)
	}
	// Output:
	// 0.5 00 [(1+0i) (0+0i) (0+0i) (0+0i)]
	// 0.5 11 [(0+0i) (0+0i) (0+0i) (1+0i)]
}
