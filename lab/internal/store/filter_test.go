package store_test

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/synthetic"
)

func openFilled(tb testing.TB, dir string, n int) *store.Store {
	tb.Helper()
	if err := synthetic.Fill(dir, n); err != nil {
		tb.Fatal(err)
	}
	s, err := store.Open(tb.Context(), dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func timeOf(record int) int64 {
	return synthetic.Start.Add(time.Duration(record) * synthetic.Interval).UnixMicro()
}

// searches says what each text is to find. Some are the starts of words.
var searches = map[string]*regexp.Regexp{
	"": regexp.MustCompile(``), "cx": regexp.MustCompile(`\bcx\b`), "Cooldown, baseline": regexp.MustCompile(`baseline.*cooldown`),
	"over": regexp.MustCompile(`overnight`), "b": regexp.MustCompile(`\bb`), "absent": regexp.MustCompile(`absent`), `"*`: regexp.MustCompile(`"\*`),
}

func matches(f store.Filter, r *store.Record) bool {
	text := strings.Join(append([]string{r.Notes, r.Type, r.Target, r.Summary, r.Source}, r.Tags...), " ")
	return cmp.Or(f.Kind, r.Kind) == r.Kind && cmp.Or(f.Type, r.Type) == r.Type && cmp.Or(f.Target, r.Target) == r.Target &&
		cmp.Or(f.Status, r.Status) == r.Status && (f.Tag == "" || slices.Contains(r.Tags, f.Tag)) &&
		r.Created >= f.Since && (f.Until == 0 || r.Created < f.Until) && searches[f.Text].MatchString(text)
}

func TestEveryPlanFindsWhatAScanFinds(t *testing.T) {
	const n = 1200
	s := openFilled(t, t.TempDir(), n)
	var records []*store.Record
	for i := range n {
		records = append(records, synthetic.Record(i))
	}
	random := rand.New(rand.NewPCG(1, 2))
	maybe := func(values ...string) string {
		if random.IntN(5) < 3 {
			return ""
		}
		return values[random.IntN(len(values))]
	}
	found := 0
	for range 200 {
		f := store.Filter{
			Kind: maybe("circuit", "experiment"), Type: maybe("t1_measurement", "run_circuit"), Target: maybe("Q1", "local_simulator"),
			Status: maybe("success", "failed", "cancelled", "running"), Tag: maybe("nightly", "batch-0"),
			Text: maybe("cx", "Cooldown, baseline", "over", "b", "absent", `"*`),
		}
		if random.IntN(3) == 0 {
			f.Since, f.Until = timeOf(random.IntN(n/2)), timeOf(n/2+random.IntN(n/2))
		}
		var want, paged []string
		for _, r := range records {
			if matches(f, r) {
				want = append(want, r.ID)
			}
		}
		for page, err := range s.Pages(t.Context(), f) {
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range page {
				paged = append(paged, r.ID)
			}
		}
		if listed := listAll(t, s, f); !slices.Equal(listed, want) || !slices.Equal(paged, want) {
			t.Errorf("%+v: listed %d and paged %d records, want %d", f, len(listed), len(paged), len(want))
		}
		found += min(len(want), 1)
	}
	if found < 50 {
		t.Errorf("only %d filters matched anything", found)
	}
}

// listAll follows a list to its end, and returns the ids oldest first.
func listAll(t *testing.T, s *store.Store, f store.Filter) (ids []string) {
	for {
		page, err := s.List(t.Context(), f, 100)
		if err != nil {
			t.Fatal(err)
		}
		if len(page) == 0 {
			slices.Reverse(ids)
			return ids
		}
		for _, h := range page {
			ids, f.Before = append(ids, h.ID), h.Seq
		}
	}
}

func BenchmarkListMillion(b *testing.B) {
	s := openFilled(b, synthetic.Million(b), 0)
	for _, c := range []struct {
		name   string
		filter store.Filter
	}{
		{"first", store.Filter{}},
		{"deep", store.Filter{Before: timeOf(1000)}},
		{"kind-deep", store.Filter{Kind: "circuit", Before: timeOf(1000)}},
		{"tag", store.Filter{Tag: "batch-3"}},
		{"columns", store.Filter{Kind: "experiment", Status: "success"}},
		{"columns-rare", store.Filter{Type: "t1_measurement", Target: "Q3", Status: "cancelled"}},
		{"columns-none", store.Filter{Kind: "circuit", Target: "Q3"}},
		{"tag-columns", store.Filter{Tag: "batch-3", Kind: "experiment", Status: "failed"}},
		{"text", store.Filter{Text: "cx"}},
		{"text-deep", store.Filter{Text: "drift overnight", Before: timeOf(1000)}},
		{"text-prefix", store.Filter{Text: "meas"}},
		{"text-letter", store.Filter{Text: "s"}},
		{"text-absent", store.Filter{Text: "absent"}},
		{"text-tag-columns", store.Filter{Text: "cooldown", Tag: "nightly", Target: "Q2", Status: "failed"}},
		{"disjoint-text-kind", store.Filter{Text: "cx", Kind: "experiment"}},
		{"disjoint-tag-kind", store.Filter{Tag: "nightly", Kind: "circuit"}},
		{"disjoint-words", store.Filter{Text: "cx nightly"}},
		{"disjoint-notes", store.Filter{Text: "cooldown weekly"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				page, err := s.List(b.Context(), c.filter, 21)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(page)), "records")
			}
		})
	}
}
