//! Tools behind the gate, plain and async.

use std::future::{pending, ready};
use std::io::{self, Cursor};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;
use toolgate::store::{MemoryStore, Store};
use toolgate::{CallError, Code, Pending, Policy, Resolve, Session, TerminalApprover, Verdict};

use crate::{call, named, session, yes};

fn echo(args: Value) -> Result<Value, String> {
    Ok(args)
}

fn blocked<T: std::fmt::Debug>(result: Result<T, CallError<String>>) -> Code {
    match result {
        Err(CallError::Denied(decision)) => decision.code,
        other => panic!("it ran: {other:?}"),
    }
}

#[test]
fn only_an_allowed_call_runs() {
    let session = session("{allow: [tool(search)], deny: [tool(drop)]}");
    assert_eq!(session.wrap("search", echo)(json!({ "q": 1 })).unwrap(), json!({ "q": 1 }));
    assert_eq!(blocked(session.wrap("search", echo)(json!([]))), Code::GateError);
    assert_eq!(blocked(session.wrap("drop", echo)(json!({}))), Code::DenyRule);
    assert_eq!(blocked(session.wrap("deploy", echo)(json!({}))), Code::NoApprover);
    assert_eq!(session.pending().unwrap(), []);
}

#[test]
fn the_tool_gets_the_approvers_edit() {
    let edit = |_: Pending| ready(Resolve { args: json!({ "amount": 5 }).as_object().cloned(), ..yes() });
    let session = session("manual").with_approver(edit);
    assert_eq!(session.wrap("refund", echo)(json!({ "amount": 500 })).unwrap(), json!({ "amount": 5 }));
    assert_eq!(session.status().unwrap().agents[0].totals.calls, 1);
}

#[test]
fn the_terminal_remembers_and_refuses() {
    let terminal = TerminalApprover::with_streams(Cursor::new("s\nn\n"), io::sink());
    let session = session("manual").with_approver(terminal);
    let code = |tool| session.run(call("", tool, json!({})), echo).decision.code;
    assert_eq!(
        ["search", "search", "deploy", "deploy"].map(code),
        [Code::Approved, Code::Grant, Code::Refused, Code::Refused]
    );
}

#[test]
fn with_no_terminal_an_ask_is_denied_at_once() {
    if io::IsTerminal::is_terminal(&io::stdin()) {
        return crate::skip("standard input is a terminal");
    }
    let session = session("manual").with_approver(TerminalApprover::new());
    assert_eq!(blocked(session.wrap("deploy", echo)(json!({}))), Code::NoApprover);
}

#[test]
fn a_queued_request_runs_once_it_is_approved() {
    let session = session("manual").with_approver(|_: Pending| ready(None));
    let first = session.run(call("1", "deploy", json!({})), echo);
    assert_eq!((first.decision.decision, first.result), (Verdict::Ask, None));
    session.decide(Resolve { request: first.decision.request, ..yes() });

    let second = session.run(call("1", "deploy", json!({})), |_| {
        Ok::<_, ()>(session.run(call("1", "deploy", json!({})), echo).decision.code)
    });
    assert_eq!(second.result, Some(Ok(Code::AlreadyStarted)));
}

#[test]
fn a_request_that_was_answered_elsewhere_keeps_that_answer() {
    let elsewhere = session("manual");
    let session = elsewhere.clone().with_approver(move |waiting: Pending| {
        elsewhere.decide(Resolve { request: Some(waiting.request), ..Resolve::default() });
        ready(yes())
    });
    assert_eq!(blocked(session.wrap("deploy", echo)(json!({}))), Code::Refused);
}

#[test]
fn a_panic_settles_the_call_as_failed() {
    let session = session("{extends: full-auto, explanation: {required: true}}");
    let tool = session.wrap("crash", |_| -> Result<(), ()> { panic!("a broken tool") });
    assert!(catch_unwind(AssertUnwindSafe(|| tool(json!({})))).is_err());
    assert_eq!(session.decide(toolgate::Turn::default()).tools, Some(toolgate::protocol::Tools::None));
}

#[test]
fn outputs_of_any_size_tell_a_loop_from_progress() {
    let runs = |output: fn(usize) -> String| {
        let session = session("full-auto");
        let ran = |&n: &usize| session.run(call("", "poll", json!({})), |_| Ok::<_, ()>(output(n))).result.is_some();
        (0..6).take_while(ran).count()
    };
    assert_eq!(runs(|_| "x".repeat(17 << 20)), 5);
    assert_eq!(runs(|n| n.to_string()), 6);
}

fn stored(policy: &str) -> (Arc<MemoryStore>, Session) {
    let store = Arc::new(MemoryStore::default());
    (store.clone(), Policy::from_text(policy).unwrap().stored_session(store, named("s")).unwrap())
}

#[tokio::test]
async fn a_call_runs_while_its_sibling_waits_for_a_person() {
    for session in [session("allow: [tool(search)]"), stored("allow: [tool(search)]").1] {
        let searched = Arc::new(Notify::new());
        let heard = Arc::clone(&searched);
        let session = session.with_approver(move |_: Pending| {
            let heard = Arc::clone(&heard);
            async move {
                heard.notified().await;
                yes()
            }
        });
        let deploy = tokio::spawn(session.wrap_async("deploy", |args| ready(echo(args)))(json!({})));
        until(|| !session.pending().unwrap().is_empty()).await;
        session.wrap_async("search", |args| ready(echo(args)))(json!({})).await.unwrap();
        searched.notify_one();
        deploy.await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_dropped_future_settles_its_call() {
    for (policy, end) in [("manual", r#""cancelled":true"#), ("full-auto", r#""failed":true"#)] {
        let (store, session) = stored(policy);
        let waits = Arc::new(Notify::new());
        let wait = |waits: Arc<Notify>| async move {
            waits.notify_one();
            pending::<()>().await;
            None
        };
        let (asked, begun) = (Arc::clone(&waits), Arc::clone(&waits));
        let session = session.with_approver(move |_: Pending| wait(Arc::clone(&asked)));
        let tool = session.wrap_async("slow", move |_| {
            let waiting = wait(Arc::clone(&begun));
            async { waiting.await.map(|_: Resolve| ()).ok_or(()) }
        });
        let task = tokio::spawn(tool(json!({})));
        waits.notified().await;
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        assert_eq!(session.pending().unwrap(), []);
        let log = store.log("s").unwrap();
        assert!(log.last().unwrap().contains(end), "{log:?}");
    }
}

#[tokio::test]
async fn a_future_dropped_during_the_stores_work_leaves_no_call_open() {
    let (store, session) = stored("full-auto");
    for n in 0..20 {
        let tool = session.wrap_async("t", |_| pending::<Result<(), ()>>());
        futures_lite::future::poll_once(tool(json!({ "n": n }))).await;
    }
    drop(session);
    until(|| Arc::strong_count(&store) == 1).await;
    let log = store.log("s").unwrap();
    let count = |kind: &str| log.iter().filter(|line| line.contains(&format!(r#""event":"{kind}""#))).count();
    assert_eq!(count("call"), count("result"));
}

async fn until(done: impl Fn() -> bool) {
    while !done() {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}
