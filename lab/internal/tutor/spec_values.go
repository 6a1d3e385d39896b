package tutor

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/wording"
)

var (
	namedCode = regexp.MustCompile(`(?s)^([^{]*[^{\s])\s*\{(.*)\}(.*)$`)
	qubitName = regexp.MustCompile(`^q\[(\d+)\]$`)
	arrow     = regexp.MustCompile(`\s+->\s*|→`) // the space tells it from the end of |->
)

func words(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func (s *spec) readQubits(v snippet) (err error) {
	s.qubits, err = strconv.Atoi(v.text)
	if err != nil || s.qubits < 1 || s.qubits > maxQubits {
		return fmt.Errorf("%q is not a number from 1 to %d", v.text, maxQubits)
	}
	return nil
}

func (s *spec) qubitList(text string) ([]int, error) {
	var qubits []int
	for _, word := range words(text) {
		q, err := strconv.Atoi(qubitName.ReplaceAllString(word, "$1"))
		if err != nil || q < 0 || q >= s.qubits || slices.Contains(qubits, q) {
			return nil, fmt.Errorf("%q is repeated, or is not one of q[0] to q[%d]", word, s.qubits-1)
		}
		qubits = append(qubits, q)
	}
	if qubits == nil {
		return nil, errors.New(`name some qubits, as in "q[0], q[1]"`)
	}
	return qubits, nil
}

func (s *spec) ket(text string) (vector, error) {
	v, err := parseKet(text)
	if err != nil {
		return nil, err
	}
	if v.qubits() > s.qubits {
		return nil, fmt.Errorf("%s has %s, and the exercise has %d", strings.TrimSpace(text), wording.Count(v.qubits(), "qubit"), s.qubits)
	}
	return v.normalised(), nil
}

// result reads what must come of a row: a state, outcomes, or outcomes
// "leaving" a state, where "it" is the row's input.
func (s *spec) result(r *row, text string) (err error) {
	outcomes, state, both := strings.Cut(text, " leaving ")
	if !both && strings.Contains(text, "|") {
		outcomes, state = "", text
	}
	state = strings.TrimSpace(state)
	switch {
	case state == "it" && r.input != nil:
		r.state = r.input
	case state != "":
		r.state, err = s.ket(state)
	}
	if err == nil && (outcomes != "" || state == "") {
		r.outcomes, err = parseOutcomes(outcomes)
	}
	return err
}

func (s *spec) readResult(v snippet) error {
	s.rows = []row{{snippet: v}}
	return s.result(&s.rows[0], v.text)
}

func (s *spec) readMap(v snippet) (err error) {
	sides := arrow.Split(v.text, 2)
	if len(sides) != 2 {
		return errors.New(`write an input and its result, as in "|+⟩ -> |0⟩"`)
	}
	r := row{snippet: v}
	r.input, err = s.ket(sides[0])
	if err == nil {
		err = s.result(&r, sides[1])
	}
	s.rows = append(s.rows, r)
	return err
}

func (s *spec) readMarked(v snippet) error {
	free := s.qubits
	if s.goal == "oracle" {
		free-- // the target
	}
	for _, word := range words(v.text) {
		x, err := strconv.ParseUint(word, 2, maxQubits)
		if err != nil || len(word) > free || s.inputs != nil && len(word) != len(s.inputs) {
			return fmt.Errorf("%q does not fit: list the inputs that give 1 as bit strings of one length, at most %d", word, free)
		}
		s.marked, s.inputs = append(s.marked, int(x)), firstQubits(len(word))
	}
	if s.marked == nil {
		return errors.New(`list the inputs that give 1, as in "01, 10"`)
	}
	return nil
}

func (s *spec) readProtocol(v snippet) (err error) {
	sides := arrow.Split(v.text, 2)
	if len(sides) != 2 {
		return errors.New(`write where the state starts and where it must arrive, as in "q[0] -> q[2]"`)
	}
	s.inputs, err = s.qubitList(sides[0])
	if err == nil {
		s.outputs, err = s.qubitList(sides[1])
	}
	if err == nil && len(s.inputs) != len(s.outputs) {
		return errors.New("the two sides have different numbers of qubits")
	}
	return err
}

func (s *spec) readHidden(v snippet) error {
	m := namedCode.FindStringSubmatch(v.text)
	if m == nil || len(arrow.Split(m[3], 2)) != 2 {
		return errors.New(`write a name, the oracle's gates and the result, as in "f(x) = x { cx x0, y; } -> 1"`)
	}
	s.hidden = append(s.hidden, row{snippet: snippet{v.place, m[1], strings.TrimSpace(m[2])}})
	return s.result(&s.hidden[len(s.hidden)-1], arrow.Split(m[3], 2)[1])
}

func (s *spec) readScenario(v snippet) error {
	m := namedCode.FindStringSubmatch(v.text)
	if m == nil || m[3] != "" {
		return errors.New(`write a name and some gates, as in "a flip of q[0] { x q[0]; }"`)
	}
	s.scenarios = append(s.scenarios, snippet{v.place, m[1], m[2]})
	return nil
}
