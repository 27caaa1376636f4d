use serde_json::json;
use toolgate::protocol::{MAX_EVENT_BYTES, NewGrant};
use toolgate::{Body, Code, Error, ErrorCode, Event, Policy, Resolve, Verdict};

use crate::{call, session, yes};

#[test]
fn typed_and_text_answers_agree() {
    let event = Event::from(call("1", "deploy", json!({ "to": "prod" })));
    let text = session("cautious").handle_json(&serde_json::to_string(&event).unwrap()).unwrap();
    assert_eq!(serde_json::to_string(&session("cautious").handle(&event).unwrap()).unwrap(), text);
}

#[test]
fn a_bad_event_is_an_error_and_decide_denies_it() {
    let session = session("full-auto");
    let event = Event::from(call("1", "ls", json!({}))).for_agent("nobody");
    assert!(matches!(session.handle(&event), Err(Error::Event(error)) if error.code == ErrorCode::UnknownAgent));
    assert!(session.handle_json("{").unwrap().starts_with(r#"{"error":{"code":"bad_event""#));
    for decision in [session.decide(event), session.decide(Body::Step)] {
        assert_eq!((decision.decision, decision.code), (Verdict::Deny, Code::GateError));
    }
}

#[test]
fn large_events_pass_up_to_the_limit() {
    let session = session("full-auto");
    let sized = |bytes| Event::from(call("1", "note", json!({ "text": "é".repeat(bytes / 2) })));
    assert_eq!(session.decide(sized(MAX_EVENT_BYTES - 200)).decision, Verdict::Allow);
    assert_eq!(session.handle(&sized(2 * MAX_EVENT_BYTES)).unwrap_err().code(), ErrorCode::TooLarge);
}

#[test]
fn a_snapshot_keeps_a_pending_request() {
    let first = session("manual");
    let request = first.decide(call("1", "deploy", json!({}))).request;
    let policy = Policy::from_text("manual").unwrap();
    let second = policy.restore(&first.snapshot().unwrap()).unwrap();
    assert_eq!(second.pending().unwrap(), first.pending().unwrap());
    assert_eq!(second.decide(Resolve { request, ..yes() }).code, Code::Approved);
    assert!(matches!(policy.restore("{}"), Err(Error::Request(error)) if error.code == ErrorCode::BadSnapshot));
}

#[test]
fn a_new_policy_judges_a_request_that_was_waiting() {
    let session = session("manual");
    let request = session.decide(call("1", "deploy", json!({}))).request;
    session.replace_policy(&Policy::from_text("deny: [tool(deploy)]").unwrap()).unwrap();
    assert_eq!(session.decide(Resolve { request, ..yes() }).code, Code::DenyRule);
}

#[test]
fn grants_are_listed_and_explaining_changes_nothing() {
    let session = session("manual");
    session.report(NewGrant { rule: "tool(search)".into(), remember: None }).unwrap();
    assert_eq!(session.grants().unwrap()[0].rule, "tool(search)");
    let before = session.snapshot().unwrap();
    assert_eq!(session.explain(call("1", "search", json!({}))).unwrap().decision.code, Code::Grant);
    assert_eq!(session.snapshot().unwrap(), before);
}

#[test]
fn threads_share_one_limit() {
    let session = session("{extends: full-auto, limits: [{match: tool(t), max: 100}]}");
    let allowed = |thread| {
        let decide = |n| session.decide(call(&format!("{thread}-{n}"), "t", json!({ "n": [thread, n] })));
        (0..50).map(decide).filter(|decision| decision.decision == Verdict::Allow).count()
    };
    let total: usize = std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|n| scope.spawn(move || allowed(n))).map(|thread| thread.join().unwrap()).iter().sum()
    });
    assert_eq!(total, 100);
}
