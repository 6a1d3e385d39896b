package experiments

import (
	"fmt"
	"slices"
)

// catalogue holds the built-in experiments, each after those that it needs: a
// tune-up runs them in this order. Each is declared in a file of its own.
var catalogue = []*experiment{
	resonatorSpectroscopy, qubitSpectroscopy, rabiOscillation, ramseyMeasurement, dragCalibration, fineAmplitude,
	readoutOptimization, readoutDiscrimination, t1Measurement, hahnEcho, randomizedBenchmarking,
	czChevron, czConditionalPhase, zzInteraction, twoQubitRB,
}

// find returns a built-in experiment.
func find(name string) (*experiment, error) {
	var names []string
	for _, e := range catalogue {
		if e.name == name {
			return e, nil
		}
		names = append(names, e.name)
	}
	return nil, fmt.Errorf("there is no experiment %s; %s", quote(name), choices(name, names))
}

// Catalogue lists the built-in experiments, in the order that a tune-up first needs them.
func Catalogue() []Schema {
	schemas := make([]Schema, len(catalogue))
	for i, e := range catalogue {
		schemas[i] = e.schema()
	}
	return schemas
}

// Lookup returns the schema of the built-in experiment with that name.
func Lookup(name string) (Schema, bool) {
	e, err := find(name)
	if err != nil {
		return Schema{}, false
	}
	return e.schema(), true
}

// A Registry is the experiments that a lab offers. Its zero value holds the
// built-in ones. It is never changed in place.
type Registry struct{ added []Entry }

// An Entry is one experiment of a [Registry].
type Entry struct {
	Schema
	// Source says where it is defined: "built-in", or a file.
	Source string
	// BuiltIn names the built-in experiment that simulates it and fits its data.
	// It is empty if there is none.
	BuiltIn string
}

// With returns the registry with one more experiment. One that has a built-in
// experiment's name takes its place in the list, and is simulated and fitted by
// it unless it names another.
func (r Registry) With(entry Entry) (Registry, error) {
	for _, other := range r.added {
		if other.Name == entry.Name {
			return r, fmt.Errorf("the experiment %s is already defined in %s", quote(entry.Name), other.Source)
		}
	}
	_, sharesName := Lookup(entry.Name)
	if sharesName && entry.BuiltIn == "" {
		entry.BuiltIn = entry.Name
	}
	if entry.BuiltIn != "" {
		e, err := find(entry.BuiltIn)
		if err != nil {
			return r, err
		}
		entry.Plot = e.plot
	}
	return Registry{append(slices.Clip(r.added), entry)}, nil
}

// Entries lists the built-in experiments, and then the others as they were added.
func (r Registry) Entries() []Entry {
	var entries []Entry
	for _, schema := range Catalogue() {
		entries = append(entries, Entry{Schema: schema, Source: "built-in", BuiltIn: schema.Name})
	}
	for _, entry := range r.added {
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == entry.Name })
		if i < 0 {
			entries = append(entries, entry)
		} else {
			entries[i] = entry
		}
	}
	return entries
}

// Lookup returns the experiment with that name.
func (r Registry) Lookup(name string) (Entry, bool) {
	for _, entry := range r.Entries() {
		if entry.Name == name {
			return entry, true
		}
	}
	return Entry{}, false
}
