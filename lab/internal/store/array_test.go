package store

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"
)

func TestArraysComeBackWholeAndInSlices(t *testing.T) {
	s := openIn(t, t.TempDir())
	contents := [][]byte{{}, noise(16), noise(chunkSize), noise(batchSize + chunkSize + 48), append(make([]byte, chunkSize), noise(4096)...)}
	for i, a := range add(t, s, newRecord("r"), contents...) {
		if !bytes.Equal(readAll(t, a), contents[i]) {
			t.Errorf("array %s changed", a.Name)
		}
		const edge = chunkSize / 16
		for _, span := range [][2]int{{0, 0}, {0, 1}, {edge - 1, edge + 2}, {edge, 3*edge + 1}, {a.Len() - 1, a.Len()}} {
			start, end := max(0, min(span[0], a.Len())), min(span[1], a.Len())
			got, err := a.Read(t.Context(), start, end)
			if err != nil || !bytes.Equal(got, contents[i][16*start:16*end]) {
				t.Errorf("array %s [%d:%d] is wrong (%v)", a.Name, start, end, err)
			}
		}
	}
	wantUndamaged(t, s)
}

func TestSparseStateTakesLittleSpace(t *testing.T) {
	s := openIn(t, t.TempDir())
	ghz := make([]byte, 16<<20)
	ghz[7], ghz[len(ghz)-9] = 0x3f, 0x3f
	if a := add(t, s, newRecord("r"), ghz)[0]; !bytes.Equal(readAll(t, a), ghz) {
		t.Error("the state changed")
	}
	if size := number(t, s, "SELECT sum(length(data)) FROM chunks"); size > 4096 {
		t.Errorf("two amplitudes took %d bytes", size)
	}
}

func TestDamagedChunkIsNeverReturned(t *testing.T) {
	for name, damage := range map[string]string{
		"changed": "UPDATE chunks SET data = zeroblob(length(data)) WHERE position = 1",
		"cut":     "UPDATE chunks SET data = substr(data, 2) WHERE position = 1",
		"missing": "DELETE FROM chunks WHERE position = 1",
	} {
		t.Run(name, func(t *testing.T) {
			s := openIn(t, t.TempDir())
			a := add(t, s, newRecord("r"), noise(chunkSize+160))[0]
			execute(t, s, damage)
			_, err := io.ReadAll(a.Open(t.Context()))
			wantError(t, err, "chunk 1 of the array a is damaged")
			wantError(t, errors.New(problems(t, s)), "record r: a chunk of the array a is damaged")
		})
	}
}

func TestFailedLargeWriteLeavesNothing(t *testing.T) {
	s := openIn(t, t.TempDir())
	arrays := arraysOf(noise(2 * batchSize))
	arrays[0].Data = io.MultiReader(io.LimitReader(arrays[0].Data, batchSize+(maxPacking+2)*chunkSize), iotest.ErrReader(errors.New("broke off")))
	wantError(t, s.Finish(t.Context(), newRecord("r"), arrays, nil), "broke off")
	if number(t, s, "SELECT count(*) FROM chunks") == 0 {
		t.Fatal("the write failed before it had stored anything")
	}
	must(t, s.CollectGarbage(t.Context()))
	if n := number(t, s, "SELECT (SELECT count(*) FROM arrays) + (SELECT count(*) FROM records)"); n != 0 || s.Size() > 1<<20 {
		t.Errorf("%d rows and %d bytes are left", n, s.Size())
	}
}
