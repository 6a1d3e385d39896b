package web

import (
	"github.com/labstack/echo/v4"
)

const (
	hydrogenAnsatz = `// The ground state of H₂, by VQE
OPENQASM 3.0;
include "stdgates.inc";

input float a;
input float b;
input float c;
qubit[2] q;

ry(a) q[0];
cx q[0], q[1];
ry(b) q[0];
ry(c) q[1];
`
	hydrogenEnergy = "-1.052373 + 0.397937*IZ - 0.397937*ZI - 0.011280*ZZ + 0.180931*XX"
)

type optimizeForm struct {
	programForm
	Methods []string
}

func (s *server) optimizePage(c echo.Context) (page, error) {
	form := optimizeForm{newProgramForm(c, hydrogenAnsatz), []string{"lbfgs", "nelder_mead", "spsa", "cma_es"}}
	form.Fields["observable"] = hydrogenEnergy
	r, err := s.recordToEdit(c)
	if r != nil {
		form.fill(r, r.Params)
	}
	return page{"Optimize", "optimize", form}, err
}
