package web

import (
	"github.com/labstack/echo/v4"
)

const (
	twoQubits = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n\nqubit[2] q;\n"
	swapGate  = twoQubits + "swap q[0], q[1];\n"
	threeCX   = twoQubits + "cx q[0], q[1];\ncx q[1], q[0];\ncx q[0], q[1];\n"
)

type equivalenceForm struct{ programForm }

func (f equivalenceForm) Other() editor { return editor{Name: "other", Source: f.Fields["other"]} }

func (s *server) equivalencePage(c echo.Context) (page, error) {
	form := equivalenceForm{newProgramForm(c, swapGate)}
	form.Fields["other"] = threeCX
	r, err := s.recordToEdit(c)
	if r != nil {
		form.fill(r, r.Params)
	}
	return page{"Equivalence", "equivalence", form}, err
}
