package lab

import (
	"context"
	"maps"
	"slices"

	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
)

func idsAndFilters() *Error {
	return refuse(codeInvalidArgument, "give either ids or filters, not both")
}

// chosenPages reads the records with the ids or, if there are none, those that
// match. Setups are large, and may be left out unless frozen is set.
func (l *Lab) chosenPages(ctx context.Context, f Filter, ids []string, frozen bool) (store.Pages, error) {
	if len(ids) > 0 && f != (Filter{}) {
		return nil, idsAndFilters()
	} else if len(ids) > 0 {
		return l.namedPages(ctx, ids)
	}
	filter, err := l.checkedFilter(f)
	if frozen {
		return l.store.FrozenPages(ctx, filter), err
	}
	return l.store.Pages(ctx, filter), err
}

// pagesToPrune matches strictly, and reads only ids, so that a damaged record can be pruned too.
func (l *Lab) pagesToPrune(ctx context.Context, f Filter, ids []string) (store.Pages, error) {
	if len(ids) == 0 {
		filter, err := l.checkedFilter(f)
		filter.Strict = true
		return l.store.IDPages(ctx, filter), err
	}
	if f != (Filter{}) {
		return nil, idsAndFilters()
	}
	var seqs []int64
	for _, id := range ids {
		h, err := l.header(ctx, id)
		if err != nil {
			return nil, err
		}
		seqs = append(seqs, h.Seq)
	}
	return l.store.IDPage(ctx, seqs), nil
}

// namedPages refuses an unknown id before anything is read.
func (l *Lab) namedPages(ctx context.Context, ids []string) (store.Pages, error) {
	bySeq := map[int64]string{}
	for _, id := range ids {
		h, err := l.header(ctx, id)
		if err != nil {
			return nil, err
		}
		bySeq[h.Seq] = h.ID
	}
	return func(yield func([]store.Record, error) bool) {
		for _, seq := range slices.Sorted(maps.Keys(bySeq)) {
			if r, err := l.record(ctx, bySeq[seq]); !yield([]store.Record{*r}, err) || err != nil {
				return
			}
		}
	}, nil
}

// checkedFilter is for a filter that has not come through the table of tools.
func (l *Lab) checkedFilter(f Filter) (store.Filter, error) {
	given, err := schema.Parse(mustEncode(f))
	if err == nil {
		err = schema.Decode(given, &f)
	}
	if err != nil {
		return store.Filter{}, AsError(err)
	}
	return l.storeFilter(f)
}
