-- +goose Up

-- A CRC-32C of the row's values, once the record has ended. Older records get
-- theirs in the background, and the index finds those that still lack one.
ALTER TABLE records ADD COLUMN checksum INTEGER;
CREATE INDEX records_without_checksum ON records (seq) WHERE checksum IS NULL;

-- A CRC-32C of data.
ALTER TABLE sweep_parts ADD COLUMN checksum INTEGER;

-- In nanoseconds, the longest that the record has run before it made way for another.
ALTER TABLE queue ADD COLUMN longest_run INTEGER NOT NULL DEFAULT 0;
