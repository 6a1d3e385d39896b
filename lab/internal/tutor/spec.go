package tutor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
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

func (s snippet) given() error {
	if s.text == "" {
		return errors.New("it needs a value")
	}
	return nil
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
		"unitary":      func(s *spec, v snippet) error { s.target = v; return v.given() },
		"oracle":       (*spec).readMarked,
		"phase oracle": (*spec).readMarked,
		"protocol":     (*spec).readProtocol,
		"hidden":       (*spec).readHidden,
		"operands":     func(s *spec, v snippet) error { s.operands = words(v.text); return v.given() },
		"inputs":       func(s *spec, v snippet) (err error) { s.inputs, err = s.qubitList(v.text); return err },
		"outputs":      func(s *spec, v snippet) (err error) { s.outputs, err = s.qubitList(v.text); return err },
		"setup":        func(s *spec, v snippet) error { s.setup = v; return v.given() },
		"scenario":     (*spec).readScenario,
		"gates":        (*spec).readGates,
		"at most":      (*spec).readQuota,
		"links":        (*spec).readLinks,
		"parties":      (*spec).readParties,
		"hands off":    func(s *spec, v snippet) (err error) { s.rules.handsOff, err = s.qubitList(v.text); return err },
		"forbid":       (*spec).readForbidden,
	}
	repeatable = []string{"map", "hidden", "scenario", "at most"}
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
			return nil, at.errorf(`%q is not a setting; write "key: value" with one of: %s`, key,
				strings.Join(slices.Sorted(maps.Keys(settings)), ", "))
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
