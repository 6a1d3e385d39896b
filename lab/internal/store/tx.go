package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jmoiron/sqlx"
)

// A Tx is the open transaction that [Store.Write] passes to a change.
type Tx struct {
	conn *sqlx.Conn
	// prepared keeps every statement, so queries must be constants.
	prepared map[string]*sqlx.Stmt
	path     string
	// space is what the disk has left for this transaction, and leave the part of
	// it that the current change may not use.
	space int64
	leave reserve
}

func (tx *Tx) statement(query string) (*sqlx.Stmt, error) {
	if statement, ok := tx.prepared[query]; ok {
		return statement, nil
	}
	statement, err := tx.conn.PreparexContext(context.Background(), query)
	if err == nil {
		tx.prepared[query] = statement
	}
	return statement, err
}

// charge counts a statement's values against the disk's space before they are
// written. They count twice: once in the log, and once in the file.
func (tx *Tx) charge(args []any) error {
	for _, arg := range args {
		switch value := arg.(type) {
		case string:
			tx.space -= 2 * int64(len(value))
		case []byte:
			tx.space -= 2 * int64(len(value))
		case JSON:
			tx.space -= 2 * int64(len(value))
		}
	}
	if tx.leave != noReserve && tx.space < int64(tx.leave) {
		return noSpace(tx.path)
	}
	return nil
}

func (tx *Tx) exec(query string, args ...any) (sql.Result, error) {
	if err := tx.charge(args); err != nil {
		return nil, err
	}
	return tx.run(query, args...)
}

func (tx *Tx) run(query string, args ...any) (sql.Result, error) {
	statement, err := tx.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

// changed runs a statement and reports whether it changed any row.
func (tx *Tx) changed(query string, args ...any) (bool, error) {
	result, err := tx.exec(query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// insert runs an INSERT and returns the new row's id.
func (tx *Tx) insert(query string, args ...any) (int64, error) {
	result, err := tx.exec(query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// update is get for a statement that writes and has a RETURNING clause.
func (tx *Tx) update(dest any, query string, args ...any) error {
	if err := tx.charge(args); err != nil {
		return err
	}
	return tx.get(dest, query, args...)
}

func (tx *Tx) get(dest any, query string, args ...any) error {
	statement, err := tx.statement(query)
	if err != nil {
		return err
	}
	err = statement.Get(dest, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}
