-- The PostgreSQL store, shared by the Rust and JavaScript hosts. A host runs this whole file as one
-- simple query when it connects, and from then on calls the functions. One event is:
--
--   BEGIN ISOLATION LEVEL READ COMMITTED; toolgate_lock_head; toolgate_wanted, if need be; toolgate_save; COMMIT
--
-- A caller that wants the session whole uses toolgate_lock and toolgate_commit in their place.
--
-- PostgreSQL's text and jsonb cannot hold NUL. So a session's id is its UTF-8 bytes, and the rest is
-- kept as JSON text, where NUL is an escape. Times are the database's, in milliseconds.

BEGIN ISOLATION LEVEL READ COMMITTED;

-- Workers start together, and CREATE ... IF NOT EXISTS is not safe against that.
SELECT pg_advisory_xact_lock(hashtextextended('toolgate schema', 0));

DO $schema$
DECLARE
  found_version integer;
BEGIN
  IF EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'toolgate_schema') THEN
    SELECT version INTO found_version FROM toolgate_schema;
    IF found_version = 2 THEN
      RETURN;
    ELSIF found_version IS DISTINCT FROM 1 THEN
      RAISE 'The database has toolgate schema version %, and this release reads versions 1 and 2', found_version;
    END IF;
  ELSE
    CREATE TABLE toolgate_schema (version integer NOT NULL);
    INSERT INTO toolgate_schema VALUES (1);

    CREATE TABLE toolgate_sessions (
      id bytea PRIMARY KEY,
      snapshot text NOT NULL,
      labels text NOT NULL,
      -- The place and hash of the log's last line.
      seq bigint NOT NULL,
      head text NOT NULL,
      updated_at bigint NOT NULL
    );

    CREATE TABLE toolgate_log (
      session bytea NOT NULL REFERENCES toolgate_sessions ON DELETE CASCADE,
      seq bigint NOT NULL,
      line text NOT NULL,
      PRIMARY KEY (session, seq)
    );

    CREATE TABLE toolgate_requests (
      session bytea NOT NULL REFERENCES toolgate_sessions ON DELETE CASCADE,
      place bigint NOT NULL,
      request text NOT NULL,
      asked_at bigint NOT NULL,
      expires_at bigint,
      body text NOT NULL,
      PRIMARY KEY (session, place)
    );
    CREATE INDEX ON toolgate_requests (request);
  END IF;

  -- Version 2. A row with a state is the only place where its request is kept. One with none only lists a
  -- request that is in its session's snapshot, as all rows of version 1 do.
  UPDATE toolgate_schema SET version = 2;
  ALTER TABLE toolgate_requests ADD keys text[], ADD state text;

  CREATE OR REPLACE FUNCTION toolgate_now() RETURNS bigint LANGUAGE sql AS $$
    SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
  $$;

  -- JSON text as jsonb, for comparing only: a backslash is doubled, and NUL becomes backslash zero.
  CREATE OR REPLACE FUNCTION toolgate_jsonb(json_text text) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(json_text, E'\\\\', E'\\u005c\\u005c'), E'\\u0000', E'\\u005c0')::jsonb
  $$;

  -- A session's snapshot, with the requests that are kept in rows put back into it.
  CREATE FUNCTION toolgate_snapshot(session_id bytea) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(left(snapshot, -1) || ',"requests":[' || (
      SELECT string_agg('[' || state || ',' || body || ']', ',' ORDER BY place)
      FROM toolgate_requests WHERE session = session_id
    ) || ']}', snapshot)
    FROM toolgate_sessions WHERE id = session_id
  $$;

  -- Takes a session's turn until the transaction ends. The snapshot of a new session is null.
  CREATE FUNCTION toolgate_lock_head(session_id bytea, OUT snapshot text, OUT now bigint) LANGUAGE plpgsql AS $$
  BEGIN
    -- A worker that freezes in its turn loses it, before those behind it give up.
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SET LOCAL lock_timeout = '20s';
    -- A new session has no row to lock yet. The row's own lock keeps pruning away.
    PERFORM pg_advisory_xact_lock(hashtextextended('toolgate session ' || encode(session_id, 'hex'), 0));
    SELECT s.snapshot INTO snapshot FROM toolgate_sessions s WHERE s.id = session_id FOR UPDATE;
    now := toolgate_now();
  END $$;

  -- The same, for the whole snapshot.
  CREATE OR REPLACE FUNCTION toolgate_lock(session_id bytea, OUT snapshot text, OUT now bigint) LANGUAGE plpgsql AS $$
  BEGIN
    SELECT locked.now INTO now FROM toolgate_lock_head(session_id) locked;
    snapshot := toolgate_snapshot(session_id);
  END $$;

  -- A session's requests that have one of these keys, and this many of its oldest.
  CREATE FUNCTION toolgate_wanted(session_id bytea, wanted_keys text[], oldest bigint)
  RETURNS TABLE (state text, body text) LANGUAGE plpgsql AS $$
  BEGIN
    RETURN QUERY SELECT r.state, r.body FROM toolgate_requests r
    WHERE r.session = session_id AND (r.keys && wanted_keys OR r.place IN (
      SELECT place FROM toolgate_requests WHERE session = session_id ORDER BY place LIMIT oldest
    ))
    ORDER BY r.place;
  END $$;

  -- Stores a session's next state and its line of the log. Of its requests, all or some go, and those in the
  -- JSON array `put` are written.
  CREATE FUNCTION toolgate_save(
    session_id bytea, new_snapshot text, new_labels text, new_seq bigint, new_head text, new_line text,
    all_go boolean, gone bigint[], put text
  ) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO toolgate_sessions VALUES (session_id, new_snapshot, new_labels, new_seq, new_head, toolgate_now())
    ON CONFLICT (id) DO UPDATE
    SET snapshot = new_snapshot, labels = new_labels, seq = new_seq, head = new_head, updated_at = excluded.updated_at;
    INSERT INTO toolgate_log VALUES (session_id, new_seq, new_line);
    IF all_go THEN
      DELETE FROM toolgate_requests WHERE session = session_id;
    ELSE
      DELETE FROM toolgate_requests WHERE session = session_id AND place = ANY (gone);
    END IF;
    INSERT INTO toolgate_requests
    SELECT session_id, place, request, at, expires_at, body, keys, state FROM json_to_recordset(put::json)
      AS p (place bigint, request text, at bigint, expires_at bigint, body text, keys text[], state text)
    ON CONFLICT (session, place) DO UPDATE
    SET (request, asked_at, expires_at, body, keys, state) =
      (excluded.request, excluded.asked_at, excluded.expires_at, excluded.body, excluded.keys, excluded.state);
  END $$;

  -- The same for a whole snapshot, with the JSON text of each pending request that is in it.
  CREATE OR REPLACE FUNCTION toolgate_commit(
    session_id bytea, new_snapshot text, new_labels text, new_seq bigint, new_head text, new_line text, pending text[]
  ) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM toolgate_save(session_id, new_snapshot, new_labels, new_seq, new_head, new_line, true, '{}', '[]');
    INSERT INTO toolgate_requests
    SELECT session_id, place, fields ->> 'request', (fields ->> 'at')::bigint, (fields #>> '{ask,expires_at}')::bigint, body
    FROM unnest(pending) WITH ORDINALITY AS p (body, place), toolgate_jsonb(body) AS fields;
  END $$;

  -- The requests that still wait, oldest first, in sessions that have each of the labels in this JSON
  -- object. A token that is not null narrows them to that request.
  CREATE OR REPLACE FUNCTION toolgate_pending(wanted_labels text, token text)
  RETURNS TABLE (session bytea, labels text, body text) LANGUAGE sql AS $$
    SELECT r.session, s.labels, r.body
    FROM toolgate_requests r JOIN toolgate_sessions s ON s.id = r.session
    WHERE (token IS NULL OR r.request = token)
      AND (r.expires_at IS NULL OR r.expires_at > toolgate_now())
      AND NOT EXISTS (
        SELECT FROM jsonb_each(toolgate_jsonb(wanted_labels)) wanted
        WHERE toolgate_jsonb(s.labels) -> wanted.key IS DISTINCT FROM wanted.value
      )
    ORDER BY r.asked_at, r.session, r.place
  $$;

  -- Deletes the sessions that have been idle this long, with their logs and requests, and counts them.
  CREATE OR REPLACE FUNCTION toolgate_prune(idle_ms bigint) RETURNS bigint LANGUAGE sql AS $$
    WITH gone AS (DELETE FROM toolgate_sessions WHERE updated_at <= (SELECT toolgate_now()) - idle_ms RETURNING 1)
    SELECT count(*) FROM gone
  $$;
END $schema$;

COMMIT;
