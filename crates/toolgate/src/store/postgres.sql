-- The PostgreSQL store, shared by the Rust and JavaScript hosts. A host runs this whole file as one
-- simple query when it connects, and from then on calls the functions. One event is:
--
--   BEGIN ISOLATION LEVEL READ COMMITTED; toolgate_lock_head;
--   toolgate_wanted and toolgate_read_records, if need be; toolgate_save; COMMIT
--
-- A caller that wants the session whole begins with toolgate_lock.
--
-- PostgreSQL's text and jsonb cannot hold NUL. So a session's id is its UTF-8 bytes, and the rest is
-- kept as JSON text, where NUL is an escape. Times are the database's, in milliseconds.

BEGIN ISOLATION LEVEL READ COMMITTED;

-- Workers start together, and CREATE ... IF NOT EXISTS is not safe against that.
SELECT pg_advisory_xact_lock(hashtextextended('toolgate schema', 0));

DO $schema$
DECLARE
  found_version integer := 1;
  -- The default search_path begins with a role's own schema, so two roles do not agree on the current one.
  has_own_schema boolean := current_setting('search_path') LIKE '%$user%' AND current_schema() = current_user;
  home name;
BEGIN
  SELECT nspname INTO home FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE pg_class.oid = to_regclass('toolgate_schema') AND (nspname = current_schema() OR has_own_schema);
  IF home IS NOT NULL THEN
    PERFORM set_config('search_path', quote_ident(home), true);
    SELECT version INTO found_version FROM toolgate_schema;
    IF found_version = 3 THEN
      RETURN;
    ELSIF found_version IS NULL OR found_version NOT IN (1, 2) THEN
      RAISE 'The database has toolgate schema version %, and this release reads versions 1 to 3', found_version;
    END IF;
  ELSE
    IF current_setting('search_path') LIKE '%$user%' THEN
      SELECT schemaname INTO home FROM pg_tables JOIN pg_roles ON rolname = schemaname
      WHERE tablename = 'toolgate_schema';
      IF home IS NOT NULL THEN
        RAISE 'The database has a toolgate store in the schema %, which this role does not look in. Set its search_path to that schema to share the store, or to another for a store of its own', quote_ident(home);
      END IF;
    END IF;
    IF has_own_schema THEN
      -- Where it may, it makes the store in a schema that other roles look in too.
      SELECT shared INTO home FROM unnest(current_schemas(false)) AS shared
      WHERE shared <> current_user AND has_schema_privilege(shared, 'CREATE') LIMIT 1;
      PERFORM set_config('search_path', quote_ident(coalesce(home, current_schema())), true);
    END IF;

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

  IF found_version = 1 THEN
    -- A row with a state is the only place where its request is kept. One with none only lists a request: one that
    -- is in its session's snapshot, as all rows of version 1 do, or one that is approved.
    ALTER TABLE toolgate_requests ADD keys text[], ADD state text;
  ELSE
    DROP FUNCTION toolgate_lock_head, toolgate_save;
  END IF;
  DROP FUNCTION IF EXISTS toolgate_commit;
  UPDATE toolgate_schema SET version = 3;

  CREATE OR REPLACE FUNCTION toolgate_now() RETURNS bigint LANGUAGE sql AS $$
    SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
  $$;

  -- JSON text as jsonb, for comparing only: a backslash is doubled, and NUL becomes backslash zero.
  CREATE OR REPLACE FUNCTION toolgate_jsonb(json_text text) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(json_text, E'\\\\', E'\\u005c\\u005c'), E'\\u0000', E'\\u005c0')::jsonb
  $$;

  -- Labels, for comparing only: a number, true and false count as their text.
  CREATE FUNCTION toolgate_comparable(labels jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
  BEGIN
    IF NOT labels @? 'strict $.* ? (@.type() == "number" || @.type() == "boolean")' THEN
      RETURN labels;
    END IF;
    RETURN labels || (
      SELECT jsonb_object_agg(key, value::text) FROM jsonb_each(labels) WHERE jsonb_typeof(value) IN ('number', 'boolean')
    );
  END $$;

  -- Whether some labels have each of those that are wanted. Containment is for the index, and is not exact.
  -- The planner would take a bare `=` to hold for few sessions, and so read all of a large tenant's log for a page.
  CREATE FUNCTION toolgate_has_labels(labels text, wanted text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT toolgate_comparable(toolgate_jsonb(labels)) @> toolgate_comparable(toolgate_jsonb(wanted))
      AND coalesce(
        toolgate_comparable(toolgate_jsonb(labels) || toolgate_jsonb(wanted)) = toolgate_comparable(toolgate_jsonb(labels)),
        false
      )
  $$;

  -- What a line of the log is searched by.
  CREATE FUNCTION toolgate_log_keys(line text) RETURNS TABLE (at bigint, verdict text, rule jsonb, differs boolean)
  LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce((fields #>> '{event,at}')::bigint, 0),
      coalesce(fields #>> '{answer,would}', fields #>> '{answer,decision}'),
      fields #> '{answer,rule}',
      fields #> '{candidate,decision}' IS NOT NULL
    FROM toolgate_jsonb(line) AS fields
  $$;

  ALTER TABLE toolgate_log ADD at bigint, ADD verdict text, ADD rule jsonb, ADD differs boolean;
  UPDATE toolgate_log SET (at, verdict, rule, differs) = (SELECT * FROM toolgate_log_keys(line));
  CREATE INDEX ON toolgate_log (at);
  CREATE INDEX ON toolgate_log (verdict, at) WHERE verdict <> 'allow';
  CREATE INDEX ON toolgate_log (at) WHERE differs;
  -- A rule's pattern may be longer than an entry of an index.
  CREATE INDEX ON toolgate_log (jsonb_hash(rule), at) WHERE rule IS NOT NULL;

  ALTER TABLE toolgate_requests ADD role jsonb, ADD approved boolean NOT NULL DEFAULT false;
  UPDATE toolgate_requests SET role = toolgate_jsonb(body) #> '{ask,role}';
  CREATE INDEX ON toolgate_requests (asked_at);
  CREATE INDEX ON toolgate_requests (asked_at) WHERE approved;

  CREATE INDEX ON toolgate_sessions USING gin (toolgate_comparable(toolgate_jsonb(labels)) jsonb_path_ops);

  -- What sessions share: counters, policies, named profiles, and the fleet's stops and rollouts.
  -- Only the core reads a value.
  CREATE TABLE toolgate_records (
    name text PRIMARY KEY,
    value text NOT NULL,
    -- After this time, pruning deletes it.
    expires_at bigint
  );

  -- A session's snapshot, with the requests that are kept in rows put back into it.
  CREATE OR REPLACE FUNCTION toolgate_snapshot(session_id bytea) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(left(snapshot, -1) || ',"requests":[' || (
      SELECT string_agg('[' || state || ',' || body || ']', ',' ORDER BY place)
      FROM toolgate_requests WHERE session = session_id
    ) || ']}', snapshot)
    FROM toolgate_sessions WHERE id = session_id
  $$;

  -- Takes a session's turn until the transaction ends. The snapshot of a new session is null.
  CREATE FUNCTION toolgate_lock_head(session_id bytea, OUT snapshot text, OUT now bigint, OUT fleet text)
  LANGUAGE plpgsql AS $$
  BEGIN
    -- A worker that freezes in its turn loses it, before those behind it give up.
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SET LOCAL lock_timeout = '20s';
    -- A new session has no row to lock yet. The row's own lock keeps pruning away.
    PERFORM pg_advisory_xact_lock(hashtextextended('toolgate session ' || encode(session_id, 'hex'), 0));
    SELECT s.snapshot INTO snapshot FROM toolgate_sessions s WHERE s.id = session_id FOR UPDATE;
    now := toolgate_now();
    SELECT value INTO fleet FROM toolgate_records WHERE name = 'fleet';
  END $$;

  -- The same, for the whole snapshot.
  CREATE OR REPLACE FUNCTION toolgate_lock(session_id bytea, OUT snapshot text, OUT now bigint) LANGUAGE plpgsql AS $$
  BEGIN
    SELECT locked.now INTO now FROM toolgate_lock_head(session_id) locked;
    snapshot := toolgate_snapshot(session_id);
  END $$;

  -- A session's requests that have one of these keys, and this many of its oldest.
  CREATE OR REPLACE FUNCTION toolgate_wanted(session_id bytea, wanted_keys text[], oldest bigint)
  RETURNS TABLE (state text, body text) LANGUAGE plpgsql AS $$
  BEGIN
    RETURN QUERY SELECT r.state, r.body FROM toolgate_requests r
    WHERE r.session = session_id AND (r.keys && wanted_keys OR r.place IN (
      SELECT place FROM toolgate_requests WHERE session = session_id AND NOT approved ORDER BY place LIMIT oldest
    ))
    ORDER BY r.place;
  END $$;

  -- The value of each of these records, or null. Those in `locks` are first locked until the transaction ends.
  CREATE FUNCTION toolgate_read_records(names text[], locks text[]) RETURNS TABLE (value text) LANGUAGE plpgsql AS $$
  DECLARE
    locked text;
  BEGIN
    -- A new record has no row to lock yet.
    FOREACH locked IN ARRAY locks LOOP
      PERFORM pg_advisory_xact_lock(hashtextextended('toolgate record ' || locked, 0));
    END LOOP;
    RETURN QUERY SELECT (SELECT r.value FROM toolgate_records r WHERE r.name = wanted.name)
    FROM unnest(names) WITH ORDINALITY AS wanted (name, place) ORDER BY wanted.place;
  END $$;

  -- Writes the records in this JSON array.
  CREATE FUNCTION toolgate_put_records(put text) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO toolgate_records
    SELECT * FROM json_to_recordset(put::json) AS p (name text, value text, expires_at bigint)
    ON CONFLICT (name) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at;
  END $$;

  -- Stores a session's next state and its new lines of the log, of which the last has `new_seq` and `new_head`.
  -- Of its requests, all or some go, and those in the JSON array `put` are written.
  CREATE FUNCTION toolgate_save(
    session_id bytea, new_snapshot text, new_labels text, new_seq bigint, new_head text, new_lines text[],
    all_go boolean, gone bigint[], put text, records text
  ) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO toolgate_sessions VALUES (session_id, new_snapshot, new_labels, new_seq, new_head, toolgate_now())
    ON CONFLICT (id) DO UPDATE
    SET snapshot = new_snapshot, labels = new_labels, seq = new_seq, head = new_head, updated_at = excluded.updated_at;
    INSERT INTO toolgate_log
    SELECT session_id, new_seq - cardinality(new_lines) + place, line, keys.*
    FROM unnest(new_lines) WITH ORDINALITY AS l (line, place), toolgate_log_keys(line) AS keys;
    IF all_go THEN
      DELETE FROM toolgate_requests WHERE session = session_id;
    ELSIF gone <> '{}' THEN
      DELETE FROM toolgate_requests WHERE session = session_id AND place = ANY (gone);
    END IF;
    IF put <> '[]' THEN
      INSERT INTO toolgate_requests
      SELECT session_id, place, request, at, expires_at, body, keys, state, toolgate_jsonb(body) #> '{ask,role}', approved
      FROM json_to_recordset(put::json) AS p
        (place bigint, request text, at bigint, expires_at bigint, body text, keys text[], state text, approved boolean)
      ON CONFLICT (session, place) DO UPDATE
      SET (request, asked_at, expires_at, body, keys, state, role, approved) = (
        excluded.request, excluded.asked_at, excluded.expires_at, excluded.body, excluded.keys, excluded.state,
        excluded.role, excluded.approved
      );
    END IF;
    IF records <> '[]' THEN
      PERFORM toolgate_put_records(records);
    END IF;
  END $$;

  -- The requests that are `waiting`, `approved` or `overdue`, oldest first, in sessions that have each of the labels
  -- in this JSON object. Any later argument may be null. A role is JSON text.
  CREATE FUNCTION toolgate_queue(
    wanted_state text, wanted_labels text, token text, wanted_role text,
    after_at bigint, after_session bytea, after_request text, page bigint
  ) RETURNS TABLE (session bytea, labels text, body text) LANGUAGE sql STABLE AS $$
    SELECT r.session, s.labels, r.body
    FROM toolgate_requests r JOIN toolgate_sessions s ON s.id = r.session
    WHERE CASE wanted_state
        WHEN 'waiting' THEN NOT r.approved AND (r.expires_at IS NULL OR r.expires_at > (SELECT toolgate_now()))
        WHEN 'overdue' THEN NOT r.approved AND r.expires_at <= (SELECT toolgate_now())
        WHEN 'approved' THEN r.approved
      END
      AND (wanted_labels = '{}' OR toolgate_has_labels(s.labels, wanted_labels))
      -- Requests are listed by exact labels, where 7 is not "7".
      AND (wanted_labels = '{}' OR coalesce(toolgate_jsonb(s.labels) || toolgate_jsonb(wanted_labels) = toolgate_jsonb(s.labels), false))
      AND (token IS NULL OR r.request = token)
      AND (wanted_role IS NULL OR r.role = toolgate_jsonb(wanted_role))
      AND (after_at IS NULL OR (r.asked_at, r.session, r.request) > (after_at, after_session, after_request))
    -- A page has to end at a place that its last request can name.
    ORDER BY r.asked_at, r.session, CASE WHEN coalesce(page, after_at) IS NOT NULL THEN r.request END, r.place
    LIMIT page
  $$;

  -- All that wait. Every version of the schema has this.
  CREATE OR REPLACE FUNCTION toolgate_pending(wanted_labels text, token text)
  RETURNS TABLE (session bytea, labels text, body text) LANGUAGE sql STABLE AS $$
    SELECT * FROM toolgate_queue('waiting', wanted_labels, token, NULL, NULL, NULL, NULL, NULL)
  $$;

  -- Lines of the logs, newest first. All but the labels, `only_differing` and `page` may be null. A rule is JSON text.
  CREATE FUNCTION toolgate_search(
    wanted_labels text, session_id bytea, since bigint, until bigint, wanted_verdict text, wanted_rule text,
    only_differing boolean, after_at bigint, after_session bytea, after_seq bigint, page bigint
  ) RETURNS TABLE (session bytea, labels text, at bigint, seq bigint, line text) LANGUAGE sql STABLE AS $$
    SELECT l.session, s.labels, l.at, l.seq, l.line
    FROM toolgate_log l JOIN toolgate_sessions s ON s.id = l.session
    WHERE (wanted_labels = '{}' OR toolgate_has_labels(s.labels, wanted_labels))
      AND (session_id IS NULL OR l.session = session_id)
      AND (since IS NULL OR l.at >= since)
      AND (until IS NULL OR l.at < until)
      AND (wanted_verdict IS NULL OR l.verdict = wanted_verdict)
      AND (wanted_rule IS NULL OR jsonb_hash(l.rule) = jsonb_hash(toolgate_jsonb(wanted_rule)))
      -- As with labels, `coalesce` keeps the planner from counting one condition twice.
      AND (wanted_rule IS NULL OR coalesce(l.rule = toolgate_jsonb(wanted_rule), false))
      AND (NOT only_differing OR l.differs)
      AND (after_at IS NULL OR (l.at, l.session, l.seq) < (after_at, after_session, after_seq))
    ORDER BY l.at DESC, l.session DESC, l.seq DESC
    LIMIT page
  $$;

  -- Deletes the sessions that have been idle this long, with their logs and requests, and counts them.
  CREATE OR REPLACE FUNCTION toolgate_prune(idle_ms bigint) RETURNS bigint LANGUAGE sql AS $$
    WITH gone AS (DELETE FROM toolgate_sessions WHERE updated_at <= (SELECT toolgate_now()) - idle_ms RETURNING 1),
    -- A counter that is being written is wanted again, and waiting for it could deadlock.
    spent AS (
      DELETE FROM toolgate_records WHERE name IN (
        SELECT name FROM toolgate_records WHERE expires_at <= (SELECT toolgate_now()) FOR UPDATE SKIP LOCKED
      )
    )
    SELECT count(*) FROM gone
  $$;

  -- The same for the sessions that have each of the labels in this JSON object.
  CREATE FUNCTION toolgate_delete(wanted_labels text) RETURNS bigint LANGUAGE sql AS $$
    WITH gone AS (DELETE FROM toolgate_sessions WHERE toolgate_has_labels(labels, wanted_labels) RETURNING 1)
    SELECT count(*) FROM gone
  $$;
END $schema$;

COMMIT;
