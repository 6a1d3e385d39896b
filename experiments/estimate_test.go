package experiments

import "testing"

func TestEstimateShowsTheDigitsThatItsErrorAllows(t *testing.T) {
	for want, estimate := range map[string]Estimate{
		"52.31 ± 0.74 µs":           {52.3141, 0.7391, "µs"},
		"4.9012346 ± 0.0000021 GHz": {4.90123456, 2.1e-6, "GHz"},
		"12346 ± 230":               {12345.6, 230, ""},
		"0.25":                      {0.25, 0, ""},
		"1 ± 1e-30":                 {1, 1e-30, ""},
		"3e+20 ± 5e+21":             {3e20, 5e21, ""},
	} {
		if got := estimate.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
