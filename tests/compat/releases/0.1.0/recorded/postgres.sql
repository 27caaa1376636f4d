SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE FUNCTION public.toolgate_commit(session_id bytea, new_snapshot text, new_labels text, new_seq bigint, new_head text, new_line text, pending text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
  BEGIN
    INSERT INTO toolgate_sessions VALUES (session_id, new_snapshot, new_labels, new_seq, new_head, toolgate_now())
    ON CONFLICT (id) DO UPDATE
    SET snapshot = new_snapshot, labels = new_labels, seq = new_seq, head = new_head, updated_at = excluded.updated_at;
    INSERT INTO toolgate_log VALUES (session_id, new_seq, new_line);
    DELETE FROM toolgate_requests WHERE session = session_id;
    INSERT INTO toolgate_requests
    SELECT session_id, place, fields ->> 'request', (fields ->> 'at')::bigint, (fields #>> '{ask,expires_at}')::bigint, body
    FROM unnest(pending) WITH ORDINALITY AS p (body, place), toolgate_jsonb(body) AS fields;
  END $$;
CREATE FUNCTION public.toolgate_jsonb(json_text text) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT replace(replace(json_text, E'\\\\', E'\\u005c\\u005c'), E'\\u0000', E'\\u005c0')::jsonb
  $$;
CREATE FUNCTION public.toolgate_lock(session_id bytea, OUT snapshot text, OUT now bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
  BEGIN
    -- A worker that freezes in its turn loses it, before those behind it give up.
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SET LOCAL lock_timeout = '20s';
    -- A new session has no row to lock yet. The row's own lock keeps pruning away.
    PERFORM pg_advisory_xact_lock(hashtextextended('toolgate session ' || encode(session_id, 'hex'), 0));
    SELECT s.snapshot INTO snapshot FROM toolgate_sessions s WHERE s.id = session_id FOR UPDATE;
    now := toolgate_now();
  END $$;
CREATE FUNCTION public.toolgate_now() RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
  $$;
CREATE FUNCTION public.toolgate_pending(wanted_labels text, token text) RETURNS TABLE(session bytea, labels text, body text)
    LANGUAGE sql
    AS $$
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
CREATE FUNCTION public.toolgate_prune(idle_ms bigint) RETURNS bigint
    LANGUAGE sql
    AS $$
    WITH gone AS (DELETE FROM toolgate_sessions WHERE updated_at <= (SELECT toolgate_now()) - idle_ms RETURNING 1)
    SELECT count(*) FROM gone
  $$;
CREATE TABLE public.toolgate_log (
    session bytea NOT NULL,
    seq bigint NOT NULL,
    line text NOT NULL
);
CREATE TABLE public.toolgate_requests (
    session bytea NOT NULL,
    place bigint NOT NULL,
    request text NOT NULL,
    asked_at bigint NOT NULL,
    expires_at bigint,
    body text NOT NULL
);
CREATE TABLE public.toolgate_schema (
    version integer NOT NULL
);
CREATE TABLE public.toolgate_sessions (
    id bytea NOT NULL,
    snapshot text NOT NULL,
    labels text NOT NULL,
    seq bigint NOT NULL,
    head text NOT NULL,
    updated_at bigint NOT NULL
);
COPY public.toolgate_log (session, seq, line) FROM stdin;
\\x73746f726564	1	{"log":1,"session":"stored","seq":1,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"start","id":"stored","platform":"posix","labels":{"team":"billing"},"at":1798277079425},"answer":{"ok":true},"prev":"0000000000000000000000000000000000000000000000000000000000000000","hash":"e6ce423c3573cf36e7de550152af5eba2763b9a7c67608547c22ef77947d1c94"}
\\x73746f726564	2	{"log":1,"session":"stored","seq":2,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"call","id":"page","tool":"web","args":{"url":"https://a.example"},"at":1798277079441},"answer":{"decision":"allow","code":"allow_rule","reason":"Allowed by the rule `fetch(*)`.","rule":"fetch(*)","risk":"medium"},"prev":"e6ce423c3573cf36e7de550152af5eba2763b9a7c67608547c22ef77947d1c94","hash":"1a49f7b64a51e4fc1d9bcd73dc9595b7e5756ff7058b11acd9221494d3fa0ef7"}
\\x73746f726564	3	{"log":1,"session":"stored","seq":3,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"call","id":"paid","tool":"refund","args":{"amount":400},"at":1798277079456,"key":"k1"},"answer":{"decision":"allow","code":"below_threshold","reason":"The call's risk is below the threshold.","risk":"low"},"prev":"1a49f7b64a51e4fc1d9bcd73dc9595b7e5756ff7058b11acd9221494d3fa0ef7","hash":"44e6bc0163388e600b2a2895830cc68131f87ab4d40c0db98ce5e1fd92fed08a"}
\\x73746f726564	4	{"log":1,"session":"stored","seq":4,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"result","id":"paid","at":1798277079468},"answer":{"ok":true},"prev":"44e6bc0163388e600b2a2895830cc68131f87ab4d40c0db98ce5e1fd92fed08a","hash":"4cd6a90088ec8162bf8f60bd087d4640e5b3cfa54af4322d57a5c1ebdfd7c272"}
\\x73746f726564	5	{"log":1,"session":"stored","seq":5,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"grant","rule":"tool(lookup)","at":1798277079478},"answer":{"ok":true},"prev":"4cd6a90088ec8162bf8f60bd087d4640e5b3cfa54af4322d57a5c1ebdfd7c272","hash":"a30ad52255499d7f01135094ff7b89cc629cef16bc56f4183bd9e3b2aca6b4ff"}
\\x73746f726564	6	{"log":1,"session":"stored","seq":6,"policy":"9a8de44568f00b43c436340af5aa41c6899e348fbfaeb3c724f4fc10ae43096b","event":{"event":"call","id":"waiting","tool":"mail","args":{"to":"a"},"at":1798277079485},"answer":{"decision":"ask","code":"ask_rule","reason":"Using `mail` needs approval under the rule `tool(mail) after untrusted`.","rule":"tool(mail)","risk":"high","parts":[{"kind":"tool","target":"mail","risk":"high"}],"request":"60b8bbd4b602","also":[{"code":"risk_threshold","reason":"Using `mail` is high risk, and medium risk or above needs approval."}],"role":"manager"},"prev":"a30ad52255499d7f01135094ff7b89cc629cef16bc56f4183bd9e3b2aca6b4ff","hash":"d3bcf12afd3f6e65faba1d95c5972694f42aec409cf56b5995ee7c613cce5256"}
\.
COPY public.toolgate_requests (session, place, request, asked_at, expires_at, body) FROM stdin;
\\x73746f726564	1	60b8bbd4b602	1798277079485	\N	{"request":"60b8bbd4b602","agent":"root","at":1798277079485,"call":{"id":"waiting","tool":"mail","args":{"to":"a"}},"ask":{"decision":"ask","code":"ask_rule","reason":"Using `mail` needs approval under the rule `tool(mail) after untrusted`.","rule":"tool(mail)","risk":"high","parts":[{"kind":"tool","target":"mail","risk":"high"}],"request":"60b8bbd4b602","also":[{"code":"risk_threshold","reason":"Using `mail` is high risk, and medium risk or above needs approval."}],"role":"manager"}}
\.
COPY public.toolgate_schema (version) FROM stdin;
1
\.
COPY public.toolgate_sessions (id, snapshot, labels, seq, head, updated_at) FROM stdin;
\\x73746f726564	{"snapshot":1,"sum":"433f15bb452c445b1f1deaf6eafc7fe8449533915d29e48609a3664099092700","context":{"id":"stored","platform":"posix","labels":{"team":"billing"}},"state":{"now":1798277079485,"began":1798277079425,"serial":6,"agents":{"running":{"root":{"id":"root","parent":null,"depth":0,"profile":null,"budget":{},"spent":{"calls":2,"calls_in_step":2,"step_began":0,"turns":0,"tokens":0,"cost":"0","is_unpriced":false},"has_free_turn":false,"epoch":0,"children":{"running":0,"finished":0},"history":{"entries":[{"serial":1,"fingerprint":184307959163482,"at":1798277079441,"poll":null,"outcome":null},{"serial":3,"fingerprint":20331454090088,"at":1798277079456,"poll":null,"outcome":{"output":0}},{"serial":5,"fingerprint":121997040722560,"at":1798277079485,"poll":null,"outcome":null}],"runs":[[0,0],[0,0],[0,0],[0,0],[0,0],[0,0],[0,0],[0,0]],"stall":{"known":[],"since_news":0,"repeats":0,"counted":{"serial":3,"epoch":0}}},"debt":{"owed":false,"blank_replies":0,"withheld":false,"awaits_reply":false,"has_called":null},"stop":null,"meters":{"total amount of tool(refund)":{"total":"400","slots":[]}},"marks":{"\\nseen untrusted":{"is_raised":true,"by":2}},"has_exited":false}},"finished":0},"calls":[{"serial":5,"agent":"root","id":"waiting","fingerprint":"6ef4a646a2805a174ed8801d610f5948dd2add7d6bf45e64792af90f63faaec9","sends":1,"phase":{"pending":{"at":1798277079485,"call":{"id":"waiting","tool":"mail","args":{"to":"a"}},"ask":{"decision":"ask","code":"ask_rule","reason":"Using `mail` needs approval under the rule `tool(mail) after untrusted`.","rule":"tool(mail)","risk":"high","parts":[{"kind":"tool","target":"mail","risk":"high"}],"request":"60b8bbd4b602","also":[{"code":"risk_threshold","reason":"Using `mail` is high risk, and medium risk or above needs approval."}],"role":"manager"},"shown":[{"key":279278926253994,"role":"manager","budget_of":null},{"key":65979324508456,"role":null,"budget_of":null}],"bytes":48}},"approval":null,"hold":null},{"serial":1,"agent":"root","id":"page","fingerprint":"a7a08a6f6a5af2be61944319dc558566d241d82a14d3bc2ee652e253857f766d","sends":1,"phase":"allowed","approval":null,"hold":{"serial":2,"cost":"0","charges":[],"raised":[["root",{"key":"\\nseen untrusted","flag":{"is_raised":false,"by":0}}]],"promised":[]}}],"grants":[{"rule":"tool(lookup)","expires_at":null}],"keys":[{"key":"k1","event":"811c3d5690115cc467bb735986aa31b33471e9d6c32369dd1eaf061f45a23dd8","answer":"{\\"decision\\":\\"allow\\",\\"code\\":\\"below_threshold\\",\\"reason\\":\\"The call's risk is below the threshold.\\",\\"risk\\":\\"low\\"}"}],"replacement":null,"log":{"seq":6,"hash":"d3bcf12afd3f6e65faba1d95c5972694f42aec409cf56b5995ee7c613cce5256"}}}	{"team":"billing"}	6	d3bcf12afd3f6e65faba1d95c5972694f42aec409cf56b5995ee7c613cce5256	1798277079488
\.
ALTER TABLE ONLY public.toolgate_log
    ADD CONSTRAINT toolgate_log_pkey PRIMARY KEY (session, seq);
ALTER TABLE ONLY public.toolgate_requests
    ADD CONSTRAINT toolgate_requests_pkey PRIMARY KEY (session, place);
ALTER TABLE ONLY public.toolgate_sessions
    ADD CONSTRAINT toolgate_sessions_pkey PRIMARY KEY (id);
CREATE INDEX toolgate_requests_request_idx ON public.toolgate_requests USING btree (request);
ALTER TABLE ONLY public.toolgate_log
    ADD CONSTRAINT toolgate_log_session_fkey FOREIGN KEY (session) REFERENCES public.toolgate_sessions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.toolgate_requests
    ADD CONSTRAINT toolgate_requests_session_fkey FOREIGN KEY (session) REFERENCES public.toolgate_sessions(id) ON DELETE CASCADE;
