package web

import (
	"encoding/json"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const answerPreviewPath = "/learn/answer/preview"

// An answerPreview is what an exercise's editor shows of the text being typed.
type answerPreview struct {
	*lab.AnswerDraft
	Diagram *diagram
	Spheres []sphere
}

func (s *server) previewAnswer(c echo.Context) (*answerPreview, error) {
	body, err := readBody(c, lab.MaxRequestSize)
	if err != nil {
		return nil, err
	}
	var typed struct{ Circuit string }
	if err := json.Unmarshal(body, &typed); err != nil {
		return nil, &lab.Error{Code: "INVALID_ARGUMENT", Message: "a preview takes a JSON object with circuit: " + err.Error()}
	}
	draft, err := s.lab.ViewAnswer(c.Request().Context(), c.QueryParam("exercise"), typed.Circuit)
	if err != nil {
		return nil, err
	}
	p := &answerPreview{AnswerDraft: draft}
	if draft.Circuit != nil {
		p.Diagram = diagramOf(draft.Circuit, true)
	}
	if draft.State != nil {
		p.Spheres = pictureOf(&lab.StateView{Bloch: draft.State.Bloch}, qubitNames(draft.Circuit)).Spheres
	}
	return p, nil
}

// Facts are what the editor's script needs, besides the pictures.
func (p *answerPreview) Facts() map[string]any { return map[string]any{"diagnostics": p.Diagnostics} }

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
