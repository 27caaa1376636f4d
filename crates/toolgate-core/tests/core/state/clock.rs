//! One reading of the clock from the future.

use serde_json::{Value, json};

use crate::support::{Gate, gist};

const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const NOON: u64 = 1_000 * HOUR;

fn refund_at(gate: &mut Gate, at: u64) -> Value {
    gate.call("refund", json!({ "at": at }), json!({ "at": at }))
}

fn grant_at(gate: &mut Gate, at: u64, remember: &str) {
    assert_eq!(gate.gist(json!({ "event": "grant", "rule": "tool(refund)", "remember": remember, "at": at })), "ok");
}

fn tick(gate: &mut Gate, at: u64) {
    assert_eq!(gate.gist(json!({ "event": "step", "at": at })), "ok");
}

#[test]
fn a_grant_made_after_it_lasts_only_its_own_time() {
    let mut gate = Gate::new("");
    tick(&mut gate, NOON + 24 * HOUR);
    grant_at(&mut gate, NOON, "1h");
    gate.reopen();
    assert_eq!(gist(&refund_at(&mut gate, NOON + 59 * MINUTE)), "allow grant");
    assert_eq!(gist(&refund_at(&mut gate, NOON + 61 * MINUTE)), "ask risk_threshold");
}

#[test]
fn a_grant_that_it_dated_ends_and_one_for_the_session_stays() {
    for (remember, expected) in [("1h", "ask risk_threshold"), ("session", "allow grant")] {
        let mut gate = Gate::new("");
        grant_at(&mut gate, NOON + 24 * HOUR, remember);
        assert_eq!(gist(&refund_at(&mut gate, NOON + 2 * HOUR)), expected, "{remember}");
    }
}

#[test]
fn requests_expire_all_the_same() {
    let mut gate = Gate::new("approval: { timeout: 10m }");
    refund_at(&mut gate, NOON + 24 * HOUR);
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "at": NOON }))), "deny expired");

    assert_eq!(refund_at(&mut gate, NOON + MINUTE)["expires_at"], NOON + 11 * MINUTE);
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "at": NOON + 12 * MINUTE }))), "deny expired");
}

#[test]
fn the_sessions_own_time_limit_still_runs_out() {
    let mut gate = Gate::new("extends: full-auto\nsafeguards: { max_duration: 1h }");
    tick(&mut gate, NOON + 24 * HOUR);
    tick(&mut gate, NOON);
    assert_eq!(gist(&refund_at(&mut gate, NOON + HOUR)), "allow auto_approve");
    assert_eq!(gist(&refund_at(&mut gate, NOON + HOUR + 1)), "stop duration_limit");
}

#[test]
fn machines_whose_clocks_differ_a_little_lose_nothing() {
    for (behind, expected) in [(5 * MINUTE, "allow grant"), (5 * MINUTE + 1, "ask risk_threshold")] {
        let mut gate = Gate::new("");
        grant_at(&mut gate, NOON, "1h");
        assert_eq!(gist(&refund_at(&mut gate, NOON - behind)), expected);
    }
}

#[test]
fn a_bad_event_does_not_set_the_clock_back() {
    let mut gate = Gate::new("approval: { timeout: 10m }");
    refund_at(&mut gate, NOON);
    grant_at(&mut gate, NOON, "1h");
    let before = gate.session.snapshot();
    assert_eq!(gate.gist(json!({ "event": "result", "id": "none", "at": 1 })), "error unknown_call");
    assert_eq!(gate.session.snapshot(), before);
}

#[test]
fn a_clock_that_goes_back_frees_no_room_in_a_window() {
    let mut gate = Gate::new("extends: full-auto\nlimits: [{ match: tool(refund), max: 1, per: 1h }]");
    assert_eq!(gist(&refund_at(&mut gate, NOON)), "allow auto_approve");
    tick(&mut gate, NOON - 2 * HOUR);
    assert_eq!(gist(&refund_at(&mut gate, NOON + MINUTE)), "deny usage_limit");
}
