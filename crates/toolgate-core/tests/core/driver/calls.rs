//! A call from its arrival to its result, wherever its session is kept.

use serde_json::{Value, json};

use super::host::{Host, Keeping, call};
use crate::support::{gist, merged};

fn everywhere(policy: &str, test: impl Fn(Host)) {
    for keeping in [Keeping::InModule, Keeping::Whole, Keeping::InParts] {
        println!("{keeping:?}");
        test(Host::new(keeping, policy));
    }
}

fn refund(id: &str) -> Value {
    call(id, "refund", json!({ "amount": 5 }))
}

fn run(host: &mut Host, event: Value) -> Value {
    host.drive(json!({ "task": "run", "event": event }))
}

fn resolve(fields: Value) -> Value {
    merged(json!({ "event": "resolve", "approve": true }), fields)
}

fn answer(host: &mut Host, asking: &Value, fields: Value) -> Value {
    host.reply(asking, json!({ "event": resolve(fields) }))
}

#[test]
fn an_edit_is_run_once_and_its_result_ends_the_driver() {
    everywhere("", |mut host| {
        let asking = run(&mut host, refund("a"));
        let running = answer(&mut host, &asking, json!({ "args": { "amount": 1 } }));
        assert_eq!(gist(&running["step"]["run"]), "allow approved");
        assert_eq!(running["step"]["run"]["args"], json!({ "amount": 1 }));
        assert_eq!(gist(&run(&mut host, call("a", "refund", json!({ "amount": 1 })))), "deny already_started");

        let result = json!({ "event": { "event": "result", "id": "a" }, "output": "done" });
        assert_eq!(gist(&host.reply(&running, result.clone())), "ok");
        assert_eq!(gist(&host.reply(&running, result)), "error unknown_handle");
    });
}

#[test]
fn a_link_that_is_made_while_the_approver_thinks_is_found() {
    everywhere("deny: [write(.env)]", |mut host| {
        let asking = run(&mut host, call("a", "write", json!({ "path": "notes" })));
        host.disk.insert("/ws/notes".into(), json!({ "link": ".env" }));
        assert_eq!(gist(&answer(&mut host, &asking, json!({}))), "deny deny_rule");
    });
}

#[test]
fn when_somebody_else_has_answered_first_the_call_runs_only_if_both_said_a_plain_yes() {
    let edit = json!({ "args": { "amount": 1 } });
    for (theirs, ours, runs) in [
        (true, json!({}), true),
        (false, json!({}), false),
        (true, json!({ "approve": false }), false),
        (true, edit, false),
    ] {
        everywhere("", |mut host| {
            let asking = run(&mut host, refund("a"));
            host.send(resolve(json!({ "id": "a", "approve": theirs })));
            let next = answer(&mut host, &asking, ours.clone());
            assert_eq!((next["step"]["run"].is_object(), next["code"] == "refused"), (runs, !runs), "{next}");
        });
    }
}

#[test]
fn a_late_yes_does_not_run_again_what_another_has_approved_for_good_and_run() {
    everywhere("", |mut host| {
        let asking = run(&mut host, refund("a"));
        host.send(resolve(json!({ "id": "a", "remember": "session" })));
        let running = run(&mut host, refund("a"));
        assert_eq!(gist(&host.reply(&running, json!({ "event": { "event": "result", "id": "a" } }))), "ok");
        assert_eq!(gist(&answer(&mut host, &asking, json!({}))), "deny refused");
    });
}

#[test]
fn a_question_says_how_long_to_wait() {
    everywhere("approval: { timeout: 1s }", |mut host| {
        let asking = host.drive(json!({ "task": "run", "at": 5000, "event": refund("a") }));
        assert_eq!((&asking["step"]["ask"]["at"], &asking["step"]["ask"]["wait"]), (&json!(5000), &json!(1010)));
        let late = json!({ "event": resolve(json!({ "at": 6010 })), "timed_out": true });
        assert_eq!(gist(&host.reply(&asking, late)), "deny expired");
    });
}

#[test]
fn a_faulty_answer_cancels_the_call_and_a_driver_that_is_left_does_not() {
    everywhere("", |mut host| {
        let asking = run(&mut host, refund("a"));
        assert_eq!(gist(&answer(&mut host, &asking, json!({ "aprove": true }))), "error bad_event");
        assert_eq!(gist(&host.send(resolve(json!({ "id": "a" })))), "error unknown_request");

        let asking = run(&mut host, refund("b"));
        host.request(&json!({ "leave": { "driver": asking["driver"] } }));
        assert_eq!(gist(&host.send(resolve(json!({ "id": "b" })))), "allow approved");
    });
}

#[test]
fn a_call_that_needs_its_approval_does_not_run_on_a_grant() {
    everywhere("", |mut host| {
        host.send(json!({ "event": "grant", "rule": "tool(refund)" }));
        assert_eq!(gist(&host.drive(json!({ "task": "run_if_approved", "event": refund("a") }))), "deny refused");
        assert_eq!(gist(&run(&mut host, refund("b"))["step"]["run"]), "allow grant");
    });
}

#[test]
fn admitting_claims_only_an_approved_call() {
    everywhere("", |mut host| {
        host.send(refund("a"));
        host.send(resolve(json!({ "id": "a" })));
        let mut admit = |event: Value| gist(&host.drive(json!({ "task": "admit", "event": event })));
        assert_eq!([refund("a"), refund("a")].map(&mut admit), ["allow approved", "deny already_started"]);
        let lookup = || call("b", "lookup", json!({}));
        assert_eq!([lookup(), lookup()].map(&mut admit), ["allow below_threshold", "allow below_threshold"]);
    });
}

#[test]
fn a_paused_call_is_redeemed_only_as_it_was_shown_and_only_once() {
    everywhere("ask: [{ match: tool(wire), approver: boss }]", |mut host| {
        let aliased = |alias: &str| merged(refund("a"), json!({ "facts": { "toolgate.alias": alias } }));
        let request = host.send(aliased("shop/refund"))["request"].clone();
        let for_boss = host.send(call("w", "wire", json!({})))["request"].clone();
        let mut redeem =
            |event: Value, request: &Value| {
                gist(&host.drive(
                    json!({ "task": "redeem", "event": event, "answer": resolve(json!({ "request": request })) }),
                ))
            };
        for change in [json!({ "id": "b" }), json!({ "tool": "search" }), json!({ "args": { "amount": 500 } })] {
            assert_eq!(redeem(merged(aliased("shop/refund"), change), &request), "deny refused");
        }
        assert_eq!(redeem(aliased("bank/refund"), &request), "deny refused");
        assert_eq!(redeem(aliased("shop/refund"), &json!("forged")), "deny refused");
        assert_eq!(redeem(call("w", "wire", json!({})), &for_boss), "ask ask_rule");
        assert_eq!(redeem(aliased("shop/refund"), &request), "allow approved");

        let running = run(&mut host, aliased("shop/refund"));
        host.reply(&running, json!({ "event": { "event": "result", "id": "a" } }));
        let again = json!({ "task": "redeem", "event": refund("a"), "answer": resolve(json!({ "request": request })) });
        assert_eq!(gist(&host.drive(again)), "deny refused");
    });
}

#[test]
fn a_repeat_of_a_queued_call_is_withdrawn() {
    everywhere("ask: [{ match: tool(refund), approver: boss }]", |mut host| {
        let requests = ["a", "b"].map(|id| host.send(refund(id))["request"].clone());
        let mut withdraw = |event: Value| host.drive(json!({ "task": "withdraw_repeat", "event": event }));
        assert_eq!(gist(&withdraw(refund("a"))), "ok");
        assert_eq!(gist(&withdraw(call("c", "refund", json!({ "amount": 6 })))), "ok");
        assert_eq!(withdraw(refund("b"))["request"], requests[0]);
        let approvals =
            requests.map(|request| gist(&host.send(resolve(json!({ "request": request, "role": "boss" })))));
        assert_eq!(approvals, ["allow approved", "error unknown_request"]);
    });
}

#[test]
fn outputs_of_any_depth_tell_a_loop_from_progress() {
    let calls_until_stopped = |output: fn(usize) -> Value| {
        let mut host = Host::new(Keeping::InModule, "");
        let mut runs = |n: &usize| {
            let running = run(&mut host, call(&n.to_string(), "lookup", json!({})));
            let result = json!({ "event": { "event": "result", "id": n.to_string() }, "output": output(*n) });
            running["step"].is_object() && host.reply(&running, result)["ok"] == true
        };
        (0..10).take_while(&mut runs).count()
    };
    let deep = |n: usize| (0..200).fold(json!(n), |inner, _| json!([inner]));
    assert_eq!(calls_until_stopped(|_| json!({ "a": 1 })), 5);
    assert_eq!(calls_until_stopped(|n| json!({ "a": n })), 10);
    assert_eq!(calls_until_stopped(deep), 10);
}
