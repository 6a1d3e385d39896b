package experiments

import "testing"

func TestEstimateShowsTheDigitsThatItsErrorAllows(t *testing.T) {
	for want, estimate := range map[string]Estimate{
		"52.31 ± 0.74 µs":           {Value: 52.3141, Stderr: 0.7391, Unit: "µs"},
		"4.9012346 ± 0.0000021 GHz": {Value: 4.90123456, Stderr: 2.1e-6, Unit: "GHz"},
		"12346 ± 230":               {Value: 12345.6, Stderr: 230, Unit: ""},
		"0.25":                      {Value: 0.25, Stderr: 0, Unit: ""},
		"1 ± 1e-30":                 {Value: 1, Stderr: 1e-30, Unit: ""},
		"3e+20 ± 5e+21":             {Value: 3e20, Stderr: 5e21, Unit: ""},
	} {
		if got := estimate.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
