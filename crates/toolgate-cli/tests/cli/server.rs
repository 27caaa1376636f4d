//! The commands with `--store`, on sessions that a program keeps in an SQLite file or in PostgreSQL.

use std::sync::Arc;

use serde_json::{Value, json};
use toolgate::store::{SqliteStore, Store};
use toolgate::{Call, Code, Context, Decision, Fleet, Policy, Session, Turn, Verdict};

use crate::hook::{Agent, user_with};
use crate::postgres::Server;
use crate::{Folder, Ran};

const POLICY: &str = "
tools: { lookup: { risk: low } }
ask: [{ id: refunds, match: tool(refund), approver: manager }, tool(mail)]
deny: [{ id: no-wipes, match: tool(wipe) }]
";

struct Desk {
    folder: Folder,
    place: String,
    store: Arc<dyn Store>,
}

fn in_both_stores(test: fn(&Desk)) {
    let folder = Folder::new();
    let store = Arc::new(SqliteStore::open(folder.path("gate.db")).unwrap());
    test(&Desk { folder, place: "gate.db".into(), store });
    let Some(server) = Server::new() else { return };
    test(&Desk { folder: Folder::new(), place: server.url(), store: server.store() });
}

impl Desk {
    fn session(&self, id: &str, tenant: Value) -> Session {
        self.session_under(POLICY, id, tenant)
    }

    fn session_under(&self, policy: &str, id: &str, tenant: Value) -> Session {
        let labels = [("tenant".into(), tenant)].into_iter().collect();
        let context = Context { id: Some(id.into()), labels, ..Context::default() };
        Policy::from_text(policy).unwrap().stored_session(self.store.clone(), context).unwrap()
    }

    /// One tenant as a number and as text, and two others.
    fn tenants(&self) -> [Session; 4] {
        [("a", json!(42)), ("b c.é&=+", json!("42")), ("d", json!(7)), ("e", json!("042"))]
            .map(|(id, tenant)| self.session(id, tenant))
    }

    fn run(&self, line: &str) -> Ran {
        let args: Vec<_> = line.split(' ').chain(["--store", &self.place]).collect();
        Ran::of(self.folder.command(&args).env("USER", "operator"), "")
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.json()
    }

    #[track_caller]
    fn list(&self, line: &str) -> Vec<Value> {
        self.json(line).as_array().unwrap().clone()
    }

    #[track_caller]
    fn says(&self, line: &str, code: i32, words: &str) {
        let ran = self.run(line);
        assert!(ran.code == code && (ran.stdout.contains(words) || ran.stderr.contains(words)), "{line}: {ran:?}");
    }
}

fn call(session: &Session, id: &str, tool: &str) -> Decision {
    session.decide(Call::new(id, tool, [("n".into(), id.into())].into_iter().collect()))
}

#[test]
fn requests_are_filtered_and_paged() {
    in_both_stores(|desk| {
        for session in desk.tenants() {
            call(&session, "1", "refund");
            call(&session, "2", "mail");
        }
        assert_eq!(desk.list("pending").len(), 8);
        assert_eq!(desk.list("pending --role manager").len(), 4);
        assert_eq!(desk.list("pending --role manager --label tenant=042").len(), 1);
        let all = desk.list("pending --label tenant=42");
        assert_eq!(all.len(), 4);

        let first = desk.list("pending --label tenant=42 --limit 3");
        let after = format!("--after {}", first[2]["cursor"].as_str().unwrap());
        desk.says("pending --label tenant=42 --limit 3", 0, &after);
        assert_eq!([first, desk.list(&format!("pending --label tenant=42 --limit 3 {after}"))].concat(), all);
        desk.says("pending --after 12", 2, "expected a cursor");
        desk.says("pending --label tenant=1 --label tenant=2", 2, "two values");
    });
}

#[test]
fn an_answer_needs_no_policy_and_a_late_one_is_told_why() {
    in_both_stores(|desk| {
        let session = desk.session("a", json!(1));
        let [refund, mail] =
            [("1", "refund"), ("2", "mail")].map(|(id, tool)| call(&session, id, tool).request.unwrap());
        desk.says(&format!("approve {refund}"), 2, "manager");
        // The store has the session's policy, so the one that is given does not count.
        desk.says(&format!("approve {refund} --policy full-auto"), 2, "manager");
        desk.says(&format!("approve {refund} --role manager"), 0, "Approved refund");
        assert_eq!(desk.list("pending --approved")[0]["request"], refund);
        desk.says(&format!("refuse {refund}"), 2, "its call has not run yet");

        let again = Call::new("1", "refund", [("n".into(), "1".into())].into_iter().collect());
        assert!(session.run(again, |_| Ok::<_, ()>("refunded")).result.is_some());
        assert!(desk.list("pending --approved").is_empty());
        desk.says(&format!("approve {refund} --role manager"), 2, "approved by `operator`");

        desk.says(&format!("refuse {mail}"), 0, "Refused mail");
        desk.says(&format!("refuse {mail} --session a"), 2, "refused by `operator`");
        assert_eq!(desk.run(&format!("approve {mail} --json")).json()["error"]["code"], "unknown_request");
        desk.says("approve 000000000000", 2, "No request `000000000000`");
        assert_eq!(desk.list("log --rule refunds --verdict ask")[0]["answer"]["by"], "operator");
    });
}

#[test]
fn the_log_is_searched_and_paged() {
    in_both_stores(|desk| {
        for session in desk.tenants() {
            for (id, tool) in [("1", "lookup"), ("2", "refund"), ("3", "wipe")] {
                call(&session, id, tool);
            }
        }
        for (filter, count) in [
            ("--since 1h", 12),
            ("--until 1h", 0),
            ("--label tenant=42", 6),
            ("--label tenant=42 --verdict ask,deny", 4),
            ("--rule no-wipes", 4),
            ("d --verdict allow", 1),
            ("--sessions --label tenant=42", 2),
        ] {
            assert_eq!(desk.list(&format!("log {filter}")).len(), count, "{filter}");
        }
        let latest = desk.list("log --label tenant=42 -n 2");
        let after = format!("--after {}", latest[0]["cursor"].as_str().unwrap());
        desk.says("log --label tenant=42 -n 2", 0, &after);
        let earlier = desk.list(&format!("log --label tenant=42 {after}"));
        assert_eq!([earlier, latest].concat(), desk.list("log --label tenant=42"));
        assert_eq!(desk.json("log --summary")["verdicts"], json!({ "allow": 4, "ask": 4, "deny": 4 }));
        assert_eq!(desk.run("log a --json").json_lines().len(), desk.store.log("a").unwrap().len());
        assert_eq!(desk.json("suggest manual --label tenant=42")["runs"]["total"], 2);
        desk.says("suggest", 2, "name the policy");
    });
}

#[test]
fn a_search_reads_on_past_pages_that_hold_nothing_to_show() {
    in_both_stores(|desk| {
        let session = desk.session_under("extends: full-auto", "a", json!(1));
        call(&session, "1", "lookup");
        for _ in 0..300 {
            session.handle_json(r#"{"event":"user"}"#).unwrap();
        }
        assert!(desk.store.log("a").unwrap().len() > 300);
        assert_eq!(desk.list("log -n 1").len(), 1);
    });
}

#[test]
fn a_call_and_its_claim_are_one_row_and_a_second_run_is_another() {
    in_both_stores(|desk| {
        let session = desk.session("a", json!(1));
        let lookup = || Call::new("call_0", "lookup", Default::default());
        session.decide(lookup());
        for rows in [1, 2] {
            session.run(lookup(), Ok::<_, ()>).result.unwrap().unwrap();
            assert_eq!(desk.list("log").len(), rows);
        }
    });
}

#[test]
fn agents_are_stopped_and_let_go_on() {
    in_both_stores(|desk| {
        let sessions = desk.tenants();
        let halted = || sessions.each_ref().map(|session| session.decide(Turn::default()).code == Code::Halted);
        desk.says("fleet", 0, "no stop");
        desk.says("fleet stop --label tenant=42 --reason Fraud.", 0, "Fraud.");
        assert_eq!(halted(), [true, true, false, false]);
        assert_eq!(desk.list("log --verdict stop").len(), 2);
        desk.says("fleet stop --label tenant=24", 0, "No session has the labels tenant=24");
        desk.json("fleet lift --label tenant=24");
        desk.says("fleet lift", 2, "no stop is for all sessions");
        desk.json("fleet stop");
        assert_eq!(halted(), [true; 4]);

        let mut by_agent = desk.folder.command(&["fleet", "--store", &desk.place, "lift"]);
        assert!(Ran::of(by_agent.env("CLAUDECODE", "1"), "").stderr.contains("is for a person"));
        desk.json("fleet lift");
        // A program has stopped it by a number, as well.
        Fleet::new(desk.store.clone())
            .unwrap()
            .stop([("tenant".into(), json!(42))].into_iter().collect(), None)
            .unwrap();
        assert_eq!(desk.json("fleet lift --label tenant=42")["stops"], json!([]));
        assert_eq!(halted(), [false; 4]);
    });
}

#[test]
fn a_candidate_is_compared_rolled_out_and_verified() {
    in_both_stores(|desk| {
        std::fs::write(desk.folder.path("strict.yaml"), "deny: [{ id: no-lookups, match: tool(lookup) }]").unwrap();
        let sessions = desk.tenants();
        desk.says("log --differs", 0, "No candidate");
        desk.json("fleet try strict.yaml --label tenant=42");
        for session in &sessions {
            assert_eq!(call(session, "1", "lookup").decision, Verdict::Allow);
        }
        let report = desk.json("log --differs -n 1");
        let tally = &report["tally"][0];
        assert_eq!(
            [&tally["count"], &tally["live"], &tally["candidate_rule"]],
            [&json!(2), &json!("allow"), &json!("no-lookups")]
        );
        assert_eq!(report["entries"].as_array().unwrap().len(), 1);
        desk.says("log --differs", 0, "The candidate would deny: no-lookups");

        assert_eq!(desk.json("fleet end-candidate --label tenant=42")["candidates"], json!([]));
        desk.json("fleet roll-out strict.yaml");
        assert_eq!(call(&sessions[0], "2", "lookup").decision, Verdict::Deny);
        desk.json("fleet end-rollout");
        assert_eq!(call(&sessions[0], "3", "lookup").decision, Verdict::Allow);
        call(&desk.session_under("extends: cautious", "other plan", json!(9)), "1", "lookup");

        desk.says("replay --verify --strict", 0, "Verified");
        desk.says("replay full-auto --verify --strict", 0, "Verified");
        std::fs::write(desk.folder.path("a.jsonl"), desk.run("log a --json").stdout).unwrap();
        desk.says("replay manual a.jsonl --verify --strict --session a", 0, "Verified");
        desk.says("replay", 2, "name a policy");
    });
}

#[test]
fn an_answer_that_turns_on_redacted_values_is_named_so() {
    in_both_stores(|desk| {
        let policy = "{ audit: { redact: [n] }, deny: [{ match: tool(pay), when: { n: { eq: secret } } }] }";
        assert_eq!(call(&desk.session_under(policy, "a", json!(1)), "secret", "pay").decision, Verdict::Deny);
        desk.says("replay --verify", 0, "`audit.redact` keeps out of the log");
        desk.says("replay cautious", 0, "Values are redacted in this line");
    });
}

#[test]
fn pruning_ends_overdue_requests_and_deletes_a_customer() {
    in_both_stores(|desk| {
        desk.tenants();
        let hasty = desk.session_under("{ ask: [tool(mail)], approval: { timeout: 1ms } }", "f", json!(9));
        let requests = ["1", "2"].map(|id| call(&hasty, id, "mail").request.unwrap());
        desk.says(&format!("refuse {}", requests[0]), 2, "it expired");
        assert_eq!(desk.json("prune"), json!({ "pruned": 0, "expired": 1, "still_overdue": 0 }));
        desk.says(&format!("approve {}", requests[1]), 2, "it expired");

        desk.says("prune --label tenant=42 --older-than 1d", 2, "cannot be used with");
        assert_eq!(desk.json("prune --label tenant=42")["pruned"], 2);
        assert_eq!(desk.json("prune --older-than 1ms")["pruned"], 3);
        assert_eq!(desk.folder.run(&["prune", "--label", "tenant=42"]).code, 2);
    });
}

#[test]
fn the_variable_names_a_store_for_a_person_and_never_for_a_hook() {
    let folder = user_with("{}");
    let store = SqliteStore::open(folder.path("gate.db")).unwrap();
    let with_variable =
        |args: &[&str], input: &str| Ran::of(folder.command(args).env("TOOLGATE_STORE", "gate.db"), input);
    let message = json!({
        "hook_event_name": "PreToolUse", "session_id": "s2", "cwd": folder.path("work"),
        "tool_name": "Bash", "tool_input": { "command": "ls" }, "tool_use_id": "1",
    });
    Agent::new(&folder, "claude", &[]).shell("ls");
    assert_eq!(with_variable(&["hook", "claude"], &message.to_string()).code, 0);
    assert!(store.sessions().unwrap().is_empty());
    assert_eq!(folder.run(&["log", "--sessions", "--json"]).json().as_array().unwrap().len(), 2);
    assert_eq!(with_variable(&["log", "--sessions", "--json"], "").json(), json!([]));
    assert!(with_variable(&["approve", "000000000000"], "").stderr.contains("TOOLGATE_STORE names"));
}

#[test]
fn tls_is_built_in_and_no_password_is_printed() {
    let Some(server) = Server::new() else { return };
    let desk = Desk { folder: Folder::new(), place: server.url(), store: server.store() };
    call(&desk.session("a", json!(1)), "1", "mail");
    server.sql("CREATE ROLE clerk LOGIN PASSWORD 'hunter2'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO clerk");
    server.certificate("own", "-subj /CN=127.0.0.1");
    server.require_tls("own");

    let url = server.url().replace("test@", "clerk:hunter2@");
    let verified = format!("{url}?sslmode=verify-full&sslrootcert={}", server.file("own.crt").display());
    for (place, code, words) in [
        (verified, 0, "--store URL"),
        (format!("{url}?sslmode=verify-full"), 2, "needs root certificates"),
        (url.replace("hunter2", "hunter22"), 2, "password authentication failed"),
        (url.replace("postgres:", "postgress:"), 2, "no URL that begins"),
        ("host=127.0.0.1 password=hunter2".into(), 2, "no URL that begins"),
    ] {
        let ran = desk.folder.run(&["pending", "--store", &place]);
        let all = format!("{ran:?}");
        assert!(ran.code == code && all.contains(words) && !all.contains("hunter2"), "{all}");
    }
    let run = |args: &[&str], name: &str, value: &str| Ran::of(desk.folder.command(args).env(name, value), "");
    assert!(!run(&["pending", "--help"], "TOOLGATE_STORE", &url).stdout.contains("hunter2"));
    assert_eq!(run(&["pending", "--store", &url.replace(":hunter2", "")], "PGPASSWORD", "hunter2").code, 0);
    assert!(run(&["pending", "--store", &url], "PGSSLMODE", "verify-ca").stderr.contains("needs root certificates"));

    let root = std::fs::read(server.file("own.crt")).unwrap();
    let folder = Folder::new().with("home/.postgresql/root.crt", root);
    assert_eq!(folder.run(&["pending", "--store", &format!("{url}?sslmode=verify-full")]).code, 0);
}
