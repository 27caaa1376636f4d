//! What becomes of requests, and who hears of it.

use serde_json::{Value, json};

use super::host::{Host, Keeping, call};
use crate::support::{gist, merged};

const KEEPINGS: [Keeping; 3] = [Keeping::InModule, Keeping::Whole, Keeping::InParts];
const MINUTE: u64 = 60_000;

fn listening(keeping: Keeping, policy: &str) -> Host {
    let mut host = Host::new(keeping, policy);
    host.listens = true;
    host
}

fn ask(host: &mut Host, id: &str) -> Value {
    host.send(merged(call(id, "refund", json!({ "order": id })), json!({ "at": 0 })))["request"].clone()
}

fn answer(host: &mut Host, request: &Value, fields: Value) -> Value {
    host.send(merged(json!({ "event": "resolve", "request": request, "approve": true }), fields))
}

/// The gist of each piece of news since this was last asked.
fn heard(host: &mut Host) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let gist = |news: Value| match news.get("request") {
        Some(request) => format!("{} {}", word(&request["change"]), word(&request["outcome"]["state"])),
        None => format!("{} {}", word(&news["decision"]["event"]), gist(&news["decision"]["decision"])),
    };
    std::mem::take(&mut host.news).into_iter().map(gist).collect()
}

#[test]
fn each_decision_and_each_change_of_a_request_is_heard_once() {
    for keeping in KEEPINGS {
        let mut host = listening(keeping, "ask: [{ match: tool(refund), when: { order: { eq: big } } }]");
        let request = ask(&mut host, "a");
        ask(&mut host, "a");
        assert_eq!(heard(&mut host), ["call ask risk_threshold", "made -"]);

        let next = answer(&mut host, &request, json!({ "args": { "order": "big" } }))["request"].clone();
        assert_eq!(heard(&mut host), ["resolve ask ask_rule", "answered replaced", "made -"]);
        answer(&mut host, &next, json!({}));
        host.send(merged(call("a", "refund", json!({ "order": "big" })), json!({ "claim": true })));
        assert_eq!(heard(&mut host), ["resolve allow approved", "answered approved"]);

        ask(&mut host, "b");
        host.send(json!({ "event": "exit" }));
        assert_eq!(heard(&mut host), ["call ask risk_threshold", "made -", "withdrawn cancelled"]);
    }
}

#[test]
fn a_late_answer_says_who_was_first_and_how_far_the_call_has_come() {
    for keeping in KEEPINGS {
        let mut host = listening(keeping, "");
        let (approved, refused) = (ask(&mut host, "a"), ask(&mut host, "b"));
        answer(&mut host, &approved, json!({ "by": "desk 1" }));
        answer(&mut host, &refused, json!({ "approve": false, "by": "desk 2", "reason": "Too old." }));
        let late = |host: &mut Host, request| {
            let late = answer(host, request, json!({ "at": 3 * MINUTE }));
            assert_eq!(gist(&late), "error unknown_request");
            late["error"]["message"].as_str().unwrap().to_owned()
        };
        assert!(late(&mut host, &refused).ends_with("it was refused by `desk 2` 3 minutes ago."));
        assert!(late(&mut host, &approved).ends_with("by `desk 1` 3 minutes ago, and its call has not run yet."));
        host.send(json!({ "event": "result", "id": "a" }));
        assert!(late(&mut host, &approved).ends_with("its call has run."));

        let outcomes = host.drive(json!({ "task": "outcomes" }));
        assert_eq!([&outcomes[0]["state"], &outcomes[1]["state"]], ["done", "refused"]);
        assert!(outcomes[1]["message"].as_str().unwrap().ends_with("did not run. The reason given: Too old."));
    }
}

#[test]
fn the_next_turn_logs_an_expiry_and_tells_the_model_once() {
    for keeping in KEEPINGS {
        let mut host = listening(keeping, "approval: { timeout: 1m }");
        let request = ask(&mut host, "a");
        let expire = json!({ "event": "expire", "request": request, "at": MINUTE });
        assert_eq!(gist(&host.send(expire)), "error bad_event");
        assert_eq!(host.send(json!({ "event": "turn", "at": MINUTE }))["warning"], Value::Null);
        heard(&mut host);

        let turn = host.send(json!({ "event": "turn", "at": MINUTE + 1 }));
        assert!(
            turn["warning"].as_str().unwrap().contains("`refund`, which waited for approval, was not approved in time")
        );
        assert_eq!(heard(&mut host), ["expire deny expired", "expired expired", "turn allow within_limits"]);
        assert_eq!(host.send(json!({ "event": "turn" }))["warning"], Value::Null);
        assert_eq!(gist(&answer(&mut host, &request, json!({}))), "deny expired");

        let is_expiry = |line: &&Value| line.as_str().unwrap().contains(r#""code":"expired""#);
        assert_eq!(host.log.iter().filter(is_expiry).count(), if keeping == Keeping::InModule { 0 } else { 2 });
        assert!(host.rows.is_empty());
    }
}

#[test]
fn an_approved_call_is_listed_as_it_was_approved_until_it_is_claimed() {
    let mut host = listening(Keeping::InParts, "");
    let request = ask(&mut host, "a");
    answer(&mut host, &request, json!({ "args": { "order": "edited" } }));
    host.send(json!({ "event": "turn" }));
    let row = host.rows.values().next().unwrap();
    let listed: Value = row["body"].as_str().unwrap().parse().unwrap();
    assert_eq!((&row["approved"], &listed["call"]["args"]), (&json!(true), &json!({ "order": "edited" })));

    let finish =
        json!({ "task": "run_if_approved", "event": merged(listed["call"].clone(), json!({ "event": "call" })) });
    let running = host.drive(finish.clone());
    assert!(host.rows.is_empty());
    assert_eq!(gist(&host.drive(finish.clone())), "deny already_started");
    host.reply(&running, json!({ "event": { "event": "result", "id": "" } }));
    heard(&mut host);
    assert_eq!(gist(&host.drive(finish)), "deny refused");
    assert_eq!(heard(&mut host), [""; 0], "nobody is asked about a call that is over");
}

#[test]
fn a_turn_and_all_that_comes_before_it_are_one_transaction() {
    for keeping in KEEPINGS {
        let mut host = listening(keeping, "ask: [{ match: tool(mail), approver: manager }]");
        ask(&mut host, "a");
        host.send(call("b", "mail", json!({})));
        heard(&mut host);
        host.steps.clear();

        let before = [json!({ "event": "response", "cost": 2 })];
        let begun = host
            .drive(json!({ "task": "begin_turn", "from_user": true, "before": before, "event": { "event": "turn" } }));
        assert_eq!((gist(&begun["turn"]), &begun["has_queued"]), ("allow within_limits".into(), &json!(true)));
        assert_eq!(heard(&mut host), ["resolve deny refused", "answered refused", "turn allow within_limits"]);
        if keeping == Keeping::InParts {
            assert_eq!(host.steps, ["open", "requests", "save", "tell"]);
        }
        let status = host.drive(json!({ "task": "status" }));
        assert_eq!(
            (&status["agents"][0]["totals"]["cost"], &status["pending"][0]["call"]["id"]),
            (&json!(2), &json!("b"))
        );
    }
}
