use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::Folder;

const CALL: &str = r#"{"event":"call","id":"1","tool":"déploy"}"#;
const APPROVE: &str = r#"{"event":"resolve","id":"1","approve":true}"#;

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let folder = Folder::new();
    let mut eval = folder.command(&["eval", "manual"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(eval.stdout.take().unwrap()).lines();
    for (event, verdict) in [(CALL, "ask"), (APPROVE, "allow")] {
        writeln!(eval.stdin.as_ref().unwrap(), "{event}").unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(&format!(r#"{{"decision":"{verdict}""#)));
    }
    assert!(eval.wait().unwrap().success());
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_is_read() {
    let long = format!(r#"{{"event":"response","text":"{}"}}"#, "é".repeat(9 << 20));
    let lines: [&[u8]; 7] =
        [CALL.as_bytes(), b"{", b"", b"{\"event\":\"\xff\"}", long.as_bytes(), b"  ", APPROVE.as_bytes()];
    let ran = Folder::new().feed(&["eval", "manual"], lines.join(&b'\n'));
    let answers = ran.json_lines();
    let codes: Vec<_> = answers.iter().map(|answer| &answer.get("error").unwrap_or(answer)["code"]).collect();
    assert_eq!(codes, ["risk_threshold", "bad_event", "bad_event", "too_large", "approved"]);
    assert_eq!(ran.code, 0);
}

#[test]
fn every_encoding_gives_the_same_answers() {
    let folder = Folder::new();
    let clean = folder.feed(&["eval", "manual"], format!("{CALL}\n{APPROVE}\n"));
    assert_eq!(clean.json_lines()[1]["code"], "approved");
    let saved = format!("\u{feff}{CALL}\r\n{APPROVE}\r\n");
    let wide = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect();
    for input in [saved.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        assert_eq!(folder.feed(&["eval", "manual"], input).stdout, clean.stdout);
    }
}

#[test]
fn a_session_goes_on_from_its_snapshot_and_in_its_log() {
    let folder = Folder::new();
    let keep = ["eval", "manual", "--snapshot", "state.json", "--log", "audit.jsonl"];
    folder.feed(&keep, CALL);
    let resumed = folder.feed(&[&keep[..], &["--restore", "state.json"]].concat(), APPROVE);
    assert_eq!(resumed.json()["code"], "approved");
    assert_eq!(std::fs::read_to_string(folder.path("audit.jsonl")).unwrap().lines().count(), 2);
}

#[test]
fn layers_come_by_flag() {
    let folder = Folder::new().with("project.yaml", "allow: [tool(déploy)]");
    let verdict = |flag| folder.feed(&["eval", "cautious", flag, "project.yaml"], CALL).json()["decision"].clone();
    assert_eq!([verdict("--layer"), verdict("--untrusted-layer")], ["allow", "ask"]);
}
