-- Version 1 of the SQLite store. A new file gets this, and then each later version's changes.

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  labels TEXT NOT NULL,
  -- A JSON array, or null when no request waits.
  pending TEXT,
  -- The place and hash of the log's last line.
  seq INTEGER NOT NULL,
  head TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  snapshot TEXT NOT NULL
) STRICT;

CREATE TABLE log (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  seq INTEGER NOT NULL,
  line TEXT NOT NULL,
  PRIMARY KEY (session, seq)
) STRICT;

PRAGMA user_version = 1;
