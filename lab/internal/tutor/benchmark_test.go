package tutor

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkCheck grades every answer of the course, and reports the median and
// the slowest. A wrong answer costs more, since it is searched for mistakes.
func BenchmarkCheck(b *testing.B) {
	for _, side := range []struct {
		name    string
		answers func(*Exercise) []answer
	}{
		{"right", func(e *Exercise) []answer { return e.solutions }},
		{"wrong", func(e *Exercise) []answer { return e.wrongAnswers }},
	} {
		b.Run(side.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				for _, e := range builtin(b).Exercises() {
					for _, a := range side.answers(e) {
						start := time.Now()
						grade(b, e, e.program(a))
						times = append(times, time.Since(start))
					}
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/median")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "ms/p99")
		})
	}
}
