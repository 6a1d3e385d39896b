package store

import "context"

// A Token is a named person's, without its secret.
type Token struct {
	ID      int64
	Name    string
	Role    string
	Created int64
	Revoked *int64
}

const selectTokens = "SELECT id, name, role, created, revoked FROM tokens"

// AddToken reports false if a token in use has that name.
func (tx *Tx) AddToken(t Token, hash []byte) (added bool, err error) {
	return tx.changed("INSERT INTO tokens (name, role, sha256, created) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", t.Name, t.Role, hash, t.Created)
}

// RevokeToken ends the token in use with that name, and returns it.
func (tx *Tx) RevokeToken(name string, now int64) (t Token, err error) {
	err = tx.get(&t, "UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL RETURNING id, name, role, created, revoked", now, name)
	return t, err
}

// Tokens lists all tokens, oldest first.
func (s *Store) Tokens(ctx context.Context) (tokens []Token, err error) {
	err = s.all(ctx, &tokens, selectTokens+" ORDER BY id")
	return tokens, err
}

// HasTokens reports whether a token was ever made.
func (s *Store) HasTokens(ctx context.Context) (found bool, err error) {
	err = s.get(ctx, &found, "SELECT EXISTS (SELECT 1 FROM tokens)")
	return found, err
}

// Token finds a token in use by the hash of its secret.
func (s *Store) Token(ctx context.Context, hash []byte) (t Token, err error) {
	err = s.get(ctx, &t, selectTokens+" WHERE sha256 = ? AND revoked IS NULL", hash)
	return t, err
}

// AddSession stores a session of a token, or of the shared token if that is
// nil. It also deletes those that have expired.
func (tx *Tx) AddSession(hash []byte, token *int64, now, expires int64) error {
	if _, err := tx.exec("DELETE FROM sessions WHERE expires <= ?", now); err != nil {
		return err
	}
	_, err := tx.exec("INSERT INTO sessions VALUES (?, ?, ?)", hash, token, expires)
	return err
}

// Session returns the token of a session that is still valid. The shared
// token's has no name.
func (s *Store) Session(ctx context.Context, hash []byte, now int64) (t Token, err error) {
	err = s.get(ctx, &t, `SELECT coalesce(name, '') AS name, coalesce(role, '') AS role FROM sessions LEFT JOIN tokens ON id = token
		WHERE sessions.sha256 = ? AND expires > ? AND revoked IS NULL`, hash, now)
	return t, err
}

// EndSession deletes a session, if there is one.
func (tx *Tx) EndSession(hash []byte) error {
	_, err := tx.exec("DELETE FROM sessions WHERE sha256 = ?", hash)
	return err
}
