use super::*;

/// Plays one event for each word, and gives the gist of the last answer.
fn play(script: &str) -> String {
    let mut gate = gate("explanation: { required: true }");
    let send = |(n, word)| match word {
        "call" => gist(&lookup(&mut gate, n)),
        "resend" => gist(&gate.follow("call", json!({ "tool": "lookup", "args": { "n": n - 1 } }))),
        "result" => gist(&gate.follow("result", json!({}))),
        "text" => gate.gist(json!({ "event": "response", "text": "So." })),
        "blank" => gate.gist(json!({ "event": "response" })),
        event => {
            let answer = gate.send(json!({ "event": event }));
            format!("{} {}", gist(&answer), answer["tools"])
        }
    };
    script.split(' ').enumerate().map(send).last().unwrap()
}

#[test]
fn a_result_is_explained_before_the_next_call() {
    for (script, expected) in [
        ("call call", ALLOWED),
        ("call result call", "deny explanation_required"),
        ("call result blank call", "deny explanation_required"),
        ("call result text call", ALLOWED),
        ("turn blank call resend", ALLOWED),
        ("turn blank call call", "deny one_call_per_turn"),
        ("turn blank call turn", r#"allow within_limits "all""#),
        ("turn blank call result turn", r#"allow within_limits "none""#),
        ("turn blank call result turn text call", "deny explanation_required"),
        ("turn blank call result turn text call call", "deny explanation_required"),
        ("turn blank call result turn text turn", r#"allow within_limits "all""#),
        ("turn blank call result turn text turn blank call", ALLOWED),
        ("turn blank call result turn text blank call", ALLOWED),
        // The reply was begun before the result came.
        ("call turn result text call", "deny explanation_required"),
    ] {
        assert_eq!(play(script), expected, "{script}");
    }
}

#[test]
fn a_model_that_will_not_explain_is_stopped_until_a_person_speaks() {
    let silent = |times| format!("call result{}", " turn blank".repeat(times));
    assert!(play(&format!("{} turn", silent(2))).starts_with("allow"));
    assert!(play(&format!("{} turn", silent(3))).starts_with("stop explanation_missing"));
    assert!(play(&format!("{} user turn", silent(3))).starts_with("allow"));
}
