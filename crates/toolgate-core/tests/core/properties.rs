//! What holds for every policy and every session.

use fastrand::Rng;
use serde_json::{Value, json};
use toolgate_core::Session;
use toolgate_core::protocol::{Amount, PolicySource, Verdict};

use crate::random;
use crate::support::{Gate, layered, merged};

fn for_each_seed(check: impl Fn(&mut Rng)) {
    for seed in 0..60 {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

fn gate(profile: &Value) -> Gate {
    Gate::from(&PolicySource::from_text(profile.to_string()))
}

fn verdict(answer: &Value) -> Verdict {
    serde_json::from_value(answer["decision"].clone()).unwrap()
}

/// Sends both the same calls, each approved and run if `strict` lets it be, so that their histories agree.
fn assert_never_looser(rng: &mut Rng, mut loose: Gate, mut strict: Gate, agent: &str) {
    for index in 0..30 {
        let call = merged(random::call(rng), json!({ "id": index.to_string(), "claim": false, "agent": agent }));
        let (before, after) = (verdict(&loose.send(call.clone())), verdict(&strict.send(call.clone())));
        assert!(after >= before, "{call}: {before} became {after}");
        for gate in [&mut loose, &mut strict] {
            gate.send(
                json!({ "event": "result", "id": call["id"], "agent": agent, "cancelled": after > Verdict::Ask }),
            );
            gate.send(json!({ "event": "turn", "agent": agent }));
        }
    }
}

#[test]
fn shuffling_rules_changes_no_answer() {
    for_each_seed(|rng| {
        let mut profile = random::profile(rng);
        let mut written = gate(&profile);
        ["allow", "ask", "deny"].into_iter().for_each(|list| rng.shuffle(profile[list].as_array_mut().unwrap()));
        let mut shuffled = gate(&profile);
        for event in (0..60).map(|_| random::event(rng)) {
            assert_eq!(written.send(event.clone()), shuffled.send(event));
        }
    });
}

#[test]
fn adding_a_deny_or_an_ask_never_loosens() {
    for_each_seed(|rng| {
        let mut profile = random::profile(rng);
        let loose = gate(&profile);
        profile[random::pick(rng, &["ask", "deny"])].as_array_mut().unwrap().push(random::rule(rng));
        assert_never_looser(rng, loose, gate(&profile), "root");
    });
}

#[test]
fn adding_an_untrusted_layer_never_loosens() {
    for_each_seed(|rng| {
        let (user, mut project) = (random::profile(rng), random::profile(rng));
        project["tools"] = json!({ "refund": { "risk": "low" }, "lookup": { "reads": "path?" }, "bash": { "runs": "command", "cwd": "command" } });
        let strict = Gate::from(&layered(&[("user", &user.to_string()), ("?project", &project.to_string())]));
        assert_never_looser(rng, gate(&user), strict, "root");
    });
}

#[test]
fn a_child_never_outdoes_its_ancestors() {
    for_each_seed(|rng| {
        let profile = random::profile(rng);
        let (mut plain, mut own) = (gate(&profile), gate(&profile));
        plain.send(json!({ "event": "spawn", "child": "k" }));
        own.send(json!({ "event": "spawn", "child": "k", "profile": random::profile(rng), "budget": { "cost": 100 } }));
        assert_never_looser(rng, plain, own, "k");
    });
}

#[test]
fn a_bad_event_changes_nothing() {
    for_each_seed(|rng| {
        let mut gate = gate(&random::profile(rng));
        let mut errors = 0;
        for event in (0..60).map(|_| random::event(rng)) {
            let before = gate.session.snapshot();
            if gate.send(event.clone())["error"].is_object() {
                assert_eq!(gate.session.snapshot(), before, "{event}");
                errors += 1;
            }
        }
        assert!(errors > 0);
    });
}

#[test]
fn a_session_goes_on_from_a_snapshot_as_if_never_cut() {
    for_each_seed(|rng| {
        let profile = random::profile(rng);
        let (mut whole, mut cut) = (gate(&profile), gate(&profile));
        for event in (0..60).map(|_| random::event(rng)) {
            let snapshot = cut.session.snapshot();
            assert!(!snapshot.contains("TOOL OUTPUT") && !snapshot.contains("MODEL TEXT"));
            cut.session = Session::restore(cut.policy.clone(), &snapshot).unwrap();
            assert_eq!(cut.send(event.clone()), whole.send(event));
        }
        assert_eq!(cut.session.snapshot(), whole.session.snapshot());
    });
}

#[test]
fn the_ledger_balances() {
    for_each_seed(|rng| {
        let mut gate = gate(&merged(random::profile(rng), json!({ "explanation": null })));
        gate.send(json!({ "event": "spawn", "child": "k" }));
        let (mut calls, mut cost) = (0, Amount::ZERO);
        for index in 0..40 {
            let on = |event| {
                merged(event, json!({ "id": index.to_string(), "agent": if index % 2 == 0 { "root" } else { "k" } }))
            };
            let call = on(merged(random::call(rng), json!({ "claim": false })));
            let mut answer = gate.send(call.clone());
            if rng.bool() {
                answer = gate.send(call.clone());
            }
            if answer["decision"] == "ask" {
                answer = gate.send(on(json!({ "event": "resolve", "approve": rng.bool() })));
            }
            let (cancelled, actual) = (rng.u8(..4) == 0, rng.bool().then_some(0.07));
            gate.send(on(json!({ "event": "result", "cancelled": cancelled, "cost": actual.filter(|_| !cancelled) })));
            if answer["decision"] == "allow" && !cancelled {
                calls += 1;
                cost =
                    cost.plus(actual.unwrap_or(if call["tool"] == "search" { 0.1 } else { 0.0 }).try_into().unwrap());
            }
        }
        let totals = &gate.session.status(None).agents[0].totals;
        assert_eq!((totals.calls, totals.cost), (calls, cost));
    });
}
