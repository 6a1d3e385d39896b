package tutor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/sim/circuit"
)

// rules limit how an answer may reach its goal.
type rules struct {
	gates              []*circuit.Gate // nil allows all
	quotas             []quota
	links              [][2]int // the pairs that gates may join, control first
	parties            [][]int
	handsOff           []int
	noMeasure, noReset bool
}

// A quota bounds one of the things below, or the uses of the gate of that name.
type quota struct {
	of    string
	limit int
}

const (
	allGates = "gate"
	layers   = "layer"
	queries  = "oracle call"
)

func (q quota) count(n int) string {
	if q.of == allGates || q.of == layers || q.of == queries {
		return wording.Count(n, q.of)
	}
	return wording.Count(n, "`"+q.of+"` gate")
}

func (s *spec) readGates(v snippet) error {
	for _, name := range words(v.text) {
		gate := circuit.Lookup(name)
		if gate == nil {
			return fmt.Errorf("there is no gate %q", name)
		}
		s.rules.gates = append(s.rules.gates, gate)
	}
	return nil
}

func (s *spec) readQuota(v snippet) error {
	number, of, _ := strings.Cut(strings.Join(words(v.text), " "), " ")
	general := strings.TrimSuffix(of, "s")
	if general == allGates || general == layers || general == queries {
		of = general
	} else if circuit.Lookup(of) == nil {
		number = ""
	}
	limit, err := strconv.Atoi(number)
	if err != nil || limit < 0 {
		return errors.New(`write "3 gates", "2 layers", "1 oracle call" or a gate's name, as in "2 cx"`)
	}
	s.rules.quotas = append(s.rules.quotas, quota{of, limit})
	return nil
}

func (s *spec) readLinks(v snippet) error {
	for link := range strings.SplitSeq(v.text, ",") {
		both := strings.Contains(link, "<->")
		ends, err := s.qubitList(strings.NewReplacer("<->", " ", "->", " ", "→", " ").Replace(link))
		if err != nil || len(ends) != 2 {
			return fmt.Errorf(`%q is not a link such as "q[0] -> q[1]" or "q[0] <-> q[1]"`, strings.TrimSpace(link))
		}
		s.rules.links = append(s.rules.links, [2]int(ends))
		if both {
			s.rules.links = append(s.rules.links, [2]int{ends[1], ends[0]})
		}
	}
	return nil
}

func (s *spec) readParties(v snippet) error {
	for party := range strings.SplitSeq(v.text, "|") {
		qubits, err := s.qubitList(party)
		if err != nil {
			return err
		}
		s.rules.parties = append(s.rules.parties, qubits)
	}
	return nil
}

func (s *spec) readForbidden(v snippet) error {
	for _, word := range words(v.text) {
		switch word {
		case "measure":
			s.rules.noMeasure = true
		case "reset":
			s.rules.noReset = true
		case "nothing":
		default:
			return fmt.Errorf("%q is not measure, reset or nothing", word)
		}
	}
	return nil
}

// describe states the rules for a learner, so that a prompt cannot drift from
// what is enforced. It is empty when there are none.
func (r *rules) describe() string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if r.gates != nil {
		say("Use only %s.", r.gateNames())
	}
	for _, q := range r.quotas {
		say("At most %s.", q.count(q.limit))
	}
	if r.links != nil {
		say("A gate on two qubits may act only on %s.", r.linkNames())
	}
	if r.parties != nil {
		var groups []string
		for _, party := range r.parties {
			groups = append(groups, "`"+strings.Join(starterNames(party), ", ")+"`")
		}
		say("No gate may join the groups %s; measured bits may pass between them.", listed(groups))
	}
	if r.handsOff != nil {
		say("Do not touch `%s`.", strings.Join(starterNames(r.handsOff), ", "))
	}
	switch {
	case r.noMeasure && r.noReset:
		say("No `reset`, and no measurement before the end.")
	case r.noMeasure:
		say("No measurement before the end.")
	case r.noReset:
		say("No `reset`.")
	}
	return strings.Join(sentences, " ")
}

func (r *rules) gateNames() string {
	var names []string
	for _, gate := range r.gates {
		names = append(names, "`"+gate.Name+"`")
	}
	return listed(names)
}

func (r *rules) linkNames() string {
	var names []string
	for _, link := range r.links {
		from, to := link[0], link[1]
		switch {
		case !slices.Contains(r.links, [2]int{to, from}):
			names = append(names, fmt.Sprintf("`q[%d], q[%d]` in that order", from, to))
		case from < to:
			names = append(names, fmt.Sprintf("`q[%d], q[%d]` in either order", from, to))
		}
	}
	return strings.Join(names, ", or ")
}

// starterNames names qubits as a starter does.
func starterNames(qubits []int) []string { return qubitNames(circuit.New(maxQubits, 0), qubits) }
