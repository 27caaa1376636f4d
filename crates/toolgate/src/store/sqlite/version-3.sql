-- What sessions share, and the calls that are approved and have not been claimed.

-- Counters, policies, named profiles, and the fleet's stops and rollouts. Only the core reads a value.
CREATE TABLE records (
  name TEXT PRIMARY KEY,
  -- After this time, pruning deletes it.
  expires_at INTEGER,
  value TEXT NOT NULL
) STRICT;

-- An event finds no row by this, and a listing reads each row anyway. So it may come after the body.
ALTER TABLE requests ADD approved INTEGER NOT NULL DEFAULT 0;

PRAGMA user_version = 3;
