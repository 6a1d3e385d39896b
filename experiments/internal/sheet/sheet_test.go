package sheet

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var testOptions = Options{
	MaxRows:   100_000,
	IsUnit:    func(text string) bool { return slices.Contains([]string{"ns", "V"}, text) },
	IsHeading: func(text string) bool { return slices.Contains([]string{"delay", "signal"}, text) },
}

// readAll returns a text's headings and its columns of numbers.
func readAll(t *testing.T, text string, options Options) (headings []string, columns [][]float64) {
	t.Helper()
	table, err := Read(text, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range table.Columns {
		numbers, err := table.Numbers(c)
		if err != nil {
			t.Fatal(err)
		}
		var values []float64
		for _, n := range numbers {
			values = append(values, n.Value)
		}
		headings, columns = append(headings, c.Heading), append(columns, values)
	}
	return headings, columns
}

func expectColumns(t *testing.T, got [][]float64, want ...[]float64) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }
	if !slices.EqualFunc(got, want, func(a, b []float64) bool { return slices.EqualFunc(a, b, near) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestWaysToWriteOneTable(t *testing.T) {
	for name, text := range map[string]string{
		"commas":             "delay,signal\n0,1.5\n10,-0.25\n2000,1e-3\n",
		"decimal commas":     "delay;signal\r\n0;1,5\r\n10;-0,25\r\n2 000;0,001\r\n",
		"comment as header":  "# cooled today\n# delay signal\n0 1.5\n10 -0.25\n2000 1D-3\n",
		"title and footer":   "Run 7\n\ndelay\tsignal\n0\t1.5\n10\t−0.25\n2000\t.001\nend of data\n",
		"units in the cells": "delay|signal\n0 ns|1.5 V\n10 ns|-0.25 V\n2000 ns|0.001 V",
		"old line ends":      "\ufeff\"delay\",\"signal\"\r0,1.5\r10,-0.25\r\"2,000.0\",0.001\r",
	} {
		t.Run(name, func(t *testing.T) {
			headings, columns := readAll(t, text, testOptions)
			expectColumns(t, columns, []float64{0, 10, 2000}, []float64{1.5, -0.25, 0.001})
			if !slices.Equal(headings, []string{"delay", "signal"}) {
				t.Errorf("the headings are %q", headings)
			}
		})
	}
}

func TestColumnsOfText(t *testing.T) {
	table, err := Read("state,delay,signal\ng,1,2\ne,3,4\n", testOptions)
	if err != nil || len(table.Labels) != 1 || !slices.Equal(table.Text(table.Labels[0]), []string{"g", "e"}) {
		t.Errorf("got %+v, %v", table, err)
	}
}

func TestHugeTextsAreRefusedUnread(t *testing.T) {
	for want, text := range map[string]string{
		"3000000 rows exceeds": strings.Repeat("1,2\n", 3_000_000),
		"2000000 rows exceeds": strings.Repeat("#\r", 2_000_000),
		"line 1 exceeds":       strings.Repeat("1,", 3_000_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(text, testOptions)
		runtime.ReadMemStats(&after)
		expectError(t, err, want)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("%s: %d bytes were allocated", want, allocated)
		}
	}
}

func TestTouchstone(t *testing.T) {
	for name, c := range map[string]struct{ text, dataset, heading string }{
		"real and imaginary": {"! saved\n# MHz S RI R 50\n1 0 0 0 0.1 9 9 0 0\n2 0 0 -1 0 9 9 0 0 ! last\n", "", "S21 magnitude"},
		"one port":           {"#mhz s ma r 50.0\r\n1 0.1 90\r\n2 1 180\r\n", "", "S11 magnitude"},
		"only S11 measured":  {"# MHz S MA R 50\n1 0.1 90 0 0 0 0 0 0\n2 1 180 0 0 0 0 0 0\n", "", "S11 magnitude"},
		"chosen":             {"# MHz S MA\n1 5 5 6 6 0.1 90 7 7\n2 5 5 8 8 1 180 7 7\n", "s12", "S12 magnitude"},
		"noise parameters":   {"# MHz S MA R 50\n1 5 5 0.1 90 6 6 7 7\n2 5 5 1 180 6 6 7 7\n1 2 3 4 5\n", "", "S21 magnitude"},
		"three ports": {
			"# MHz S MA R 50\n1 1 1 2 2 3 3\n0.1 90 4 4 5 5\n6 6 7 7 8 8\n2 1 1 2 2 3 3\n1 180 4 4 5 5\n6 6 7 7 8 8\n", "", "S21 magnitude",
		},
		"version 2": {
			"[Version] 2.0\n# MHz S MA R 50\n[Number of Ports] 2\n[Two-Port Data Order] 12_21\n[Reference]\n50 50\n[Network Data]\n" +
				"1 5 5 6 6 0.1 90 7 7\n2 5 5 8 8 1 180 7 7\n[End]\n", "", "S21 magnitude",
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := testOptions
			options.Dataset = c.dataset
			headings, columns := readAll(t, c.text, options)
			expectColumns(t, columns, []float64{1, 2}, []float64{0.1, 1}, []float64{90, 180})
			if headings[0] != "frequency (mhz)" || headings[1] != c.heading {
				t.Errorf("the headings are %q", headings)
			}
		})
	}
	for want, text := range map[string]string{
		"Z-parameters":           "# GHz Z RI R 50\n1 2 3\n",
		"line 3 of the":          "# GHz S RI R 50\n1 2 3 4 5 6 7 8 9\n2 2 3\n",
		`"1.o" is not a number`:  "# GHz S RI R 50\n1 1.o 3\n",
		"has no data":            "# GHz S DB R 50\n",
		"no whole matrix of S-p": "# GHz S DB R 50\n1 2 3 4 5\n",
	} {
		_, err := Read(text, testOptions)
		expectError(t, err, want)
	}
}

func TestACommentIsNoOptionLine(t *testing.T) {
	_, columns := readAll(t, "# GHz dB\n1 2\n3 4\n", testOptions)
	expectColumns(t, columns, []float64{1, 3}, []float64{2, 4})
}
