//! A module that is full, and one that has crashed.

use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::json;
use toolgate::protocol::Request;
use toolgate::store::{MemoryStore, Store};
use toolgate::{Code, Context, Error, ErrorCode, Event, Pending, Policy, Resolve, Session, Verdict};

use crate::{call, named, yes};

fn small() -> Policy {
    Policy::builder().layer("full-auto").memory_limit(24 << 20).load().unwrap()
}

/// Tells the module of more memory than it has, so that a large event fails to allocate.
fn crash(policy: &Policy, session: &Session) -> Error {
    policy.request::<IgnoredAny>(|_| Request::Configure { memory: u32::MAX }).unwrap();
    session.handle(&huge()).unwrap_err()
}

fn huge() -> Event {
    call("1", "sum", json!({ "of": vec![0; 2 << 20] })).into()
}

#[test]
fn a_trap_says_which_sessions_were_lost_and_the_policy_goes_on() {
    let policy = small();
    drop(policy.session(named("closed")));
    let [a, b, _unnamed] = [named("a"), named("b"), Context::default()].map(|context| policy.session(context).unwrap());
    let stored = policy.stored_session(Arc::new(MemoryStore::default()), named("kept")).unwrap();
    stored.decide(call("1", "ls", json!({})));

    let Error::Trap(trap) = crash(&policy, &a) else { panic!("no trap") };
    assert_eq!((trap.lost, &trap.lost_ids), (3, &vec!["a".to_owned(), "b".to_owned()]));

    let fresh = policy.session(named("b")).unwrap();
    let denied = b.decide(call("2", "ls", json!({})));
    assert_eq!((denied.decision, denied.code), (Verdict::Deny, Code::GateError));
    assert!(matches!(b.snapshot(), Err(Error::Trap(_))));
    drop((a, b));
    assert_eq!(fresh.decide(call("2", "ls", json!({}))).decision, Verdict::Allow);
    assert_eq!(stored.status().unwrap().agents[0].totals.calls, 1);
}

#[test]
fn a_stored_call_outlives_a_trap_while_it_asks_and_one_while_it_runs() {
    let policy = Policy::builder().layer("manual").memory_limit(24 << 20).load().unwrap();
    let store = Arc::new(MemoryStore::default());
    let session = policy.stored_session(store.clone(), named("s")).unwrap();
    let trap = move || assert!(matches!(crash(&policy, &policy.open().unwrap()), Error::Trap(_)));
    let (in_approver, edit) = (trap.clone(), json!({ "n": 2 }));
    let answer = Resolve { args: edit.as_object().cloned(), ..yes() };
    let session = session.with_approver(move |_: Pending| {
        in_approver();
        std::future::ready(answer.clone())
    });
    let outcome = session.run(call("1", "deploy", json!({ "n": 1 })), |args| {
        trap();
        Ok::<_, ()>(args)
    });
    assert_eq!(outcome.result, Some(Ok(edit)));
    assert!(store.log("s").unwrap().last().unwrap().contains(r#""event":"result""#));
}

#[test]
fn an_output_that_is_larger_than_the_memory_is_still_digested() {
    let session = small().session(Context::default()).unwrap();
    let runs =
        |_: &usize| session.run(call("", "dump", json!({})), |_| Ok::<_, ()>("x".repeat(25 << 20))).result.is_some();
    assert_eq!((0..6).take_while(runs).count(), 5);
}

#[test]
fn an_event_that_would_not_fit_is_refused_without_a_trap() {
    let session = small().session(Context::default()).unwrap();
    assert_eq!(session.handle(&huge()).unwrap_err().code(), ErrorCode::OutOfMemory);
    assert_eq!(session.decide(call("2", "ls", json!({}))).decision, Verdict::Allow);
}

#[test]
fn a_full_module_refuses_new_sessions_and_serves_the_old() {
    let (policy, mut sessions) = (small(), Vec::new());
    let error = loop {
        match policy.session(Context::default()) {
            Ok(session) => sessions.push(session),
            Err(error) => break error,
        }
    };
    assert_eq!(error.code(), ErrorCode::OutOfMemory);
    assert_eq!(sessions[0].decide(call("1", "ls", json!({}))).decision, Verdict::Allow);
    sessions.clear();
    policy.session(Context::default()).unwrap();
}

#[test]
fn a_limit_below_the_modules_own_size_is_an_error() {
    let loaded = Policy::builder().layer("manual").memory_limit(1000).load();
    assert!(matches!(loaded, Err(Error::Runtime(_))));
}
