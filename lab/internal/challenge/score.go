package challenge

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A Submission is all that an attempt is judged by.
type Submission struct {
	// Changes lead from the starting calibration to the final one.
	Changes      []experiments.Change `json:"changes"`
	SpentSeconds float64              `json:"spent_seconds"`
	// Measured lists the qubits on which anything ran.
	Measured  []string `json:"measured"`
	Diagnosis string   `json:"diagnosis"`
}

// A Score is from 0 to 100, and is the sum of its criteria's points.
type Score struct {
	Score    float64     `json:"score"`
	Criteria []Criterion `json:"criteria"`
}

// A Criterion is one part of a score.
type Criterion struct {
	Name      string  `json:"name"`
	Points    float64 `json:"points"`
	MaxPoints float64 `json:"max_points"`
	Detail    string  `json:"detail"`
}

// Results are those of a finished attempt's record.
type Results struct {
	Score
	Submission
}

// Final is the device and the calibration at the end of an attempt that began with start.
func (s Submission) Final(start experiments.Setup) experiments.Setup {
	update := experiments.Calibration{Values: map[string]map[string]experiments.Value{}}
	for _, change := range s.Changes {
		if update.Values[change.Target] == nil {
			update.Values[change.Target] = map[string]experiments.Value{}
		}
		update.Values[change.Target][change.Name] = experiments.Value{Value: change.New}
	}
	return experiments.Setup{Device: start.Device.After(s.SpentSeconds), Calibration: start.Calibration.With(update)}
}

// A judge scores one submission.
type judge struct {
	*Instance
	Submission
	final                 experiments.Calibration
	truth, achieved, best map[string]map[string]float64
}

// Score judges a submission against the truth at the hour when it ended. Saving
// time and leaving values alone are what doing nothing achieves, so their points
// count only in proportion to those that the other criteria earned.
func (in *Instance) Score(s Submission) Score {
	end := s.Final(in.Start)
	j := judge{Instance: in, Submission: s, final: end.Calibration, truth: Truth(end.Device)}
	j.achieved, j.best = end.Errors()
	isBonus := func(name string) bool { return name == "time" || name == "unchanged" }

	var score Score
	var earned, possible float64
	for _, c := range in.Criteria {
		if len(in.qubits(c.scope)) == 0 {
			continue
		}
		met, detail := j.assess(c)
		score.Criteria = append(score.Criteria, Criterion{Name: c.Measure, Points: met * c.Points, MaxPoints: c.Points, Detail: detail})
		if !isBonus(c.Measure) {
			earned, possible = earned+met*c.Points, possible+c.Points
		}
	}
	for i := range score.Criteria {
		c := &score.Criteria[i]
		if isBonus(c.Name) && earned < possible {
			c.Points *= earned / possible
			c.Detail += fmt.Sprintf("; counted at %.0f%%, the share of the goal that was reached", math.Floor(100*earned/possible))
		}
		c.Points = tenths(c.Points)
		score.Score = tenths(score.Score + c.Points)
	}
	return score
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }

// assess returns how far a criterion is met, from 0 to 1, and says why.
func (j judge) assess(c criterion) (met float64, detail string) {
	switch c.Measure {
	case "time":
		return clamp(1 - j.SpentSeconds/j.BudgetSeconds), fmt.Sprintf("%.4g s of %g s spent", j.SpentSeconds, j.BudgetSeconds)
	case "diagnosis":
		return j.assessDiagnosis()
	case "unchanged":
		return j.assessUnchanged()
	}
	return j.assessError(c)
}

func clamp(x float64) float64 { return min(max(x, 0), 1) }

func (j judge) assessDiagnosis() (float64, string) {
	claims := claimsIn(j.Diagnosis)
	read := strconv.Quote(wording.Clip(strings.Join(claims, "; "), 120))
	switch {
	case strings.TrimSpace(j.Diagnosis) == "":
		return 0, "none was given"
	case len(claims) == 0:
		return 0, `it is neither "none", nor a qubit with one of the goal's words`
	case !slices.Equal(claims, []string{j.Answer()}):
		return 0, read + " is wrong"
	case j.diagnosis == healthy:
		return float64(len(j.Measured)) / float64(j.Qubits), fmt.Sprintf("%s is right, and %d of %d qubits were measured", read, len(j.Measured), j.Qubits)
	case !slices.Contains(j.Measured, qubitName(j.chosen)):
		return 0, read + " is a guess: that qubit was not measured"
	}
	return 1, read + " is right"
}

// assessUnchanged allows changes only to a faulty qubit and its pairs.
func (j judge) assessUnchanged() (float64, string) {
	var changed []string
	for _, c := range j.Changes {
		if j.diagnosis == healthy || !slices.Contains(strings.Split(c.Target, "-"), qubitName(j.chosen)) {
			changed = append(changed, c.Target+"."+c.Name)
		}
	}
	if len(changed) > 0 {
		return 0, "values of healthy qubits were changed: " + wording.Clip(strings.Join(changed, ", "), 120)
	}
	return 1, "no value of a healthy qubit was changed"
}

// assessError scores each target's error on a logarithmic scale.
func (j judge) assessError(c criterion) (float64, string) {
	var shares []float64
	var errors []string
	sum := 0.0
	for _, target := range j.targets(c) {
		e := j.errorOf(c, target)
		share := clamp(math.Log(c.Zero/e) / math.Log(c.Zero/c.Full))
		shares, errors, sum = append(shares, share), append(errors, fmt.Sprintf("%s %.2g", target, e)), sum+share
	}
	what := "error of the stored value" + unitOf(c.Measure)
	if c.Relative {
		what = "relative error of the stored value"
	} else if j.isAchieved(c) {
		what = "excess over the true values' error"
	}
	detail := fmt.Sprintf("%s: %s; full points up to %g, none from %g", what, strings.Join(errors, ", "), c.Full, c.Zero)
	if c.Worst {
		return slices.Min(shares), detail + "; the worst counts"
	}
	return sum / float64(len(shares)), detail
}

// isAchieved reports whether a criterion is about what the calibration does, and not about one stored value.
func (judge) isAchieved(c criterion) bool {
	return !slices.ContainsFunc(experiments.Quantities(), func(q experiments.Quantity) bool { return q.Name == c.Measure })
}

func unitOf(quantity string) string {
	for _, q := range experiments.Quantities() {
		if q.Name == quantity && q.Unit != "" {
			return ", in " + q.Unit
		}
	}
	return ""
}

// targets lists the qubits in a criterion's scope, or the pairs that they begin, whichever have its measure.
func (j judge) targets(c criterion) (targets []string) {
	values := j.truth
	if j.isAchieved(c) {
		values = j.achieved
	}
	for _, i := range j.qubits(c.scope) {
		for _, target := range []string{qubitName(i), qubitName(i) + "-" + qubitName(i+1)} {
			if _, ok := values[target][c.Measure]; ok {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

func (j judge) errorOf(c criterion, target string) float64 {
	if j.isAchieved(c) {
		return max(j.achieved[target][c.Measure]-j.best[target][c.Measure], 0)
	}
	truth := j.truth[target][c.Measure]
	e := math.Abs(j.final.Values[target][c.Measure].Value - truth)
	if c.Relative {
		return e / math.Abs(truth)
	}
	return e
}
