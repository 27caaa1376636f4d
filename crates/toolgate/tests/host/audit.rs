//! The audit log of a session in memory.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use toolgate::{CallResult, Code, Policy};

use crate::{call, named};

#[test]
fn the_log_is_private_protected_and_holds_no_output() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("logs/audit.jsonl");
    let policy = Policy::from_text("{extends: full-auto, tools: {edit: {writes: path}}}").unwrap();
    let session = policy.open().unwrap();
    session.log_to(&file).unwrap();
    session.start(named("s")).unwrap();
    session.decide(call("1", "search", json!({})));
    session.report(CallResult { id: "1".into(), output: Some("top secret".into()), ..Default::default() }).unwrap();
    assert_eq!(session.decide(call("2", "edit", json!({ "path": file }))).code, Code::Protected);

    let log = fs::read_to_string(&file).unwrap();
    assert_eq!(log.lines().count(), 4);
    assert!(log.contains("auto_approve") && !log.contains("top secret"), "{log}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_be_logged_is_denied() {
    let session = crate::session("full-auto");
    session.log_to("/dev/full").unwrap();
    assert_eq!(session.decide(call("1", "search", json!({}))).code, Code::GateError);
}
