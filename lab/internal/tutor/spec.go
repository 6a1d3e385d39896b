package tutor

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A spec is a check block as read. Nothing in it has been simulated yet.
type spec struct {
	place  place
	qubits int
	// goal is the key that says what is asked; the fields below hold its value.
	goal    string
	rows    []row   // state, outcomes, map
	target  snippet // unitary
	marked  []int   // oracle, phase oracle: the inputs on which the function is 1
	hidden  []row
	inputs  []int
	outputs []int

	operands  []string // of the gate that hidden rows define
	setup     snippet
	scenarios []snippet
	rules     rules
}

// A snippet is some statements of OpenQASM in a check block.
type snippet struct {
	place      place
	name, text string
}

// A row pairs an input, or a hidden oracle, with what must come of it.
type row struct {
	snippet
	input, state vector
	outcomes     *wantedOutcomes
}

var (
	goals = []string{"state", "outcomes", "map", "unitary", "oracle", "phase oracle", "protocol", "hidden"}
	// settings read the value of each key of a check block.
	settings = map[string]func(s *spec, value snippet) error{
		"qubits":       (*spec).readQubits,
		"state":        (*spec).readResult,
		"outcomes":     (*spec).readResult,
		"map":          (*spec).readMap,
		"unitary":      func(s *spec, v snippet) error { s.target = v; return nil },
		"oracle":       (*spec).readMarked,
		"phase oracle": (*spec).readMarked,
		"protocol":     (*spec).readProtocol,
		"hidden":       (*spec).readHidden,
		"operands":     func(s *spec, v snippet) error { s.operands = words(v.text); return nil },
		"inputs":       func(s *spec, v snippet) (err error) { s.inputs, err = s.qubitList(v.text); return err },
		"outputs":      func(s *spec, v snippet) (err error) { s.outputs, err = s.qubitList(v.text); return err },
		"setup":        func(s *spec, v snippet) error { s.setup = v; return nil },
		"scenario":     (*spec).readScenario,
		"gates":        (*spec).readGates,
		"at most":      (*spec).readQuota,
		"links":        (*spec).readLinks,
		"parties":      (*spec).readParties,
		"hands off":    func(s *spec, v snippet) (err error) { s.rules.handsOff, err = s.qubitList(v.text); return err },
		"forbid":       (*spec).readForbidden,
	}
	repeatable = []string{"map", "hidden", "scenario", "at most"}
	namedCode  = regexp.MustCompile(`(?s)^([^{]*[^{\s])\s*\{(.*)\}(.*)$`)
	qubitName  = regexp.MustCompile(`^q\[(\d+)\]$`)
	arrow      = regexp.MustCompile(`\s+->\s*|→`) // the space tells it from the end of |->
)

// A setting is one "key: value" of a check block.
type setting struct {
	key   string
	value snippet
}

// splitSettings reads a check block's lines. An indented line continues the
// one above, and # starts a line of comment.
func splitSettings(b block) ([]setting, error) {
	var list []setting
	for i, line := range strings.Split(b.text, "\n") {
		at, trimmed := place{b.place.file, b.place.line + 1 + i}, strings.TrimSpace(line)
		key, value, found := strings.Cut(trimmed, ":")
		key = strings.ToLower(strings.Join(strings.Fields(key), " "))
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case found && settings[key] != nil:
			list = append(list, setting{key, snippet{place: at, text: strings.TrimSpace(value)}})
		case line[0] != trimmed[0] && len(list) > 0:
			list[len(list)-1].value.text += "\n" + trimmed
		default:
			return nil, at.errorf(`%q is not a setting; write "key: value" with one of: %s`, key, strings.Join(slices.Sorted(maps.Keys(settings)), ", "))
		}
	}
	return list, nil
}

func parseSpec(b block) (*spec, error) {
	list, err := splitSettings(b)
	if err != nil {
		return nil, err
	}
	if len(list) == 0 || list[0].key != "qubits" {
		return nil, b.place.errorf(`a check block starts with the number of qubits, as in "qubits: 2"`)
	}
	s, seen := &spec{place: b.place}, map[string]bool{}
	for _, next := range list {
		at, isGoal := next.value.place, slices.Contains(goals, next.key)
		switch {
		case seen[next.key] && !slices.Contains(repeatable, next.key):
			return nil, at.errorf("%s is set twice", next.key)
		case isGoal && s.goal != "" && s.goal != next.key:
			return nil, at.errorf("a check has one goal, and this one already has %s", s.goal)
		case isGoal:
			s.goal = next.key
		}
		seen[next.key] = true
		if err := settings[next.key](s, next.value); err != nil {
			return nil, at.errorf("%s: %w", next.key, err)
		}
	}
	// Otherwise an answer could wipe the input and prepare the output.
	if s.goal == "map" && !seen["forbid"] && s.outcomeWidth() == 0 {
		s.rules.noMeasure, s.rules.noReset = true, true
	}
	if err := s.validate(); err != nil {
		return nil, b.place.errorf("%w", err)
	}
	return s, nil
}

func (s *spec) validate() error {
	switch {
	case s.goal == "":
		return fmt.Errorf("the check has no goal; add one of: %s", strings.Join(goals, ", "))
	case (s.hidden == nil) != (s.operands == nil) || len(s.operands) > s.qubits:
		return errors.New(`hidden goes with operands, which names the oracle's qubits, as in "operands: x0, x1, y"`)
	case s.rules.gates == nil && slices.ContainsFunc(s.rules.quotas, func(q quota) bool { return q.of != queries }):
		return errors.New("a limit on gates or layers needs a list of gates, since one large gate could do anything")
	}
	return nil
}

func (s *spec) kind() string {
	switch {
	case s.goal == "hidden":
		return "algorithm"
	case s.goal == "protocol" || s.scenarios != nil || s.rules.parties != nil:
		return "protocol"
	case s.outcomeWidth() > 0:
		return "distribution"
	case s.goal == "map":
		return "state"
	}
	return strings.TrimPrefix(s.goal, "phase ")
}

// outcomeWidth is how many bits an answer must measure, or 0.
func (s *spec) outcomeWidth() int {
	for _, r := range slices.Concat(s.rows, s.hidden) {
		if r.outcomes != nil {
			return r.outcomes.width
		}
	}
	return 0
}

func words(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func (s *spec) readQubits(v snippet) (err error) {
	if s.qubits, err = strconv.Atoi(v.text); err != nil || s.qubits < 1 || s.qubits > maxQubits {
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
		return nil, fmt.Errorf("%s has %s, and the exercise has %d", strings.TrimSpace(text), plural(v.qubits(), "qubit"), s.qubits)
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
	switch state = strings.TrimSpace(state); {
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
	if r.input, err = s.ket(sides[0]); err == nil {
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
	if s.inputs, err = s.qubitList(sides[0]); err == nil {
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
