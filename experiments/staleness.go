package experiments

import (
	"fmt"
	"math"
)

// A Standing is a calibrated value, and whether it can still be relied on.
type Standing struct {
	Value  float64 `json:"value"`
	Unit   string  `json:"unit"`
	Stderr float64 `json:"stderr"`
	// ExperimentID is the record that measured it, or empty if none did.
	ExperimentID string `json:"experiment_id"`
	// Source is "design", "factory", "fit" or "manual".
	Source string `json:"source"`
	// Origin is [Simulated], [Measured] or [Imported].
	Origin string `json:"origin"`
	Stale  bool   `json:"stale"`
	// Reason is why it is stale.
	Reason string `json:"reason,omitempty"`
}

// Review judges every value when the device's clock reads hours. Its keys are
// those of Values.
func (c Calibration) Review(hours float64) map[string]map[string]Standing {
	review := map[string]map[string]Standing{}
	for target := range c.Values {
		review[target] = map[string]Standing{}
	}
	for s, v := range c.all {
		q := findQuantity(s.quantity)
		reason := c.whyStale(s, hours)
		review[s.target][s.quantity] = Standing{v.Value, q.Unit, v.Stderr, v.ExperimentID, v.Source, v.origin(), reason != "", reason}
	}
	return review
}

// whyStale is empty for a fresh value.
func (c Calibration) whyStale(s slot, hours float64) string {
	v := c.at(s)
	q := findQuantity(s.quantity)
	moved, hasMoved := c.movedNeed(s)
	switch {
	case v.Source == fromDesign:
		return "never measured"
	case v.Doubt != "":
		return v.Doubt
	case hasMoved && moved.target == s.target:
		return moved.quantity + " has changed since"
	case hasMoved:
		return moved.quantity + " of " + moved.target + " has changed since"
	case hours-v.Hours > q.lifetime:
		return fmt.Sprintf("%s h old; lasts %g h", plain(round(hours-v.Hours, 6)), q.lifetime)
	}
	return ""
}

// movedNeed finds a value that this one relies on, directly or not, and that is
// no longer what it was when relied on.
func (c Calibration) movedNeed(s slot) (slot, bool) {
	basis := c.at(s).Basis
	for i, need := range c.needs(s) {
		q := findQuantity(need.quantity)
		if i < len(basis) && math.Abs(c.at(need).Value-basis[i]) > q.tolerance {
			return need, true
		}
		if moved, ok := c.movedNeed(need); ok {
			return moved, true
		}
	}
	return slot{}, false
}
