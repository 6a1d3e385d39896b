package lab

import (
	"context"
	"os/user"
	"slices"
	"strings"
	"sync"
)

// A Role is what a person may do. Each includes those before it.
type Role string

// A viewer reads, a member also runs and changes things, and an operator also approves.
const (
	Viewer   Role = "viewer"
	Member   Role = "member"
	Operator Role = "operator"
)

var roles = []Role{Viewer, Member, Operator}

// A Person is whoever makes a call.
type Person struct {
	Name string
	Role Role
}

// The names of callers who have no named token.
const (
	// SharedToken is whoever has the token that a server was started with.
	SharedToken = "shared-token"
	// Anonymous is whoever reaches a server that asks for no token.
	Anonymous = "anonymous"
	// localPrefix precedes the name of the system account that runs this process.
	localPrefix = "local:"
)

// Named reports whether the person has a token of their own.
func (p Person) Named() bool {
	return p.Name != SharedToken && p.Name != Anonymous && !strings.HasPrefix(p.Name, localPrefix)
}

// May reports whether the person has at least that role.
func (p Person) May(role Role) bool { return slices.Index(roles, p.Role) >= slices.Index(roles, role) }

type personKey struct{}

// WithPerson makes the calls under a context that person's.
func WithPerson(ctx context.Context, p Person) context.Context {
	return context.WithValue(ctx, personKey{}, p)
}

// PersonOf returns the caller. By default that is the account of this process,
// an operator, since it could change the database anyway.
func PersonOf(ctx context.Context) Person {
	if p, ok := ctx.Value(personKey{}).(Person); ok {
		return p
	}
	return localPerson()
}

var localPerson = sync.OnceValue(func() Person {
	name := "unknown"
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return Person{localPrefix + name, Operator}
})

// Require is the one check of a caller's role. The action is for its message.
func (p Person) Require(role Role, action string) error {
	if !p.May(role) {
		return refuse(codeForbidden, "%s needs the role %s, and %s has the role %s: ask an operator", action, role, p.Name, p.Role)
	}
	return nil
}

func authorize(ctx context.Context, role Role, action string) error {
	return PersonOf(ctx).Require(role, action)
}

// role is the least that may call the tool.
func (t *Tool) role() Role {
	if t.ReadOnly {
		return Viewer
	}
	return Member
}

// learnerFor makes a named person's own name their default learner. Only an
// operator may answer as someone else.
func learnerFor(ctx context.Context, given string, answering bool) (string, error) {
	p, name := PersonOf(ctx), strings.TrimSpace(given)
	switch {
	case !p.Named():
		return given, nil
	case name == "" || name == defaultLearner || strings.EqualFold(name, p.Name):
		return p.Name, nil
	case answering:
		return given, authorize(ctx, Operator, "answering as another learner")
	}
	return given, nil
}
