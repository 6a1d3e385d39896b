-- +goose Up

-- Sources and frozen device states, each stored once however many records use it.
CREATE TABLE texts (
    id     INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    body   TEXT NOT NULL
) STRICT;

-- The large columns come last, so that a list never reads past them.
CREATE TABLE records (
    -- The creation time, raised past any that is taken: every index is then in
    -- time order, imported records included.
    seq                 INTEGER PRIMARY KEY,
    id                  TEXT NOT NULL UNIQUE,
    created             INTEGER NOT NULL, -- microseconds since 1970, UTC
    kind                TEXT NOT NULL,
    type                TEXT NOT NULL,
    target              TEXT NOT NULL,
    status              TEXT NOT NULL,
    progress            REAL NOT NULL,
    owner               TEXT,             -- the process at work on it
    parent_id           TEXT NOT NULL,
    replay              INTEGER NOT NULL, -- 1 when it repeats its parent
    tool                TEXT NOT NULL,
    client              TEXT NOT NULL,
    engine              TEXT NOT NULL,
    seed                INTEGER,
    calibration_version INTEGER,
    source_id           INTEGER REFERENCES texts,
    setup_id            INTEGER REFERENCES texts,
    summary             TEXT NOT NULL,
    error_code          TEXT NOT NULL,
    error               TEXT NOT NULL,
    tags                TEXT NOT NULL,    -- JSON array
    notes               TEXT NOT NULL,
    params              TEXT NOT NULL,    -- JSON object
    results             TEXT NOT NULL     -- JSON object
) STRICT;
CREATE INDEX records_by_kind ON records (kind);
CREATE INDEX records_by_type ON records (type);
CREATE INDEX records_by_target ON records (target);
CREATE INDEX records_by_status ON records (status);
CREATE INDEX records_by_parent ON records (parent_id) WHERE parent_id != '';
CREATE INDEX records_by_source ON records (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX records_by_setup ON records (setup_id) WHERE setup_id IS NOT NULL;

CREATE TABLE record_tags (
    tag    TEXT NOT NULL,
    record INTEGER NOT NULL,
    PRIMARY KEY (tag, record)
) STRICT, WITHOUT ROWID;

-- The distinct words of each record's notes, tags, summary and source, by seq,
-- and words that stand for its kind, type, target, status and tags.
CREATE VIRTUAL TABLE record_words USING fts5(words, content='', contentless_delete=1, detail=none, tokenize=ascii);
CREATE VIRTUAL TABLE known_words USING fts5vocab(record_words, instance);

-- How many records there are of each sort, without counting them.
CREATE TABLE tallies (
    kind   TEXT NOT NULL,
    type   TEXT NOT NULL,
    target TEXT NOT NULL,
    status TEXT NOT NULL,
    n      INTEGER NOT NULL,
    PRIMARY KEY (kind, type, target, status)
) STRICT, WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER record_added AFTER INSERT ON records BEGIN
    INSERT INTO tallies VALUES (new.kind, new.type, new.target, new.status, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER record_changed AFTER UPDATE OF kind, type, target, status ON records BEGIN
    UPDATE tallies SET n = n - 1 WHERE (kind, type, target, status) = (old.kind, old.type, old.target, old.status);
    INSERT INTO tallies VALUES (new.kind, new.type, new.target, new.status, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER record_removed AFTER DELETE ON records BEGIN
    UPDATE tallies SET n = n - 1 WHERE (kind, type, target, status) = (old.kind, old.type, old.target, old.status);
    DELETE FROM record_tags WHERE record = old.seq AND tag IN (SELECT value FROM json_each(old.tags));
    DELETE FROM record_words WHERE rowid = old.seq;
END;
-- +goose StatementEnd

-- An array with no record is invisible: its owner is still writing it, or it
-- is waiting to be swept away.
CREATE TABLE arrays (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    record INTEGER REFERENCES records ON DELETE SET NULL,
    owner  TEXT,
    place  INTEGER NOT NULL, -- among its record's arrays
    name   TEXT NOT NULL,
    dtype  TEXT NOT NULL,
    width  INTEGER NOT NULL, -- bytes in one value
    shape  TEXT NOT NULL,    -- JSON array
    unit   TEXT NOT NULL,
    UNIQUE (record, name)
) STRICT;

-- An array's little-endian bytes, 1 MiB to a chunk.
CREATE TABLE chunks (
    array_id INTEGER NOT NULL REFERENCES arrays,
    position INTEGER NOT NULL,
    codec    TEXT NOT NULL,    -- 'raw', or 's2' for an S2 block
    crc32c   INTEGER NOT NULL, -- of the decoded bytes
    data     BLOB NOT NULL,
    PRIMARY KEY (array_id, position)
) STRICT;

-- What each learner has done on each exercise. It outlives pruned attempts, so
-- the ids in it may name records that are gone.
CREATE TABLE progress (
    learner      TEXT NOT NULL,
    exercise     TEXT NOT NULL,
    attempts     INTEGER NOT NULL,
    failures     INTEGER NOT NULL,
    solved_by    TEXT NOT NULL,    -- the first attempt that passed, or ''
    last_attempt TEXT NOT NULL,
    last_active  INTEGER NOT NULL, -- when last_attempt was made
    PRIMARY KEY (learner, exercise)
) STRICT, WITHOUT ROWID;

-- The unfinished records that outlive their process: background runs and sweeps.
CREATE TABLE queue (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    deaths INTEGER NOT NULL -- of its owners, since it last saved any work
) STRICT;

-- The finished points of an unfinished sweep.
CREATE TABLE sweep_parts (
    record INTEGER NOT NULL REFERENCES queue ON DELETE CASCADE,
    first  INTEGER NOT NULL,
    count  INTEGER NOT NULL,
    data   BLOB NOT NULL,
    PRIMARY KEY (record, first)
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER record_ended AFTER UPDATE OF status ON records WHEN new.status NOT IN ('queued', 'running') BEGIN
    DELETE FROM queue WHERE record = new.seq;
END;
-- +goose StatementEnd

CREATE TABLE device (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    state TEXT NOT NULL -- JSON object
) STRICT;

-- Append-only. The highest version is in force.
CREATE TABLE calibrations (
    version     INTEGER PRIMARY KEY,
    created     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    device      TEXT NOT NULL, -- the device's state when this version was made
    calibration TEXT NOT NULL -- JSON object
) STRICT;

-- The views are for people who open the file themselves, and are the stable
-- part of it: a later version may add columns to them, and nothing else. They
-- keep to SQL that older SQLite libraries can read.
CREATE VIEW history AS
SELECT id AS experiment_id,
       strftime('%Y-%m-%dT%H:%M:%S', created / 1000000, 'unixepoch') || printf('.%06dZ', created % 1000000) AS timestamp,
       kind, type, target, status, summary, tags, notes, error, error_code, params, results, seed, calibration_version,
       parent_id, replay, tool, client, engine AS engine_version,
       coalesce((SELECT body FROM texts WHERE texts.id = source_id), '') AS source
FROM records;

CREATE VIEW history_tags AS
SELECT id AS experiment_id, tag FROM record_tags JOIN records ON seq = record;

CREATE VIEW history_params AS
SELECT records.id AS experiment_id, member.key AS name, member.value AS value
FROM records, json_each(params) AS member;

CREATE VIEW history_fits AS
SELECT experiment_id, timestamp, history.type AS type, target, member.key AS name,
       json_extract(member.value, '$.value') AS value,
       json_extract(member.value, '$.stderr') AS stderr,
       json_extract(member.value, '$.unit') AS unit,
       json_extract(results, '$.fit.quality') AS quality
FROM history, json_each(results) AS member
WHERE kind = 'experiment' AND CASE member.type WHEN 'object' THEN json_type(member.value, '$.stderr') IS NOT NULL END;

CREATE VIEW history_counts AS
SELECT records.id AS experiment_id, member.key AS outcome, member.value AS count
FROM records, json_each(results, '$.counts') AS member WHERE member.key IS NOT NULL;

CREATE VIEW history_arrays AS
SELECT records.id AS experiment_id, name, dtype, shape, unit FROM arrays JOIN records ON seq = record;

CREATE VIEW learner_progress AS
SELECT learner, exercise AS exercise_id, solved_by != '' AS solved, attempts, failures, nullif(solved_by, '') AS solved_by,
       strftime('%Y-%m-%dT%H:%M:%S', last_active / 1000000, 'unixepoch') || printf('.%06dZ', last_active % 1000000) AS last_active
FROM progress;

CREATE VIEW calibration_values AS
SELECT version, version = (SELECT max(version) FROM calibrations) AS in_force,
       strftime('%Y-%m-%dT%H:%M:%S', created / 1000000, 'unixepoch') || printf('.%06dZ', created % 1000000) AS timestamp,
       reason, target.key AS target, quantity.key AS name,
       json_extract(quantity.value, '$.value') AS value,
       json_extract(quantity.value, '$.stderr') AS stderr,
       json_extract(quantity.value, '$.source') AS source,
       json_extract(quantity.value, '$.experiment_id') AS experiment_id
FROM calibrations, json_each(calibration, '$.values') AS target, json_each(target.value) AS quantity;
