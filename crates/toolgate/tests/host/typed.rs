//! Typed tools, an approver's deadline, and the async forms.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::store::{MemoryStore, QueueQuery};
use toolgate::{CallError, Code, Fleet, Pending, Policy, Resolve};

use crate::{call, named, session, yes};

#[derive(Deserialize)]
struct Refund {
    order: u32,
}

fn code<T>(outcome: Result<T, CallError<()>>) -> Code {
    let Err(CallError::Denied(decision)) = outcome else { panic!("it ran") };
    decision.code
}

fn editing(args: Value) -> impl toolgate::Approver {
    move |_: Pending| std::future::ready(Resolve { args: serde_json::from_value(args.clone()).ok(), ..yes() })
}

#[test]
fn arguments_of_the_wrong_shape_run_nothing_whoever_gave_them() {
    let wrap = |edit| session("manual").with_approver(editing(edit)).tool("refund").wrap(|it: Refund| Ok(it.order));
    assert_eq!(wrap(json!({ "order": 8 }))(json!({ "order": 7 })).unwrap(), 8);
    assert_eq!(code(wrap(Value::Null)(json!({ "order": "seven" }))), Code::InvalidArguments);
    assert_eq!(code(wrap(json!({ "order": "eight" }))(json!({ "order": 7 }))), Code::Refused);
}

#[tokio::test]
async fn facts_are_looked_up_again_once_the_approver_has_answered() {
    let is_refunded = Arc::new(AtomicBool::new(false));
    let meanwhile = is_refunded.clone();
    let approver = move |_: Pending| {
        meanwhile.store(true, Relaxed);
        std::future::ready(yes())
    };
    let refund = session("deny: [{ match: tool(refund), when: { $facts.refunded: { eq: true } } }]")
        .with_approver(approver)
        .tool("refund")
        .facts_async(move |_: Refund| std::future::ready(json!({ "refunded": is_refunded.load(Relaxed) })))
        .wrap_async(async |it| Ok(it.order));
    assert_eq!(code(tokio::spawn(refund(json!({ "order": 7 }))).await.unwrap()), Code::DenyRule);
}

#[test]
fn an_approver_who_never_answers_is_dropped_when_the_request_expires() {
    let session = session("approval: { timeout: 20ms }").with_approver(|_: Pending| pending::<Resolve>());
    let outcome = session.run(call("1", "refund", json!({})), Ok::<_, ()>);
    assert_eq!((outcome.decision.code, outcome.result), (Code::Expired, None));
}

#[tokio::test]
async fn a_stored_session_and_its_queue_have_async_forms() {
    let (policy, store) = (Policy::from_text("manual").unwrap(), Arc::new(MemoryStore::default()));
    let session = policy.stored_session_async(store.clone(), named("s")).await.unwrap();
    let request = session.decide_async(call("1", "refund", json!({}))).await.request;

    let fleet = Fleet::new(store.clone()).unwrap();
    let queued = fleet.queue_async(QueueQuery::default()).await.unwrap();
    let pending = policy.resume_async(store, "s").await.unwrap().pending_async().await.unwrap();
    assert_eq!(pending, [queued[0].pending.clone()]);
    let approved = fleet.resume_async("s").await.unwrap().decide_async(Resolve { request, ..yes() }).await;
    assert_eq!(approved.code, Code::Approved);
}
