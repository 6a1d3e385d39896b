package clifford

import (
	"fmt"
	"strings"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// A refusal says which operation is outside the stabilizer formalism.
type refusal string

func (r refusal) Error() string { return string(r) }
func (r refusal) Unwrap() error { return method.ErrUnsupported }

func refuse(op *circuit.Op, message string) error {
	if op.Line > 0 {
		message = fmt.Sprintf("line %d: %s", op.Line, message)
	}
	return refusal(message)
}

func notClifford(op *circuit.Op) error {
	name := op.Gate.Name
	if len(op.Params) > 0 {
		name += "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(op.Params), "[]"), " ", ", ") + ")"
	}
	ones, zeros := op.ControlQubits()
	if len(ones)+len(zeros) > 0 {
		name = "controlled " + name
	}
	return refuse(op, "gate "+name+" is not a Clifford gate")
}
