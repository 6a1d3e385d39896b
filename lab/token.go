package lab

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/store"
)

const (
	codeUnauthorized = "UNAUTHORIZED"
	codeForbidden    = "FORBIDDEN"
)

var tokenName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@-]{0,63}$`)

// A Token is a named person's, without its secret.
type Token struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
	// Revoked is nil while the token works.
	Revoked *time.Time `json:"revoked"`
}

// hashOf needs no salt or stretching, since secrets are long and random.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}

// CreateToken returns a new token's secret. The lab keeps only its hash.
func (l *Lab) CreateToken(ctx context.Context, name string, role Role) (secret string, err error) {
	if err := authorize(ctx, Operator, "creating a token"); err != nil {
		return "", err
	}
	switch {
	case !slices.Contains(roles, role):
		return "", refuse(codeInvalidArgument, "unknown role '%.40s': choose viewer, member or operator", role)
	case !tokenName.MatchString(name):
		return "", refuse(codeInvalidArgument, "a token's name is up to 64 letters, digits and . _ @ -, not %.80q", name)
	case slices.Contains([]string{SharedToken, Anonymous, defaultLearner, policyActor}, strings.ToLower(name)):
		return "", refuse(codeInvalidArgument, "the name '%s' is reserved: choose another", name)
	}
	secret = "qlab_" + strings.ToLower(rand.Text()+rand.Text())
	err = l.store.Write(func(tx *store.Tx) error {
		added, err := tx.AddToken(store.Token{Name: name, Role: string(role), Created: l.now().UnixMicro()}, hashOf(secret))
		if err != nil {
			return err
		} else if !added {
			return refuse(codeConflict, "%s already has a token: revoke it first, or choose another name", name)
		}
		return l.audit(tx, PersonOf(ctx).Name, "token_created", name, "role "+string(role))
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// RevokeToken ends a token and its sessions, in every process.
func (l *Lab) RevokeToken(ctx context.Context, name string) error {
	if err := authorize(ctx, Operator, "revoking a token"); err != nil {
		return err
	}
	return l.store.Write(func(tx *store.Tx) error {
		revoked, err := tx.RevokeToken(name, l.now().UnixMicro())
		if errors.Is(err, store.ErrNotFound) {
			return refuse(codeNotFound, "no token in use is named '%.80s': qlab token list gives the names", name)
		} else if err != nil {
			return err
		}
		return l.audit(tx, PersonOf(ctx).Name, "token_revoked", revoked.Name, "role "+revoked.Role)
	})
}

// Tokens lists the named tokens, revoked ones too, oldest first.
func (l *Lab) Tokens(ctx context.Context) ([]Token, error) {
	if err := authorize(ctx, Operator, "listing the tokens"); err != nil {
		return nil, err
	}
	stored, err := l.store.Tokens(ctx)
	tokens := make([]Token, len(stored))
	for i, t := range stored {
		tokens[i] = Token{Name: t.Name, Role: Role(t.Role), Created: time.UnixMicro(t.Created).UTC()}
		if t.Revoked != nil {
			tokens[i].Revoked = new(time.UnixMicro(*t.Revoked).UTC())
		}
	}
	return tokens, err
}

// HasTokens reports whether a named token was ever made. A server then asks
// everyone for a token, even after the last has been revoked.
func (l *Lab) HasTokens(ctx context.Context) (bool, error) { return l.store.HasTokens(ctx) }

// Authenticate returns the person whose token that is, or an UNAUTHORIZED error.
func (l *Lab) Authenticate(ctx context.Context, secret string) (Person, error) {
	t, err := l.store.Token(ctx, hashOf(secret))
	return Person{t.Name, Role(t.Role)}, unauthorized(err)
}

func unauthorized(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(codeUnauthorized, "the token or the session is unknown, revoked or expired")
	}
	return err
}

// StartSession stores a browser's session under a secret key. It is that of the
// named token with that secret or, if secret is empty, of the shared token.
func (l *Lab) StartSession(ctx context.Context, key, secret string, expires time.Time) error {
	var token *int64
	if secret != "" {
		t, err := l.store.Token(ctx, hashOf(secret))
		if err != nil {
			return unauthorized(err)
		}
		token = &t.ID
	}
	return l.store.Write(func(tx *store.Tx) error {
		return tx.AddSession(hashOf(key), token, l.now().UnixMicro(), expires.UnixMicro())
	})
}

// Session returns the person of a session, or an UNAUTHORIZED error.
func (l *Lab) Session(ctx context.Context, key string) (Person, error) {
	t, err := l.store.Session(ctx, hashOf(key), l.now().UnixMicro())
	if err != nil {
		return Person{}, unauthorized(err)
	} else if t.Name == "" {
		return Person{SharedToken, Operator}, nil
	}
	return Person{t.Name, Role(t.Role)}, nil
}

// EndSession ends a session, if there is one.
func (l *Lab) EndSession(key string) error {
	return l.store.Write(func(tx *store.Tx) error { return tx.EndSession(hashOf(key)) })
}
