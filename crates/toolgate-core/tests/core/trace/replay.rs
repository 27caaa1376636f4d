use serde_json::json;

use super::*;

#[test]
fn a_stopped_run_is_listed_with_its_place_and_the_calls_that_it_went_on_to_make() {
    let text = run("fine", Some(true), &["ls"; 5]) + &run("stuck", Some(false), &["ls"; 9]);
    let report = read("full-auto", json!({ "by": "solved" }), &text);
    assert_eq!((&report["calls"], &report["events"]), (&json!(14), &json!(30)));
    let replay = &report["replay"];
    assert_eq!(
        pick(&replay["decisions"], &["decision", "code", "count"]),
        ["allow auto_approve 10", "stop repeat_call_limit 4"]
    );
    assert_eq!(pick(&replay["stops"], &["at/run", "at/line", "at/summary", "calls_saved"]), ["stuck 23 ls 4"]);
    assert_eq!(pick(&replay["groups"], &["name", "runs/total", "stopped/total"]), ["false 1 1", "true 1 0"]);
}

#[test]
fn each_ask_is_approved_once_in_whatever_roles_it_needs() {
    let policy = format!(
        "{SHELL}extends: full-auto
ask: [{{ match: run(deploy), approver: ops }}, {{ match: tool(bash), approver: lead }}]
limits: [{{ match: run(deploy), max: 2 }}]"
    );
    // With no results, only an approval can have used up the limit.
    let text = lines(&[call("1", "deploy a"), call("2", "deploy b"), call("3", "deploy c")]);
    assert_eq!(pick(&read(&policy, json!({}), &text)["rows"], &["code"]), ["ask_rule", "ask_rule", "usage_limit"]);
}

#[test]
fn a_recorded_answer_stands_in_for_the_approval() {
    let text = lines(&[
        call("1", "kubectl get pods"),
        json!({ "event": "resolve", "id": "1", "approve": true, "remember": "session" }),
        json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": "kubectl get pods" }, "claim": true }),
        call("2", "kubectl get nodes"),
    ]);
    let report = read(SHELL, json!({}), &text);
    assert_eq!(pick(&report["rows"], &["line", "code"]), ["1 risk_threshold", "4 grant"]);
    assert_eq!((&report["calls"], &report["skipped"]), (&json!(2), &json!(0)));
}

#[test]
fn a_second_policy_lists_only_the_verdicts_that_it_changes() {
    let other = PolicySource::from_text(format!("{SHELL}allow: [run(make)]\ndeny: [run(ls)]"));
    let report = read(SHELL, json!({ "against": other }), &run("r", None, &["ls", "cat a", "make"]));
    assert_eq!(
        pick(&report["against"]["changes"], &["summary", "decision", "against/decision", "against/rule"]),
        ["ls allow deny run(ls)", "make ask allow run(make)"]
    );
    assert_eq!((&report["against"]["stricter"], &report["against"]["looser"]), (&json!(1), &json!(1)));
}

#[test]
fn a_run_recorded_in_shadow_mode_is_judged_in_earnest() {
    let text = lines(&[json!({ "event": "start", "shadow": true }), call("1", "ls")]);
    assert_eq!(pick(&read("deny: [tool(bash)]", json!({}), &text)["rows"], &["decision"]), ["deny"]);
}

#[test]
fn a_default_workspace_yields_to_a_stated_one() {
    let text = lines(&[call("1", "cat /repo/a"), start("r", None), call("1", "cat /repo/a")]);
    let report = read(SHELL, json!({ "workspace": "/repo" }), &text);
    assert_eq!(pick(&report["rows"], &["run", "decision"]), ["t:1 allow", "r ask"]);
}

#[test]
fn lists_are_capped_and_counts_are_not() {
    let report = read("full-auto", json!({ "limit": 2 }), &run("r", None, &["ls"; 6]).repeat(5));
    assert_eq!(pick(&report["replay"]["stops"], &[]).len(), 2);
    assert_eq!(report["replay"]["stopped"]["total"], 5);
}
