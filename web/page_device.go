package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

// A device is one version of the calibration, laid out along the chip.
type device struct {
	*lab.CalibrationReport
	QubitTable, PairTable valueTable
	Values, Stale         int
}

type valueTable struct {
	Quantities []experiments.Quantity
	Rows       []part
}

// A part is a qubit or a pair.
type part struct {
	Name   string
	Values []calibrated
	Stale  int
}

type calibrated struct {
	experiments.Standing
	Target, Name string
	// URL is the page that shows this value's trend.
	URL    string
	Chosen bool
}

func (v calibrated) Estimate() experiments.Estimate {
	return experiments.Estimate{Value: v.Value, Stderr: v.Stderr, Unit: v.Unit}
}

// Short has few enough digits for a table.
func (v calibrated) Short() string {
	if v.Unit == "GHz" {
		return fmt.Sprintf("%.5f", v.Value)
	}
	return fmt.Sprintf("%#.4g", v.Value)
}

// calibration reads a version of a device's calibration; by default the one in force.
func (s *server) calibration(ctx context.Context, device, version string) (*lab.CalibrationReport, error) {
	query := lab.CalibrationQuery{Device: device, Limit: new(math.MaxInt)}
	if version != "" {
		number, err := strconv.ParseInt(version, 10, 64)
		if err != nil {
			return nil, &lab.Error{Code: "INVALID_ARGUMENT", Message: fmt.Sprintf("the version '%.40s' is not a whole number", version)}
		}
		query.Version = &number
	}
	return s.lab.Calibration(ctx, query)
}

// targetsOf sorts qubits or pairs along the line.
func targetsOf(standings map[string]map[string]experiments.Standing) []string {
	return slices.SortedFunc(maps.Keys(standings), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
}

func valueIn(report *lab.CalibrationReport, target, name string) (_ calibrated, held bool) {
	standing, held := report.Qubits[target][name]
	if !held {
		standing, held = report.Pairs[target][name]
	}
	return calibrated{Standing: standing, Target: target, Name: name}, held
}

// valuesOf lists the qubits' values, and then the pairs'.
func valuesOf(report *lab.CalibrationReport) (values []calibrated) {
	for _, target := range slices.Concat(targetsOf(report.Qubits), targetsOf(report.Pairs)) {
		for _, q := range experiments.Quantities() {
			if v, held := valueIn(report, target, q.Name); held {
				values = append(values, v)
			}
		}
	}
	return values
}

// device lays out a version of the simulated device's calibration.
func (s *server) device(ctx context.Context, version string) (*device, error) {
	report, err := s.calibration(ctx, "", version)
	if err != nil {
		return nil, err
	}
	d := &device{CalibrationReport: report}
	d.QubitTable, d.PairTable = d.table(report.Qubits), d.table(report.Pairs)
	return d, nil
}

func (d *device) table(standings map[string]map[string]experiments.Standing) valueTable {
	var t valueTable
	for _, values := range standings { // any one will do: all hold the same quantities
		t.Quantities = slices.DeleteFunc(experiments.Quantities(), func(q experiments.Quantity) bool {
			_, held := values[q.Name]
			return !held
		})
		break
	}
	for _, target := range targetsOf(standings) {
		p := part{Name: target}
		for _, q := range t.Quantities {
			query := url.Values{"target": {target}, "value": {q.Name}}
			if d.Version != d.LatestVersion {
				query.Set("version", strconv.FormatInt(d.Version, 10))
			}
			v := calibrated{Standing: standings[target][q.Name], Target: target, Name: q.Name, URL: "/device?" + query.Encode() + "#trend"}
			p.Values = append(p.Values, v)
			if v.Stale {
				p.Stale++
			}
		}
		t.Rows, d.Values, d.Stale = append(t.Rows, p), d.Values+len(p.Values), d.Stale+p.Stale
	}
	return t
}

// choose marks a value, or returns nil if the device has no such one.
func (d *device) choose(target, name string) *calibrated {
	for _, p := range slices.Concat(d.QubitTable.Rows, d.PairTable.Rows) {
		for i, v := range p.Values {
			if v.Target == target && v.Name == name {
				p.Values[i].Chosen = true
				return &p.Values[i]
			}
		}
	}
	return nil
}

type deviceDetail struct {
	*device
	Chosen   *calibrated
	Trend    lab.Chart
	Versions []version
	// LastTuneUp is the latest that has finished, if any.
	LastTuneUp *lab.Entry
	Tuning     []tuning
}

// A tuning is an unfinished tune-up, with its latest steps.
type tuning struct {
	lab.Entry
	Steps []lab.Entry
}

// A version has the record that its reason names, if any, apart from the words.
type version struct {
	lab.CalibrationVersion
	Why, RecordID string
}

var namedRecord = regexp.MustCompile(`, record (\d{8}-\d{6}-\w+)`)

func versionOf(v lab.CalibrationVersion) version {
	found := namedRecord.FindStringSubmatch(v.Reason)
	if found == nil {
		return version{v, sentence(clip(200, v.Reason)), ""}
	}
	what, notes, _ := strings.Cut(v.Reason, found[0])
	return version{v, clip(200, label(what)+notes), found[1]}
}

func (s *server) devicePage(c echo.Context) (page, error) {
	ctx := c.Request().Context()
	d, err := s.device(ctx, c.QueryParam("version"))
	if err != nil {
		return page{}, err
	}
	// Every version is read whole, so a larger device looks back less far.
	history, err := s.lab.CalibrationHistory(ctx, min(50, 400/len(d.Qubits)))
	if err != nil {
		return page{}, err
	}
	detail := deviceDetail{device: d, Chosen: d.choose(c.QueryParam("target"), c.QueryParam("value"))}
	for _, v := range history.Versions {
		detail.Versions = append(detail.Versions, versionOf(v))
	}
	if detail.Chosen == nil {
		detail.Chosen = d.choose("Q0", "qubit_freq")
	}
	detail.Trend = history.Chart(detail.Chosen.Target, detail.Chosen.Name, label(detail.Chosen.Name), detail.Chosen.Unit)
	err = s.addTuneUps(ctx, &detail)
	return page{"Device", "device", detail}, err
}

func (s *server) addTuneUps(ctx context.Context, d *deviceDetail) error {
	latest, err := s.lab.History(ctx, lab.HistoryQuery{Filter: lab.Filter{Type: "tune_up"}})
	if err != nil {
		return err
	}
	for _, tuneUp := range latest.Records {
		if tuneUp.Progress == nil {
			d.LastTuneUp = cmp.Or(d.LastTuneUp, &tuneUp)
			continue
		}
		steps, err := s.lab.History(ctx, lab.HistoryQuery{Filter: lab.Filter{ParentID: tuneUp.ExperimentID}, Limit: 3})
		if err != nil {
			return err
		}
		d.Tuning = append(d.Tuning, tuning{tuneUp, steps.Records})
	}
	return nil
}
