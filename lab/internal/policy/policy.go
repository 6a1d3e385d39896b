// Package policy reads the operator's file of measurements that need no person's approval.
package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/qlab/qlab/lab/internal/script"
)

// A Policy is a list of rules. A request that meets any one is approved.
type Policy struct {
	Approve []rule
}

type rule struct {
	Experiment string
	// SHA256, unless empty, is the only text of the script that the rule is for.
	SHA256 string
	// People, unless absent, are the only ones whom it is for.
	People *[]string
	// Params gives a range {min, max}, a list of values or one value. A parameter
	// that is not listed must have its default.
	Params map[string]any
}

// Read refuses a file with a key that it does not know: a misspelt limit must not approve more.
func Read(path string) (*Policy, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	var p Policy
	err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).DisallowUnknownFields().Decode(&p)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: unknown key %s: an [[approve]] rule has experiment, sha256, people and params",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, r := range p.Approve {
		if err := r.check(); err != nil {
			return nil, fmt.Errorf("%s: rule %d: %w", path, i+1, err)
		}
	}
	return &p, nil
}

func (r rule) check() error {
	if r.Experiment == "" {
		return errors.New("it names no experiment")
	}
	for name, allowed := range r.Params {
		if bounds, isRange := allowed.(map[string]any); isRange {
			low, hasLow := number(bounds["min"])
			high, hasHigh := number(bounds["max"])
			if len(bounds) != 2 || !hasLow || !hasHigh || !(low <= high) {
				return fmt.Errorf("the range of %s must be like {min = 10, max = 200}, with min no more than max", name)
			}
		}
	}
	return nil
}

// Approves returns the number of the first rule that a request meets, from 1.
// If none does it returns 0, and why the experiment's last rule does not.
func (p *Policy) Approves(s script.Script, params map[string]any, person string) (ruleNumber int, whyNot string) {
	for i, r := range p.Approve {
		if r.Experiment != s.Name {
			continue
		}
		whyNot = r.objection(s, params, person)
		if whyNot == "" {
			return i + 1, ""
		}
	}
	return 0, whyNot
}

func (r rule) objection(s script.Script, params map[string]any, person string) string {
	switch {
	case r.SHA256 != "" && !strings.EqualFold(r.SHA256, s.Digest()):
		return "it is for another text of the script"
	case r.People != nil && !slices.Contains(*r.People, person):
		return "it is for other people"
	}
	defaults := s.Validate(nil).Params
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		if value, known := params[name]; !known || !allows(r.Params[name], value) {
			return name + " is not within its limits"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if _, listed := r.Params[name]; !listed && !same(defaults[name], params[name]) {
			return "it allows only the default of " + name
		}
	}
	return ""
}

func allows(allowed, value any) bool {
	switch allowed := allowed.(type) {
	case map[string]any:
		items, isList := value.([]any)
		if isList {
			return !slices.ContainsFunc(items, func(item any) bool { return !allows(allowed, item) })
		}
		low, _ := number(allowed["min"])
		high, _ := number(allowed["max"])
		x, ok := number(value)
		return ok && low <= x && x <= high
	case []any:
		return slices.ContainsFunc(allowed, func(choice any) bool { return same(choice, value) })
	}
	return same(allowed, value)
}

// same compares values by their JSON, so that 5 equals 5.0.
func same(a, b any) bool {
	x, aIsNumber := number(a)
	y, bIsNumber := number(b)
	if aIsNumber || bIsNumber {
		return aIsNumber && bIsNumber && x == y
	}
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

func number(value any) (float64, bool) {
	switch value.(type) {
	case int, int64, float64, json.Number:
		x, err := strconv.ParseFloat(fmt.Sprint(value), 64)
		return x, err == nil
	}
	return 0, false
}
