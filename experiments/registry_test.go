package experiments

import "testing"

func TestARegistryGrowsWithoutChangingTheOneBefore(t *testing.T) {
	var builtIn Registry
	extended := builtIn
	for _, entry := range []Entry{
		{Schema: Schema{Name: "t1_measurement"}, Source: "t1.py"},
		{Schema: Schema{Name: "fast_rabi"}, Source: "rabi.py", BuiltIn: "rabi_oscillation"},
		{Schema: Schema{Name: "fridge"}, Source: "fridge.py"},
	} {
		var err error
		if extended, err = extended.With(entry); err != nil {
			t.Fatal(err)
		}
	}
	if len(builtIn.Entries()) != len(catalogue) || len(extended.Entries()) != len(catalogue)+2 {
		t.Errorf("there are %d entries before, and %d after", len(builtIn.Entries()), len(extended.Entries()))
	}
	for name, want := range map[string]string{"t1_measurement": "t1_measurement", "fast_rabi": "rabi_oscillation", "fridge": ""} {
		entry, ok := extended.Lookup(name)
		if !ok || entry.BuiltIn != want || entry.Source == "built-in" || (entry.Plot.Kind == "") != (want == "") {
			t.Errorf("%s is %+v", name, entry)
		}
	}
	_, err := extended.With(Entry{Schema: Schema{Name: "fridge"}})
	expectError(t, err, "already defined in fridge.py")
	_, err = extended.With(Entry{Schema: Schema{Name: "slow_rabi"}, BuiltIn: "rabi_osillation"})
	expectError(t, err, "did you mean rabi_oscillation")
}
