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

CREATE TABLE device (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    state TEXT NOT NULL -- JSON object
) STRICT;

-- Append-only. The highest version is in force.
CREATE TABLE calibrations (
    version     INTEGER PRIMARY KEY,
    created     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    calibration TEXT NOT NULL -- JSON object
) STRICT;
