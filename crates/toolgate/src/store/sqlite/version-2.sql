-- Each pending request gets a row of its own.

CREATE TABLE requests (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  place INTEGER NOT NULL,
  request TEXT NOT NULL,
  expires_at INTEGER,
  -- What the row is found by, with spaces between.
  keys TEXT NOT NULL,
  -- A row with a state is the only place where its request is kept. One with none only lists a request that
  -- is in its session's snapshot.
  state TEXT,
  -- Last, so that the other columns are read without it.
  body TEXT NOT NULL
) STRICT;

-- An event finds its rows in this alone.
CREATE INDEX requests_by_session ON requests (session, place, keys);

INSERT INTO requests
SELECT sessions.id, key, value ->> '$.request', value ->> '$.ask.expires_at', '', NULL, value
FROM sessions, json_each(pending);

ALTER TABLE sessions DROP COLUMN pending;

PRAGMA user_version = 2;
