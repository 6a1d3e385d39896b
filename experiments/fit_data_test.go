package experiments

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func curveCSV(header string, xs []float64, y func(x float64) float64) string {
	text := fmt.Appendln(nil, header)
	for _, x := range xs {
		text = fmt.Appendf(text, "%g,%g\n", x, y(x))
	}
	return string(text)
}

func fitCSV(t testing.TB, name string, data Data, p params) (*Outcome, []Problem) {
	t.Helper()
	o, warnings, err := Fit(name, data, p)
	if err != nil {
		t.Fatalf("%v, in:\n%.400s", err, data.CSV)
	}
	return o, warnings
}

func TestFitsAgreeWithSciPy(t *testing.T) {
	var cases []struct {
		Experiment, CSV string
		Params          params
		Results         map[string]Estimate
		ReducedChi2     float64 `json:"reduced_chi2"`
	}
	text, err := os.ReadFile("../testdata/scipy_fits.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("cannot read the golden fits", err)
	}
	for _, c := range cases {
		o, _ := fitCSV(t, c.Experiment, Data{CSV: c.CSV}, c.Params)
		if !o.Fit.Good() {
			t.Errorf("%s: %s", c.Experiment, o.Fit.Reason)
		}
		for name, want := range c.Results {
			expectNear(t, c.Experiment+" "+name, o.Results[name].Value, want.Value, 0.01*want.Stderr)
			expectNear(t, c.Experiment+" the error of "+name, o.Results[name].Stderr, want.Stderr, 0.01*want.Stderr)
		}
		if c.ReducedChi2 > 0 {
			expectNear(t, c.Experiment+" reduced χ²", o.Fit.ReducedChi2, c.ReducedChi2, 0.002)
		}
	}
}

// A simulated run's own arrays, written as a file, must give its results again.
func TestEveryExperimentFitsItsOwnDataFromAFile(t *testing.T) {
	s := newSetup(t, 1, 2, true)
	for _, e := range catalogue {
		v, k := s.validate(e, nil)
		measured, err := e.measure(newBench(t.Context(), s, e, v, k, 1), v.Params)
		if err != nil {
			t.Fatal(err)
		}
		var csv []byte
		for _, c := range e.columns {
			csv = fmt.Appendf(csv, "%s %s;", c.name, c.unit)
		}
		for row := len(measured.columns[0]) - 1; row >= 0; row-- {
			csv = append(csv, '\n')
			for _, values := range measured.columns {
				csv = fmt.Appendf(csv, "%g;", values[row])
			}
		}
		o, warnings := fitCSV(t, e.name, Data{CSV: string(csv)}, v.Params)
		if !o.Fit.Good() || len(warnings) > 0 {
			t.Errorf("%s: %s %v", e.name, o.Fit.Reason, warnings)
		}
		for name, want := range e.outcome(measured, v.Params, k).Results {
			if name != "snr" { // of a noise that the file does not state
				expectNear(t, e.name+" "+name, o.Results[name].Value, want.Value, 2*want.Stderr)
			}
		}
	}
}

// decayRows writes a decay of 40 µs, with its delays multiplied by scale.
func decayRows(format string, scale float64) string {
	var text []byte
	for i, x := range between(0, 150, 13) {
		text = fmt.Appendf(text, format+"\n", round(x*scale, 9), 0.05+0.9*math.Exp(-x/40), i)
	}
	return string(text)
}

func TestFilesAsLabsSaveThem(t *testing.T) {
	plain := decayRows("%[1]g,%.5[2]f", 1)
	german := strings.NewReplacer(",", ";", ".", ",").Replace(plain)
	for name, data := range map[string]Data{
		"no header":        {CSV: plain},
		"Windows":          {CSV: "\ufeffsep=,\r\n" + strings.ReplaceAll("delay,p\n"+plain, "\n", "\r\n")},
		"decimal commas":   {CSV: "Zeit [µs];Besetzung\n" + german},
		"quoted commas":    {CSV: `"t","p"` + "\n" + strings.ReplaceAll(decayRows(`"%[1]g"|"%.5[2]f"`, 1), ".", ",")},
		"tabs":             {CSV: "t\tp\n" + strings.ReplaceAll(german, ";", "\t")},
		"spaces":           {CSV: "delay (ns)   excited population\n" + decayRows("%10[1]g   %.5[2]f", 1000)},
		"numpy":            {CSV: "# Q0, cooled\n# delay_s population\n" + decayRows("%.18[1]e %.18[2]e", 1e-6)},
		"titles and notes": {CSV: "T1 of Q0;;\nGain;3;4\n2026\n;;\nDelay / ms;P;\n# started\n\n" + decayRows("%[1]g;%.5[2]f;\n;;", 1e-3) + "mean;0.3\n"},
		"a row of units":   {CSV: "time,signal\nns,V\n" + decayRows("%[1]g,%.5[2]f", 1000)},
		"units in cells":   {CSV: "t,p\n" + decayRows("%[1]g ns,%.5[2]f V", 1000)},
		"thousands":        {CSV: "t (ns)\tp\n" + strings.Replace(decayRows("%.3[1]f\t%.5[2]f", 1), "0.000", "0", 1), Decimal: ","},
		"swapped columns":  {CSV: "population,delay_us\n" + decayRows("%.5[2]f,%[1]g", 1)},
		"pandas":           {CSV: ",a,qubit,b,gain\n" + decayRows("%[3]d,%[1]g,Q0,%.5[2]f,7", 1)},
		"errors":           {CSV: "t,err,p\n" + decayRows("%[1]g,0.01,%.5[2]f", 1)},
		"I and Q":          {CSV: "t,I,Q\n" + decayRows("%[1]g,%.5[2]f,-%.5[2]f", 1)},
		"gaps":             {CSV: "t,p\n" + plain + "160,\n170,NaN\n"},
		"joined files":     {CSV: "t,p\n" + plain + "t,p\n" + plain},
		"bare seconds":     {CSV: decayRows("%[1]g,%.5[2]f", 1e-6)},
		"whole numbers":    {CSV: strings.ReplaceAll(decayRows("%.0[1]f,0,%.5[2]f", 1000), ",0.", ","), XUnit: "ns", Decimal: "."},
		"x_unit":           {CSV: decayRows("%[1]g,%.5[2]f", 1000), XUnit: "ns"},
		"columns":          {CSV: "a,b,c\n" + decayRows("%[3]d,%.5[2]f,%[1]g", 1), Columns: []string{"C", "2"}},
	} {
		t.Run(name, func(t *testing.T) {
			o, _ := fitCSV(t, "t1_measurement", data, nil)
			expectNear(t, t1Time, o.Results[t1Time].Value, 40, 0.01)
			if points := len(o.Arrays[0].Values); points%13 != 0 || !o.Fit.Good() {
				t.Errorf("%d points: %s", points, o.Fit.Reason)
			}
		})
	}
}

func TestFilesThatCannotBeTrustedSayWhy(t *testing.T) {
	plain := decayRows("%[1]g,%.5[2]f", 1)
	for want, data := range map[string]Data{
		"may be decimal marks":       {CSV: strings.ReplaceAll(decayRows("%.1[1]f,%.5[2]f", 2), ".", ",")},
		"line 1 is ambiguous":        {CSV: strings.ReplaceAll(plain, ".", ",")},
		"no two columns":             {CSV: "delay\n1\n2\n3\n"},
		"not plain text":             {CSV: "1\x00,\x002\x00"},
		"too few points":             {CSV: "t,p\n1,0.9\n2,0.8\n3,0.7\n"},
		`line 3, column 1 ("t")`:     {CSV: "t,p\n" + strings.Replace(plain, "12.5", "l2.5", 1)},
		`line 2, column 1 ("t")`:     {CSV: "t,p\nO" + plain[1:]},
		`line 15, column 2 ("p")`:    {CSV: "t,p\n" + plain + "160,oops\n"},
		"save the file with semicol": {CSV: "t,p\n" + strings.ReplaceAll(plain, ".", ",")},
		`"1,000" is ambiguous`:       {CSV: "t;counts\n0;9\n1,000;8\n2,000;7\n3,000;6\n4,000;5\n5,000;4\n"},
		`"7.500" is ambiguous`:       {CSV: "t;counts\n0;9\n7.500;8\n15.000;7\n22.500;6\n30.000;5\n37.500;4\n"},
		"name them in columns":       {CSV: decayRows("%[1]g,%.5[2]f,%[3]d", 1)},
		"not a unit of time":         {CSV: "f (GHz),p\n" + plain},
		"give it in x_unit":          {CSV: "t (clock cycles),p\n" + plain},
		"but the heading":            {CSV: "t (us),p\n" + plain, XUnit: "ns"},
		"does not name one column":   {CSV: "t,p\n" + plain, Columns: []string{"t", "q"}},
		"must be positive":           {CSV: "t,p,sigma\n" + decayRows("%[1]g,%.5[2]f,-1", 1)},
		"too large":                  {CSV: "t,p\n" + plain + "160,1e300\n"},
	} {
		_, _, err := Fit("t1_measurement", data, nil)
		expectError(t, err, want)
	}
}

func TestResonatorDataInHertzAndDecibels(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	csv := curveCSV("Frequency (Hz),S21 (dB)", between(7.19e9, 7.21e9, 201), func(f float64) float64 {
		u := (f - 7.2012e9) / 0.5e6
		return -30 + 10*math.Log10(1-0.9/(1+u*u)) + 0.02*r.NormFloat64()
	})
	o, _ := fitCSV(t, "resonator_spectroscopy", Data{CSV: csv}, nil)
	expectNear(t, resonatorFreq, o.Results[resonatorFreq].Value, 7.2012, 1e-5)
	expectNear(t, "q_factor", o.Results["q_factor"].Value, 7201.2, 50)
}

func TestLongAndUnevenSweeps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	fringes := curveCSV("t (us),p", between(0, 50, 5000), func(x float64) float64 {
		return 0.5 + 0.4*math.Exp(-x/20)*math.Cos(2*math.Pi*7.3*x) + 0.1*r.NormFloat64()
	})
	o, _ := fitCSV(t, "ramsey_measurement", Data{CSV: fringes}, params{"artificial_detuning": 7})
	expectNear(t, "detuning", o.Results["detuning"].Value, 0.3, 0.001)

	decay := curveCSV("t (us),p", []float64{0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512}, func(x float64) float64 { return math.Exp(-x/10) + 0.003*r.NormFloat64() })
	o, _ = fitCSV(t, "t1_measurement", Data{CSV: decay}, nil)
	if !o.Fit.Good() {
		t.Error(o.Fit.Reason)
	}
	expectNear(t, t1Time, o.Results[t1Time].Value, 10, 0.3)
}

func FuzzFit(f *testing.F) {
	for i := range catalogue {
		f.Add(uint8(i), "t (ns);p;err\n"+decayRows("%[1]g;%.5[2]f;0,01", 1))
		f.Add(uint8(i), decayRows("%[1]g %[3]d", 1))
		f.Add(uint8(i), decayRows("%[1]g,0", 1))
		f.Add(uint8(i), decayRows("%[1]g,%[2]g,%[3]d,1", 1))
	}
	f.Fuzz(func(t *testing.T, experiment uint8, csv string) {
		e := catalogue[int(experiment)%len(catalogue)]
		p := params{}
		for _, name := range e.needed {
			p[name] = 0.5
		}
		o, _, _ := Fit(e.name, Data{CSV: csv}, p)
		if _, err := json.Marshal(o); err != nil {
			t.Error(err)
		}
	})
}

func TestAWideFileIsRefusedWithAdvice(t *testing.T) {
	row := strings.Repeat("1,2,", 10_000) + "3\n"
	for rows, want := range map[int]string{2: "transpose it", 6: "name them in columns"} {
		_, _, err := Fit("t1_measurement", Data{CSV: strings.Repeat(row, rows/2) + strings.Repeat(strings.ReplaceAll(row, "2", "5"), rows/2)}, nil)
		expectError(t, err, want)
	}
}
