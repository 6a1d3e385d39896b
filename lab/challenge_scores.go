package lab

import (
	"cmp"
	"context"
	"slices"

	"github.com/qlab/qlab/lab/internal/challenge"
	"github.com/qlab/qlab/lab/internal/kind"
	"github.com/qlab/qlab/lab/internal/store"
)

// A Scoreboard is the attempts at challenges that a lab has recorded.
type Scoreboard struct {
	// Scores are sorted by client, and then by challenge.
	Scores []ChallengeScore `json:"scores"`
	// Attempts are newest first.
	Attempts []AttemptEntry `json:"attempts"`
}

// A ChallengeScore sums up one client's ended attempts at one challenge.
type ChallengeScore struct {
	Client      string `json:"client"`
	Raw         bool   `json:"raw"`
	ChallengeID string `json:"challenge_id"`
	Attempts    int    `json:"attempts"`
	// Unfinished counts those that were interrupted or cancelled. Each counts as 0
	// in the mean, so that giving up on a hard instance gains nothing.
	Unfinished int     `json:"unfinished"`
	Mean       float64 `json:"mean_score"`
	Best       float64 `json:"best_score"`
}

// An AttemptEntry is one attempt in a list. Its Score is nil unless it was finished.
type AttemptEntry struct {
	Entry
	Client      string   `json:"client"`
	Raw         bool     `json:"raw"`
	ChallengeID string   `json:"challenge_id"`
	Score       *float64 `json:"score"`
}

func attemptEntryOf(r *store.Record) (AttemptEntry, error) {
	var params challengeParams
	err := decode(r.Params, &params)
	entry := AttemptEntry{Entry: entryOf(r.Header), Client: r.Client, Raw: params.Raw, ChallengeID: r.Target}
	if err == nil && r.Status == store.Success {
		var score challenge.Score
		err = decode(r.Results, &score)
		entry.Score = &score.Score
	}
	return entry, err
}

// Scoreboard reads every attempt. A replay is no attempt.
func (l *Lab) Scoreboard(ctx context.Context) (*Scoreboard, error) {
	board := &Scoreboard{Scores: []ChallengeScore{}, Attempts: []AttemptEntry{}}
	rows := map[ChallengeScore]*ChallengeScore{}
	for page, err := range l.store.Pages(ctx, store.Filter{Kind: kind.Workflow, Type: attemptType}) {
		if err != nil {
			return nil, err
		}
		for _, r := range page {
			if r.Replay {
				continue
			}
			entry, err := attemptEntryOf(&r)
			if err != nil {
				return nil, err
			}
			board.Attempts = append(board.Attempts, entry)
			if r.Finished() {
				key := ChallengeScore{Client: entry.Client, Raw: entry.Raw, ChallengeID: entry.ChallengeID}
				rows[key] = cmp.Or(rows[key], &key)
				rows[key].add(entry.Score)
			}
		}
	}
	slices.Reverse(board.Attempts)
	for _, row := range rows {
		board.Scores = append(board.Scores, *row)
	}
	slices.SortFunc(board.Scores, func(a, b ChallengeScore) int {
		return cmp.Or(cmp.Compare(a.Agent(), b.Agent()), cmp.Compare(a.ChallengeID, b.ChallengeID))
	})
	return board, nil
}

func (s *ChallengeScore) add(score *float64) {
	if score == nil {
		s.Unfinished++
		score = new(0.0)
	}
	s.Attempts++
	s.Mean += (*score - s.Mean) / float64(s.Attempts)
	s.Best = max(s.Best, *score)
}

// Agent names the client, with its raw attempts apart from its others.
func (s ChallengeScore) Agent() string {
	if s.Raw {
		return s.Client + " (raw)"
	}
	return s.Client
}
