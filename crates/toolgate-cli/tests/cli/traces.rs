//! `replay`, `calibrate` and `suggest`.

use std::io::Write;
use std::sync::Arc;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use toolgate::store::{SqliteStore, Store};
use toolgate::{Context, Policy};

use crate::Folder;

const POLICY: &str = "tools: { bash: { runs: command } }\n";

fn run(id: &str, solved: bool, commands: &[&str]) -> String {
    let start = json!({ "event": "start", "id": id, "labels": { "solved": solved } });
    let call = |(id, command): (usize, _)| json!({ "event": "call", "id": id.to_string(), "tool": "bash", "args": { "command": command } });
    [start].into_iter().chain(commands.iter().enumerate().map(call)).map(|it| format!("{it}\n")).collect()
}

fn trace() -> String {
    run("good", true, &["cargo test é", "ls", "ls", "ls"]) + &run("stuck", false, &["cargo test"; 7])
}

fn folder() -> Folder {
    Folder::new().with("p.yaml", POLICY).with("t.jsonl", trace())
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_replay_reports_decisions_by_code_and_the_stopped_runs() {
    let ran = folder().run(&["replay", "p.yaml", "t.jsonl"]);
    let expected = "\
2 runs (1 solved, 1 unsolved), 11 calls, 13 events

You would have been asked 6 times in 11 calls (54.5%). No call would have been denied.

No dangerous call would have been held back.

These allow rules would remove 6 of the 6 asks:

  6  run(cargo test *)

Often asked is not the same as safe, so read a rule before you add it under `allow` in a policy.

1 run would have been stopped, saving 2 calls.
Solved: 0 of 1 (0.0%). Unsolved: 1 of 1 (100.0%).

repeat_call_limit stuck (unsolved)
  t.jsonl:12  bash cargo test

All decisions:

  decision  code               count
  allow     below_threshold        3
  ask       risk_threshold         6
  stop      repeat_call_limit      2
";
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, expected, ""));
}

#[test]
fn every_encoding_and_source_gives_the_same_report() {
    // Long enough that pieces end inside characters.
    let text = run("long", true, &[&format!("echo {}", "é😀".repeat(150_000))]) + &trace();
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (first, second) = text.split_at(20);
    let report = |bytes: Vec<u8>, path| {
        let folder = folder().with("in/t.jsonl", &bytes).with("in/notes.txt", "x");
        let ran = folder.feed(&["suggest", "p.yaml", path, "--json"], bytes);
        assert_eq!((ran.code, &ran.json()["calls"]), (0, &json!(12)), "{ran:?}");
        ran.json()
    };
    let expected = report(text.clone().into(), "in/t.jsonl");
    for (bytes, path) in [
        (utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(), "in"),
        (format!("\u{feff}{text}").into(), "-"),
        (gzip(&text), "-"),
        ([gzip(first), gzip(second)].concat(), "in/t.jsonl"),
    ] {
        assert_eq!(report(bytes, path), expected);
    }
}

#[test]
fn what_is_damaged_warns_and_what_holds_no_call_fails() {
    let (text, packed) = (trace(), gzip(&trace()));
    let folder = folder()
        .with("torn", [text.as_bytes(), b"{\"event\":\"call\",\"id\":\"\xc3"].concat())
        .with("torn.gz", &packed[..packed.len() - 12])
        .with("latin", [b"{\"event\":\"user\"}\n{\"event\":\"start\",\"id\":\"\xe9\"}\n", text.as_bytes()].concat())
        .with("idle", run("idle", true, &[]))
        .with("empty", "");
    for (file, code, said) in [
        ("torn", 0, "warning: torn, line 14: The last line is cut short"),
        ("torn.gz", 0, "The file is cut short"),
        ("latin", 0, "latin, line 2: It is not JSON"),
        ("p.yaml", 2, "p.yaml, line 1: It is not JSON"),
        ("empty", 2, "holds no run"),
        ("idle", 2, "holds no tool call"),
        ("absent", 2, "absent cannot be read"),
    ] {
        let ran = folder.run(&["replay", "p.yaml", file]);
        assert!(ran.code == code && ran.stderr.contains(said), "{file}: {ran:?}");
    }
}

#[test]
fn against_lists_changes_and_they_are_a_finding() {
    let folder = folder().with("q.yaml", format!("{POLICY}deny: [run(cargo test é)]"));
    let ran = folder.run(&["replay", "p.yaml", "t.jsonl", "--against", "q.yaml"]);
    let change = "ask -> deny  (risk_threshold -> deny_rule run(cargo test é))\n  t.jsonl:2  bash cargo test é\n";
    assert!(ran.code == 1 && ran.stdout.contains(change), "{ran:?}");
    assert_eq!(folder.run(&["replay", "p.yaml", "t.jsonl", "--against", "p.yaml"]).code, 0);
}

#[test]
fn a_log_that_eval_wrote_verifies_until_it_is_changed() {
    let folder = folder();
    folder.feed(&["eval", "p.yaml", "--log", "log"], trace());
    let ran = folder.run(&["replay", "p.yaml", "log", "--verify"]);
    assert!(ran.code == 0 && ran.stdout.contains("Verified: 13 lines"), "{ran:?}");
    let changed = std::fs::read_to_string(folder.path("log")).unwrap().replacen(r#""ls""#, r#""id""#, 1);
    let ran = folder.with("log", changed).run(&["replay", "p.yaml", "log", "--verify"]);
    assert!(ran.code == 1 && ran.stdout.contains("log, line 3: The line was changed"), "{ran:?}");
}

#[test]
fn a_log_of_another_policy_is_only_chain_checked_which_strict_refuses() {
    let folder = folder();
    folder.feed(&["eval", "p.yaml", "--log", "log"], trace());
    let ran = folder.run(&["replay", "manual", "log", "--verify"]);
    let said = "0 lines judged again, 13 lines only chain-checked.\n  13 lines at or after a line that another policy";
    assert!(ran.code == 0 && ran.stdout.contains(said) && !ran.stdout.contains("Verified"), "{ran:?}");
    let coverage = &folder.run(&["replay", "manual", "log", "--verify", "--json"]).json()["coverage"];
    assert_eq!((&coverage["chain_only"], &coverage["causes"][0]["cause"]), (&json!(13), &json!("other_policy")));
    let strictly = |policy| folder.run(&["replay", policy, "log", "--verify", "--strict"]).code;
    assert_eq!((strictly("p.yaml"), strictly("manual")), (0, 1));
}

#[test]
fn a_removed_tail_is_found_against_the_store() {
    let folder = folder();
    let store = Arc::new(SqliteStore::open(folder.path("db")).unwrap());
    let policy = Policy::from_file(folder.path("p.yaml")).unwrap();
    for id in ["a", "b"] {
        let context = Context { id: Some(id.into()), ..Context::default() };
        let session = policy.stored_session(store.clone(), context).unwrap();
        session.decide(toolgate::Call::new("1", "deploy", Default::default()));
        session.decide(toolgate::Resolve { id: Some("1".into()), approve: true, ..Default::default() });
    }
    let (log, head) = (store.log("a").unwrap(), format!("a={}", store.session("a").unwrap().unwrap().head));
    let folder = folder.with("whole", log.join("\n")).with("cut", log[..2].join("\n"));
    for (args, code, said) in [
        (&["--store", "db"][..], 0, "Verified: 6 lines"),
        (&["whole", "--store", "db", "--session", "a"], 0, "Verified: 3 lines"),
        (&["whole", "--store", "db"], 1, "nothing of session `b`"),
        (&["cut", "--store", "db", "--session", "a"], 1, "its tail was removed"),
        (&["cut", "--head", &head], 1, "its tail was removed"),
        (&["cut"], 0, "tail would not show in 1 session"),
    ] {
        let ran = folder.run(&[&["replay", "p.yaml", "--verify"], args].concat());
        assert!(ran.code == code && ran.stdout.contains(said), "{args:?}: {ran:?}");
    }
    assert_eq!(folder.run(&["replay", "p.yaml", "--store", "absent"]).code, 2);
    assert!(!folder.path("absent").exists());
}

#[test]
fn suggestions_paste_into_the_policy() {
    let folder = folder().with("odd", run("odd", true, &["touch 'é \"b\u{202e}: #c/d'"]));
    let ran = folder.run(&["suggest", "p.yaml", "t.jsonl", "odd"]);
    assert!(ran.stdout.contains("\"run(cargo test *)\"") && ran.stdout.contains("# 6 prompts"), "{ran:?}");
    let folder = folder.with("p.yaml", format!("{POLICY}{}", ran.stdout));
    let again = folder.run(&["suggest", "p.yaml", "t.jsonl", "odd", "--json"]).json();
    assert_eq!(again["suggestions"]["prompts"], 0, "{ran:?}");
}

#[test]
fn a_calibration_is_a_table_a_page_and_values_to_paste() {
    let folder = folder();
    let ran = folder.run(&["calibrate", "p.yaml", "t.jsonl", "--false-stop-rate", "1%", "--html", "c.html"]);
    let page = std::fs::read_to_string(folder.path("c.html")).unwrap();
    assert!(page.matches("<svg").count() == 6 && page.contains("recommended 3"), "{page}");
    assert!(!["<script", "http:", "https:", "stuck", "NaN"].iter().any(|it| page.contains(it)));

    let (_, values) = ran.stdout.split_once("\nsafeguards:\n").unwrap();
    let folder = folder.with("p.yaml", format!("{POLICY}safeguards:\n{values}"));
    let replay = &folder.run(&["replay", "p.yaml", "t.jsonl", "--json"]).json()["replay"];
    assert_eq!((&replay["stopped"]["solved"], &replay["calls_saved"]), (&json!(0), &json!(4)));
}

#[test]
fn a_trace_cannot_act_on_the_terminal() {
    let folder = folder().with("\u{1b}[2J", run("\u{1b}[2J", true, &["\u{1b}[2J\u{202e}"; 6]));
    let output = folder.command(&["replay", "p.yaml", "\u{1b}[2J"]).env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("[2J") && !text.contains("\u{1b}[2J") && !text.contains('\u{202e}'), "{text:?}");
}

#[test]
fn verifying_a_folder_passes_over_its_other_json() {
    let folder = folder().with("logs/report.json", "{}");
    folder.feed(&["eval", "p.yaml", "--log", "logs/a.jsonl"], trace());
    assert_eq!(folder.run(&["replay", "p.yaml", "logs", "--verify"]).code, 0);
}
