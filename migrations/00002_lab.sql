-- +goose Up

-- A CRC-32C of the row's values, once the record has ended. Older records get
-- theirs in the background, and the index finds those that still lack one.
ALTER TABLE records ADD COLUMN checksum INTEGER;
CREATE INDEX records_without_checksum ON records (seq) WHERE checksum IS NULL;

-- A CRC-32C of data.
ALTER TABLE sweep_parts ADD COLUMN checksum INTEGER;

-- In nanoseconds, the longest that the record has run before it made way for another.
ALTER TABLE queue ADD COLUMN longest_run INTEGER NOT NULL DEFAULT 0;

-- Who made each record and each version of the calibration. It is '' in older rows.
ALTER TABLE records ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE calibrations ADD COLUMN author TEXT NOT NULL DEFAULT '';

DROP VIEW history;
CREATE VIEW history AS
SELECT id AS experiment_id,
       strftime('%Y-%m-%dT%H:%M:%S', created / 1000000, 'unixepoch') || printf('.%06dZ', created % 1000000) AS timestamp,
       kind, type, target, status, summary, tags, notes, error, error_code, params, results, seed, calibration_version,
       parent_id, replay, tool, client, engine AS engine_version,
       coalesce((SELECT body FROM texts WHERE texts.id = source_id), '') AS source, author
FROM records;

-- The instrument's calibration, kept like the simulated device's.
CREATE TABLE instrument_calibrations (
    version     INTEGER PRIMARY KEY,
    created     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    device      TEXT NOT NULL, -- JSON object: only the clock, in hours since 1970
    calibration TEXT NOT NULL, -- JSON object
    author      TEXT NOT NULL
) STRICT;

-- Approvals that no process has used yet. Starting a measurement deletes its
-- row, so it cannot start twice.
CREATE TABLE approvals (
    record  INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    folder  TEXT NOT NULL, -- of the script, or '' for a worker's
    expires INTEGER NOT NULL
) STRICT;

-- A revoked token's row stays, so that the lab still asks for a token.
CREATE TABLE tokens (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL COLLATE NOCASE,
    role    TEXT NOT NULL,
    sha256  BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    revoked INTEGER
) STRICT;
CREATE UNIQUE INDEX tokens_in_use ON tokens (name) WHERE revoked IS NULL;

-- Browsers that have signed in.
CREATE TABLE sessions (
    sha256  BLOB PRIMARY KEY,
    token   INTEGER REFERENCES tokens, -- NULL for the server's shared token
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    created  INTEGER NOT NULL,
    actor    TEXT NOT NULL,
    action   TEXT NOT NULL,
    subject  TEXT NOT NULL,
    detail   TEXT NOT NULL,
    imported INTEGER NOT NULL -- 1 when it came from an archive
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER audit_updated BEFORE UPDATE ON audit BEGIN
    SELECT raise(ABORT, 'the audit log is append-only');
END;
CREATE TRIGGER audit_deleted BEFORE DELETE ON audit BEGIN
    SELECT raise(ABORT, 'the audit log is append-only');
END;
-- +goose StatementEnd

CREATE VIEW audit_log AS
SELECT strftime('%Y-%m-%dT%H:%M:%S', created / 1000000, 'unixepoch') || printf('.%06dZ', created % 1000000) AS timestamp,
       actor, action, subject, detail, imported
FROM audit;

-- A CRC-32C of the row's JSON.
ALTER TABLE device ADD COLUMN checksum INTEGER;
ALTER TABLE calibrations ADD COLUMN checksum INTEGER;
ALTER TABLE instrument_calibrations ADD COLUMN checksum INTEGER;
