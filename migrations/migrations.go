// Package migrations holds the schema of lab.db as goose migrations. A released
// migration is never edited: a change is a new file.
package migrations

import "embed"

// Files are the migrations, at the root of the file system.
//
//go:embed *.sql
var Files embed.FS
