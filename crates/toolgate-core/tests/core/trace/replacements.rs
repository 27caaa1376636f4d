//! Recorded `policy` events: verifying follows them, and all else judges by the policy that was given.

use std::rc::Rc;

use toolgate_core::{Policy, Session};

use super::*;

fn events() -> [Value; 5] {
    let replace = json!({ "event": "policy", "text": "full-auto" });
    [start("a", None), replace.clone(), call("1", "cargo test"), replace, call("2", "ls")]
}

#[test]
fn a_replay_judges_by_the_given_policy_throughout() {
    let report = read(&format!("{SHELL}deny: [run(cargo)]"), json!({}), &lines(&events()));
    assert_eq!(pick(&report["rows"], &["code"]), ["deny_rule", "below_threshold"]);
}

#[test]
fn a_policy_does_not_differ_from_itself() {
    let report = read(SHELL, json!({ "against": PolicySource::from_text(SHELL) }), &lines(&events()));
    assert_eq!(report["against"], json!({ "stricter": 0, "looser": 0, "changes": [] }));
}

#[test]
fn suggestions_are_for_the_given_policy() {
    let report = read(SHELL, json!({ "task": "suggest" }), &lines(&events()));
    assert_eq!(pick(&report["suggestions"]["allow"], &["rules/0"]), ["run(cargo test *)"]);
}

#[test]
fn every_task_says_once_that_replacements_were_set_aside() {
    for task in ["replay", "suggest", "calibrate"] {
        let warnings = pick(&read(SHELL, json!({ "task": task }), &lines(&events()))["warnings"], &["line", "message"]);
        let [warning] = warnings.as_slice() else { panic!("{task}: {warnings:?}") };
        assert!(warning.starts_with("2 2 recorded replacements") && warning.contains("set aside"), "{warning}");
        assert_eq!(read(SHELL, json!({ "task": task }), &run("r", None, &["ls"]))["warnings"], json!([]));
    }
}

#[test]
fn verifying_follows_the_recorded_replacements() {
    let mut session = Session::new(Rc::new(Policy::load(&PolicySource::from_text(SHELL)).unwrap()));
    let log = events().map(|event| session.record(event.to_string().parse().unwrap()).entry.unwrap().line);
    let report = read(SHELL, json!({ "verify": true }), &log.join("\n"));
    assert_eq!(report["coverage"], json!({ "judged_again": 5, "chain_only": 0, "causes": [] }));
    assert_eq!(pick(&report["rows"], &["code"]), ["risk_threshold", "below_threshold"]);
}
