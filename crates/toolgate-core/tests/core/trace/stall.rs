//! `stall_limit`: runaways that no loop limit sees, and good work that looks like them.

use serde_json::{Value, json};

use super::*;

fn ended(command: &str, output: &str, failed: bool) -> [Value; 2] {
    [call(command, command), json!({ "event": "result", "id": command, "output": output, "failed": failed })]
}

/// The first call that is not allowed, counted from 1, and its code.
fn first_stop(safeguards: &str, events: impl IntoIterator<Item = Value>) -> Option<(usize, String)> {
    let policy = format!("extends: full-auto\nsafeguards: {{ {safeguards} }}");
    let report = read(&policy, json!({}), &lines(&Vec::from_iter(events)));
    (1..).zip(pick(&report["rows"], &["code"])).find(|(_, code)| code != "auto_approve")
}

fn same_error(times: usize) -> impl Iterator<Item = [Value; 2]> {
    (0..times).map(|n| ended(&format!("edit {n}"), "no such text", true))
}

fn rounds(block: usize, rounds: usize) -> impl Iterator<Item = Value> {
    (0..block * rounds).flat_map(move |n| ended(&format!("cat {}", n % block), "text", false))
}

#[test]
fn new_arguments_that_meet_the_same_error_are_stopped() {
    assert_eq!(first_stop("", same_error(20).flatten()), Some((8, "stall_limit".into())));
    assert_eq!(first_stop("stall_limit: 2", same_error(20).flatten()), Some((4, "stall_limit".into())));
    assert_eq!(first_stop("stall_limit: null", same_error(20).flatten()), None);
}

#[test]
fn a_few_calls_in_shifting_order_are_stopped() {
    let calls = "abcacbbacbcaabcbacbaccab".chars().flat_map(|c| ended(&c.to_string(), "same", false));
    assert_eq!(first_stop("", calls).unwrap().1, "stall_limit");
}

#[test]
fn a_long_block_may_be_gone_over_twice_but_not_for_ever() {
    assert_eq!(first_stop("", rounds(12, 2)), None);
    assert_eq!(first_stop("", rounds(12, 9)), Some((30, "stall_limit".into())));
}

#[test]
fn a_plain_loop_is_left_to_its_own_limit_and_may_be_broken_out_of() {
    assert_eq!(first_stop("", rounds(8, 9)), Some((33, "cycle_limit".into())));
    assert_eq!(first_stop("repeat_call_limit: 50", rounds(1, 50)), None);
    let fresh = [call("x", "think"), call("y", "look")];
    assert_eq!(first_stop("", rounds(3, 4).chain(fresh)), None);
}

#[test]
fn good_work_is_not_a_stall() {
    let each = |make: &dyn Fn(usize) -> Vec<Value>| (0..60).flat_map(make).collect::<Vec<_>>();
    let shuffled = |n: usize| format!("job {}", n * n % 11);
    for (work, events) in [
        ("distinct calls with one output", each(&|n| ended(&format!("touch {n}"), "", false).into())),
        ("failures that differ", each(&|n| ended(&format!("make {n}"), &format!("error {n}"), true).into())),
        (
            "failures with no output",
            each(&|n| vec![call("c", &format!("make {n}")), json!({ "event": "result", "id": "c", "failed": true })]),
        ),
        ("few calls and no results", each(&|n| vec![call(&n.to_string(), &shuffled(n))])),
        ("few calls and no output", each(&|n| vec![call("c", &shuffled(n)), json!({ "event": "result", "id": "c" })])),
        (
            "the same checks after each edit",
            each(&|n| ended(&format!("edit {n}"), "", false).into_iter().chain(rounds(10, 1)).collect()),
        ),
    ] {
        assert_eq!(first_stop("", events), None, "{work}");
    }
}

#[test]
fn a_batch_counts_once_however_it_is_run() {
    let (calls, results): (Vec<_>, Vec<_>) = same_error(8).map(<(_, _)>::from).unzip();
    assert_eq!(first_stop("", calls.into_iter().chain(results).chain([call("x", "ls")])), None);
    assert_eq!(first_stop("", [json!({ "event": "turn" })].into_iter().chain(same_error(20).flatten())), None);
}

#[test]
fn declared_polls_do_not_count() {
    let polls = (0..60).flat_map(|n| ended(&format!("job {}", n % 12), "running", false));
    assert_eq!(first_stop("polling: [{ match: tool(bash), for: 1h }]", polls), None);
}

#[test]
fn the_model_is_warned_first_and_the_stop_holds_until_a_person_speaks() {
    let policy = toolgate_core::Policy::load(&PolicySource::from_text("full-auto")).unwrap();
    let mut session = toolgate_core::Session::new(policy.into());
    let mut send = |event: &Value| json!(session.handle_json(&event.to_string()).unwrap());
    let answers: Vec<_> = same_error(8).map(|pair| pair.each_ref().map(&mut send)[0].clone()).collect();
    assert_eq!(answers.iter().position(|it| it["warning"].is_string()), Some(4));
    assert_eq!(answers[7]["limit"], json!({ "agent": "root", "setting": "stall_limit", "max": 6, "observed": 7 }));
    assert_eq!(send(&call("x", "ls"))["code"], "stall_limit");
    send(&json!({ "event": "user" }));
    assert_eq!(send(&call("y", "ls"))["decision"], "allow");
}

#[test]
fn a_tree_that_multiplies_within_the_other_limits_ends_at_max_agents() {
    let parent = |n: usize| if n < 5 { "root".into() } else { (n / 5 - 1).to_string() };
    let spawns: Vec<_> =
        (0..780).map(|n| json!({ "event": "spawn", "agent": parent(n), "child": n.to_string() })).collect();
    let report = read("full-auto", json!({}), &lines(&spawns));
    assert_eq!(pick(&report["replay"]["decisions"], &["code", "count"]), ["within_limits 199", "agent_limit 581"]);
}
