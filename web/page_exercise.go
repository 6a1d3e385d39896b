package web

import "github.com/qlab/qlab/lab"

// A side is the expected or the actual state of a wrong answer.
type side struct {
	*statePicture
	Ket string
}

// sidesOf is nil unless the attempt failed on a state.
func sidesOf(attempt *lab.ExerciseResult, charts []lab.Chart) []side {
	if attempt == nil || attempt.Mismatch == nil || attempt.Mismatch.Expected == nil || attempt.Mismatch.Actual == nil {
		return nil
	}
	m := attempt.Mismatch
	names := [][]string{m.Qubits, m.Qubits}
	if m.Entangled {
		names[1] = nil // it is of other qubits too
	}
	var sides []side
	for i, state := range []*lab.State{m.Expected, m.Actual} {
		sides = append(sides, side{pictureOf(&lab.StateView{Amplitudes: charts[i], Bloch: state.Bloch}, names[i]), state.Ket})
	}
	return sides
}
