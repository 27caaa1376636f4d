//! Verifying the logs of other policies, builds and releases, and saying how far each line was checked.

use std::rc::Rc;

use sha2::{Digest, Sha256};
use toolgate_core::protocol::Reply;
use toolgate_core::{Policy, Session};

use super::audit::log;
use super::*;

/// The log with each line edited, given its number from 1, and with a chain that holds.
fn rewritten(log: &[String], edit: impl Fn(usize, &str) -> String) -> Vec<String> {
    let mut prev = "0".repeat(64);
    let mut lines = Vec::new();
    for (index, line) in log.iter().enumerate() {
        let body = format!(r#"{},"prev":"{prev}""#, edit(index + 1, line.rsplit_once(r#","prev":"#).unwrap().0));
        prev = format!("{:x}", Sha256::digest(&body));
        lines.push(format!(r#"{body},"hash":"{prev}"}}"#));
    }
    lines
}

fn replaced(log: &[String], number: usize, from: &str, to: &str) -> Vec<String> {
    assert!(log[number - 1].contains(from), "{}", log[number - 1]);
    rewritten(log, |at, line| if at == number { line.replacen(from, to, 1) } else { line.into() })
}

fn of_another_build() -> Vec<String> {
    rewritten(&log(Some("a"), "x"), |_, line| line.replacen(r#""build":""#, r#""build":"9"#, 1))
}

/// The lines with faults, the count of those judged again, and each cause with its count and first line.
fn checked(policy: &str, log: &[String]) -> String {
    let report = read(policy, json!({ "verify": true }), &log.join("\n"));
    let (coverage, faults) = (&report["coverage"], pick(&report["verification"]["faults"], &["line"]));
    let by_cause: u64 = coverage["causes"].as_array().unwrap().iter().map(|it| it["lines"].as_u64().unwrap()).sum();
    assert_eq!(coverage["chain_only"], by_cause);
    assert_eq!(coverage["judged_again"], report["verification"]["reproduced"]);
    let is_warned = report["warnings"].to_string().contains("Not every answer was checked");
    assert_eq!(is_warned, by_cause > 0, "{report}");
    let causes = pick(&coverage["causes"], &["cause", "lines", "first/line"]);
    format!("faults [{}], judged {}, [{}]", faults.join(" "), coverage["judged_again"], causes.join(", "))
}

#[test]
fn another_policy_has_only_the_chain_checked() {
    assert_eq!(checked("manual", &log(Some("a"), "x")), "faults [], judged 0, [other_policy 9 1]");
}

#[test]
fn a_forged_answer_is_a_fault_where_this_build_and_policy_wrote_the_session() {
    let forged = replaced(&log(Some("a"), "x"), 2, r#""decision":"ask""#, r#""decision":"allow""#);
    assert_eq!(checked(SHELL, &forged), "faults [2], judged 1, [earlier_fault 7 3]");
    let reworded = replaced(&log(Some("a"), "x"), 9, r#""reason":""#, r#""reason":"So: "#);
    assert_eq!(checked(SHELL, &reworded), "faults [9], judged 8, []");
}

#[test]
fn another_build_is_judged_again_where_the_answers_agree() {
    assert_eq!(checked(SHELL, &of_another_build()), "faults [], judged 9, []");
    let reworded = replaced(&of_another_build(), 2, r#""reason":""#, r#""reason":"So: "#);
    assert_eq!(checked(SHELL, &reworded), "faults [], judged 8, [other_details 1 2]");
    let corrected = replaced(&of_another_build(), 2, r#""decision":"ask""#, r#""decision":"allow""#);
    assert_eq!(checked(SHELL, &corrected), "faults [], judged 8, [other_verdict 1 2]");
}

#[test]
fn the_state_that_another_build_left_proves_no_fault() {
    let upgraded = replaced(&log(Some("a"), "x"), 1, r#""build":"#, r#""unknown":"#);
    let differs = replaced(&upgraded, 8, r#""decision":"ask""#, r#""decision":"deny""#);
    assert_eq!(checked(SHELL, &differs), "faults [], judged 8, [other_verdict 1 8]");
}

#[test]
fn an_unknown_event_has_its_chain_checked_unless_this_build_claims_it() {
    for (from, to) in [(r#""event":"call""#, r#""event":"teleport""#), (r#""tool":"#, r#""mood":1,"tool":"#)] {
        let newer = replaced(&of_another_build(), 3, from, to);
        assert_eq!(checked(SHELL, &newer), "faults [], judged 2, [unknown_event 7 3]");
        assert_eq!(read(SHELL, json!({}), &newer.join("\n"))["error"]["code"], "bad_trace");
        let own = replaced(&log(Some("a"), "x"), 3, from, to);
        assert_eq!(checked(SHELL, &own), "faults [3], judged 2, [earlier_fault 6 4]");
    }
}

fn in_format_2() -> Vec<String> {
    rewritten(&log(Some("a"), "x"), |seq, _| format!(r#"{{"session":"a","log":2,"seq":{seq},"policy":[],"said":1"#))
}

#[test]
fn an_unknown_format_has_its_chain_checked() {
    assert_eq!(checked(SHELL, &in_format_2()), "faults [], judged 0, [unknown_format 9 1]");
    assert_eq!(read(SHELL, json!({}), &in_format_2().join("\n"))["error"]["code"], "bad_trace");
}

#[test]
fn a_changed_moved_or_removed_line_fails_whoever_wrote_the_log() {
    for (policy, log) in [("manual", log(Some("a"), "x")), (SHELL, of_another_build()), (SHELL, in_format_2())] {
        let [mut changed, mut moved, mut removed] = [(); 3].map(|()| log.clone());
        changed[3] = changed[3].replacen(r#""policy":"#, r#""policy": "#, 1);
        moved.swap(3, 4);
        removed.remove(3);
        for broken in [changed, moved, removed] {
            let found = checked(policy, &broken);
            assert!(found.starts_with("faults [4"), "{found}");
        }
    }
}

#[test]
fn a_deploy_in_mid_session_is_another_policy_like_any_other() {
    const DEPLOYED: &str = "deny: [tool(bash)]";
    let mut snapshot = None;
    let mut log = Vec::new();
    let steps =
        [(SHELL, start("a", None)), (SHELL, call("1", "ls")), (DEPLOYED, call("2", "ls")), (SHELL, call("3", "ls"))];
    for (policy, event) in steps {
        let policy = Rc::new(Policy::load(&PolicySource::from_text(policy)).unwrap());
        let commit = Session::transact(policy, snapshot.as_deref(), &event.to_string(), None).unwrap().commit.unwrap();
        snapshot = Some(commit.snapshot);
        log.push(commit.entry.line);
    }
    assert_eq!(checked(SHELL, &log), "faults [], judged 2, [other_policy 2 3]");
    assert_eq!(checked(DEPLOYED, &log), "faults [], judged 0, [other_policy 4 1]");
}

#[test]
fn the_typed_reply_to_finish_is_a_report() {
    let mut engine = Engine::new(|| 0);
    let open = json!({ "open_trace": { "policy": PolicySource::from_text(SHELL), "options": {} } });
    let Ok(Reply::Handle(reader)) = engine.request(open.to_string().as_bytes()) else { panic!("no reader") };
    let reply = engine.request(json!({ "finish": { "reader": reader } }).to_string().as_bytes());
    assert!(matches!(reply, Ok(Reply::Report(_))), "{reply:?}");
}
