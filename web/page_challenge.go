package web

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// A scoreTable has a row for each challenge that has been attempted, and a column for each agent.
type scoreTable struct {
	Agents []string
	Rows   []scoreRow
	// Unattempted are the challenges without a row.
	Unattempted []lab.Challenge
	// Means are over the challenges that each agent has attempted.
	Means []scoreMean
	// Attempts are the latest of those that the query chooses.
	Attempts     []lab.AttemptEntry
	MoreAttempts int
	Chosen       bool
}

type scoreRow struct {
	lab.Challenge
	// Scores has a zero for an agent that has not attempted it.
	Scores []lab.ChallengeScore
}

type scoreMean struct {
	Mean       float64
	Challenges int
}

func (s *server) challengesPage(c echo.Context) (page, error) {
	board, err := s.lab.Scoreboard(c.Request().Context())
	if err != nil {
		return page{}, err
	}
	var t scoreTable
	for _, score := range board.Scores {
		t.Agents = append(t.Agents, score.Agent())
	}
	t.Agents = slices.Compact(t.Agents)
	t.Means = make([]scoreMean, len(t.Agents))
	for _, challenge := range lab.Challenges() {
		row := scoreRow{challenge, make([]lab.ChallengeScore, len(t.Agents))}
		for _, score := range board.Scores {
			if score.ChallengeID == challenge.ID {
				i := slices.Index(t.Agents, score.Agent())
				row.Scores[i] = score
				t.Means[i].Challenges++
				t.Means[i].Mean += (score.Mean - t.Means[i].Mean) / float64(t.Means[i].Challenges)
			}
		}
		if slices.ContainsFunc(row.Scores, func(s lab.ChallengeScore) bool { return s.Attempts > 0 }) {
			t.Rows = append(t.Rows, row)
		} else {
			t.Unattempted = append(t.Unattempted, challenge)
		}
	}
	client, challenge := c.QueryParam("client"), c.QueryParam("challenge")
	chosen := slices.DeleteFunc(board.Attempts, func(a lab.AttemptEntry) bool {
		return client != "" && a.Client != client || challenge != "" && a.ChallengeID != challenge
	})
	t.Attempts, t.MoreAttempts, t.Chosen = firstOf(chosen, maxListed), max(len(chosen)-maxListed, 0), client != "" || challenge != ""
	return page{"Challenges", "challenges", t}, nil
}

// An attempt is what an attempt's page shows. That is never its seed, which would
// give away the other challenges of that seed.
type attempt struct {
	*lab.AttemptReport
	Drawn []lab.Chart
}

func (s *server) attemptPage(c echo.Context) (page, error) {
	report, err := s.lab.AttemptReport(c.Request().Context(), c.Param("id"))
	if err != nil {
		return page{}, err
	}
	return page{report.Title + " " + report.ExperimentID, "attempt", attempt{report, report.Charts()}}, nil
}

// offBy is how far a value is from the truth. Frequencies differ by kHz or MHz.
func offBy(value, truth float64, unit string) string {
	difference := value - truth
	if unit == "GHz" {
		return humanize.SIWithDigits(math.Round(difference*1e6)*1e3, 1, "Hz")
	}
	return fmt.Sprintf("%.2g %s", difference, symbol(unit))
}

// Faults describes how the challenge changed the device. One that only removes a trait is left out.
func (a attempt) Faults() (facts []lab.Fact) {
	for _, f := range a.Truth.Faults {
		name := fmt.Sprintf("Q%d %s", f.Qubit, f.Name)
		if f.Value != 0 {
			facts = append(facts, lab.Fact{Name: name, Value: fmt.Sprintf("%.4g", f.Value)})
		} else if f.From > 0 {
			facts = append(facts, lab.Fact{Name: name, Value: "yes"})
		}
	}
	return facts
}
