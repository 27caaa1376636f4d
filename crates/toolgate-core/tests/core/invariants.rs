//! What holds for any text at each place where text comes in. The fuzzer in `fuzz/` starts from the same seeds.

use std::rc::Rc;

use fastrand::Rng;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolgate_core::protocol::{PolicySource, Severity, Verdict};
use toolgate_core::{Engine, Policy, Session};

use crate::random;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&str),
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 5] = [
    Target { name: "policy", check: policy, seeds: policies },
    Target { name: "protocol", check: protocol, seeds: scripts },
    Target { name: "snapshot", check: snapshot, seeds: states },
    Target { name: "shell", check: shell, seeds: commands },
    Target { name: "transcript", check: transcript, seeds: transcripts },
];

const POLICY: &str = include_str!("invariants/policy.yaml");
const START: &str = r#"{"event":"start","workspace":"/ws","home":"/home/dev","protected":["p.yaml"]}"#;

thread_local! {
    static LOADED: Rc<Policy> = Policy::load(&PolicySource::from_text(POLICY)).unwrap().into();
    static SCRIPT: String = script(0);
}

fn started() -> Session {
    let mut session = Session::new(LOADED.with(Rc::clone));
    session.handle_json(START).unwrap();
    session
}

fn script(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    (0..12).map(|_| random::event(&mut rng)).filter(|it| it["event"] != "policy").map(|it| format!("{it}\n")).collect()
}

fn play(session: &mut Session, script: &str) {
    script.lines().for_each(|event| drop(session.handle_json(event)));
}

fn request(engine: &mut Engine, request: &str) -> Value {
    let mut reply = Vec::new();
    engine.call(0, request.as_bytes(), &mut reply);
    serde_json::from_slice(&reply).unwrap()
}

/// It loads just when `check` finds no error, and then it can decide.
fn policy(text: &str) {
    let source = PolicySource::from_text(text);
    let is_clean = toolgate_core::check(&source).is_ok_and(|all| all.iter().all(|it| it.severity != Severity::Error));
    let loaded = Policy::load(&source);
    assert_eq!(loaded.is_ok(), is_clean);
    if let Ok(policy) = loaded {
        SCRIPT.with(|script| play(&mut Session::new(policy.into()), script));
    }
}

fn policies() -> Vec<String> {
    let shipped = request(&mut Engine::new(|| 0), r#"{"shipped":{}}"#);
    let shipped = shipped.as_object().unwrap().values().map(|text| text.as_str().unwrap().into());
    let random = (0..5).map(|seed| random::profile(&mut Rng::with_seed(seed)).to_string());
    shipped.chain(random).chain([POLICY.into(), "extends: cautious\nuse: [secrets]".into()]).collect()
}

/// A bad event changes nothing, and whatever state good ones reach has a snapshot that opens.
fn protocol(text: &str) {
    let (mut session, mut engine) = (started(), Engine::new(|| 0));
    let mut before = session.snapshot();
    for line in text.lines() {
        let is_bad = session.handle_json(line).is_err();
        let after = session.snapshot();
        assert!(!is_bad || after == before, "a bad event changed the session");
        before = after;
        engine.call(0, line.as_bytes(), &mut Vec::new());
    }
    assert_eq!(Session::restore(LOADED.with(Rc::clone), &before).unwrap().snapshot(), before);
}

fn scripts() -> Vec<String> {
    (0..30).map(script).chain([include_str!("invariants/protocol.jsonl").into()]).collect()
}

/// Any state under a right checksum is refused, or makes a session that works.
fn snapshot(state: &str) {
    let sum = Sha256::digest([b"{}\xff", state.as_bytes(), b"\xff"].concat());
    let text = format!(r#"{{"snapshot":1,"sum":"{sum:x}","context":{{}},"state":{state}}}"#);
    if let Ok(mut session) = Session::restore(LOADED.with(Rc::clone), &text) {
        SCRIPT.with(|script| play(&mut session, script));
        session.status(None);
        Session::restore(LOADED.with(Rc::clone), &session.snapshot()).unwrap();
    }
}

fn states() -> Vec<String> {
    let state = |script: &String| {
        let mut session = started();
        play(&mut session, script);
        serde_json::from_str::<Value>(&session.snapshot()).unwrap()["state"].to_string()
    };
    scripts().iter().map(state).collect()
}

/// Each part lies in the line, and nothing that follows a denied command gets it allowed.
fn shell(line: &str) {
    let mut session = started();
    let mut decide = |command: &str| {
        let call = json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": command } });
        session.handle_json(&call.to_string()).unwrap().decision().unwrap().clone()
    };
    let mut spans = decide(line).parts.into_iter().filter_map(|part| part.span);
    assert!(spans.all(|(start, end)| line.get(start as usize..end as usize).is_some()));
    assert!(decide(&format!("shutdown\n{line}")).decision > Verdict::Allow);
}

fn commands() -> Vec<String> {
    let cases = include_str!("../../../toolgate-shell/tests/shell/cases/effects.txt");
    cases.lines().filter_map(|case| Some(case.split_once(" => ")?.0.replace('⏎', "\n"))).collect()
}

/// The report is the same wherever the text is cut.
fn transcript(text: &str) {
    let task = ["replay", "calibrate", "suggest"][text.len() % 3];
    let read = |pieces: &[&str]| {
        let (mut engine, policy) = (Engine::new(|| 0), PolicySource::from_text("tools: { bash: { runs: command } }"));
        let mut send = |body: Value| request(&mut engine, &body.to_string());
        let extras = json!({ "lenient": text.len() % 5 > 1, "overview": true });
        let reader =
            send(json!({ "open_trace_with": { "policy": policy, "options": { "task": task }, "extras": extras } }));
        for text in pieces {
            send(json!({ "feed": { "reader": reader, "file": "t", "text": text, "end": false } }));
        }
        send(json!({ "finish": { "reader": reader } }))
    };
    let (head, tail) = text.split_at(text.floor_char_boundary(text.len() / 3));
    assert_eq!(read(&[text]), read(&[head, tail]));
}

fn transcripts() -> Vec<String> {
    let formats = include_str!("invariants/transcripts.txt").split("\n\n").map(String::from);
    let log = include_str!("../../../../tests/compat/releases/0.1.0/recorded/desk.log.jsonl");
    formats.chain([format!("{START}\n{}", script(1)), log.into()]).collect()
}

#[test]
fn they_hold_for_each_seed_whole_and_damaged() {
    let mut rng = Rng::with_seed(0);
    for Target { name, check, seeds } in TARGETS {
        let seeds = seeds();
        assert!(seeds.len() > 5, "{name}");
        for seed in &seeds {
            let (head, tail) = seed.split_at(seed.floor_char_boundary(rng.usize(..=seed.len())));
            [seed, head, &format!("{tail}{head}")].into_iter().for_each(check);
        }
    }
}
