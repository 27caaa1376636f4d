use serde_json::{Value, json};

use super::*;

/// One user message, then a turn for each of six identical calls, in each format.
fn stuck_transcripts() -> Vec<(&'static str, Vec<Value>)> {
    let (args, text) = (json!({ "command": "ls é😀" }), r#"{"command": "ls é😀"}"#);
    let transcript = |round: &dyn Fn(String) -> Vec<Value>| {
        let rounds = (0..6).flat_map(|n| round(format!("id{n}")));
        [json!({ "role": "user", "content": "Go \"on\" } ]" })].into_iter().chain(rounds).collect::<Vec<_>>()
    };
    let chat = |id: &str| json!({ "role": "assistant", "content": null, "tool_calls": [{ "id": id, "type": "function", "function": { "name": "bash", "arguments": text } }] });
    let tool = |id: &str| json!({ "role": "tool", "tool_call_id": id, "content": "a" });
    let item =
        |id: &str| json!({ "type": "function_call", "id": "fc", "call_id": id, "name": "bash", "arguments": text });
    let output = |id: &str| json!({ "type": "function_call_output", "call_id": id, "output": "a" });
    let anthropic = transcript(&|id| {
        vec![
            json!({ "role": "assistant", "content": [{ "type": "text", "text": "Hm." }, { "type": "tool_use", "id": id, "name": "bash", "input": args }] }),
            json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": "a" }, { "type": "text", "text": "A reminder." }] }),
        ]
    });
    let claude_code =
        anthropic.iter().map(|it| json!({ "type": it["role"], "sessionId": "s", "message": it })).collect();
    vec![
        ("chat", transcript(&|id| vec![chat(&id), tool(&id)])),
        ("completions", transcript(&|id| vec![json!({ "id": id, "choices": [{ "message": chat(&id) }] }), tool(&id)])),
        (
            "functions",
            transcript(&|_| {
                vec![
                    json!({ "role": "assistant", "function_call": { "name": "bash", "arguments": text } }),
                    json!({ "role": "function", "name": "bash", "content": "a" }),
                ]
            }),
        ),
        ("items", transcript(&|id| vec![json!({ "type": "reasoning", "summary": [] }), item(&id), output(&id)])),
        (
            "responses",
            transcript(&|id| vec![json!({ "object": "response", "id": id, "output": [item(&id)] }), output(&id)]),
        ),
        ("anthropic", anthropic),
        ("claude code", claude_code),
    ]
}

#[test]
fn every_format_gives_the_same_decisions_however_it_is_laid_out_or_cut() {
    let mut expected = vec!["bash ls é😀 allow"; 5];
    expected.push("bash ls é😀 stop");
    for (format, records) in stuck_transcripts() {
        let (list, body) = (json!(records), json!({ "model": "m", "messages": records }));
        let mut layouts = vec![
            lines(&records),
            format!("\u{feff}{}", lines(&records).replace('\n', "\r\n\r\n")),
            lines(&records).replace('\n', "\r"),
            records.iter().map(|it| format!("{it:#}\n")).collect(),
            format!("{list}"),
            format!("{list:#}"),
        ];
        if format != "claude code" {
            layouts.extend([format!("{body}"), format!("{body:#}"), format!("[{body:#}]"), format!("[{list}]")]);
        }
        for (text, piece) in layouts.iter().flat_map(|text| [(text, 1), (text, 7), (text, 1 << 16)]) {
            let report = read_files("full-auto", json!({}), &[("t", text)], piece);
            assert_eq!(pick(&report["rows"], &["tool", "summary", "decision"]), expected, "{format}: {text}");
            let figures = [&report["runs"]["total"], &report["skipped"], &report["warnings"]];
            assert_eq!(figures, [&json!(1), &json!(0), &json!([])], "{format}: {text}");
        }
    }
}

#[test]
fn each_line_of_a_data_set_is_a_run_with_its_label() {
    let (_, messages) = stuck_transcripts().remove(0);
    let text = lines(&[
        json!({ "id": "a", "solved": true, "messages": messages[..5] }),
        json!({ "labels": { "solved": false }, "messages": messages }),
        json!(messages),
    ]);
    let report = read("full-auto", json!({}), &text);
    assert_eq!(report["runs"], json!({ "total": 3, "solved": 1, "unsolved": 1 }));
    assert_eq!(pick(&report["replay"]["stops"], &["at/run"]), ["t:2", "t:3"]);
}

#[test]
fn the_built_in_tools_of_the_responses_api_are_calls() {
    let text = lines(&[
        json!({ "type": "shell_call", "call_id": "1", "action": { "commands": ["ls", "git push"] } }),
        json!({ "type": "local_shell_call", "call_id": "2", "action": { "type": "exec", "command": ["git", "push"] } }),
        json!({ "type": "local_shell_call_output", "id": "2", "output": "" }),
        json!({ "type": "response_item", "payload": { "type": "custom_tool_call", "call_id": "3", "name": "patch", "input": "***" } }),
        json!({ "type": "mcp_call", "id": "4", "server_label": "crm", "name": "get", "arguments": "{}", "output": "x" }),
    ]);
    let policy = "extends: full-auto\ntools: { shell: { runs: command }, local_shell: { runs: command } }\ndeny: [run(git push), tool(crm/*)]";
    let report = read(policy, json!({}), &text);
    assert_eq!(
        pick(&report["rows"], &["tool", "decision"]),
        ["shell deny", "local_shell deny", "patch allow", "crm/get deny"]
    );
    assert_eq!(report["skipped"], 0);
}

#[test]
fn a_torn_last_line_is_a_warning() {
    for tail in [r#"{"event":"call","id":"#, "{\"event\":\"call\",\"id\":\"x\n\n", "{\"event\":\0\0"] {
        let report = read("full-auto", json!({}), &(run("r", None, &["ls"]) + tail));
        assert_eq!(
            pick(&report["warnings"], &["file", "line", "message"]),
            ["t 4 The last line is cut short, and was left out."]
        );
        assert_eq!(report["calls"], 1);
    }
}

#[test]
fn an_array_that_never_closes_is_read_with_a_warning() {
    let report = read("full-auto", json!({}), &format!("[\n{},", call("1", "ls")));
    assert_eq!(pick(&report["warnings"], &["line"]), ["2"]);
    assert_eq!(report["calls"], 1);
}

#[test]
fn any_other_unreadable_line_is_an_error_that_names_its_place() {
    let good = "{\"event\":\"user\"}\n";
    for (text, message) in [
        (format!("{good}{{\"event\":\n{good}"), "t, line 2: It is not JSON: EOF"),
        (format!("{{\"event\":\"user\"\n{good}{good}"), "t, line 1: It is not JSON"),
        (format!("{good}\nhello"), "t, line 3: It is not JSON"),
        (format!("{good}{{\"event\":\"cal\"}}\n"), "t, line 2: Bad event: unknown event `cal`"),
        (format!("{good}{{\"name\":1}}\n"), "t, line 2: It is not an event"),
        (format!("[{good}, \"a, b\", {good}]"), "t, line 2: It is not an event"),
        ("[7]".into(), "t, line 1: It is not an event"),
        ("{\n \"messages\": [\n  {\"role\": user}\n ]\n}".into(), "t, line 3: It is not JSON"),
        ("{\n \"messages\": [\n  {\"role\":".into(), "t, line 3: It is not JSON: EOF"),
        (r#"[{"role":"assistant","tool_calls":[{"id":"a"}]}]"#.into(), "t, line 1: A tool call has no name"),
        ("[".repeat(500) + &"]".repeat(500), "t, line 1: It is not JSON: recursion"),
    ] {
        let error = &read("full-auto", json!({}), &text)["error"];
        assert_eq!(error["code"], "bad_trace", "{text}");
        assert!(error["message"].as_str().unwrap().starts_with(message), "{text}: {error}");
    }
}

#[test]
fn half_a_character_in_an_output_does_not_spoil_its_line() {
    let text = r#"{"role":"assistant","content":[{"type":"tool_use","id":"u","name":"t","input":{"a":"\\ud83d \ud83d\ude00 \ud83d"}}]}"#;
    assert_eq!(pick(&read("full-auto", json!({}), text)["rows"], &["summary"]), ["\\ud83d 😀 \u{fffd}"]);
}

#[test]
fn mangled_input_gets_a_report_or_an_error() {
    let mut random = fastrand::Rng::with_seed(5);
    for (_, records) in stuck_transcripts() {
        for round in 0..150 {
            let text = if round % 2 == 0 { lines(&records) } else { format!("{:#}", json!(records)) };
            let mut chars: Vec<char> = text.chars().collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..chars.len());
                chars[at] = random.choice("{}[]\",:\\\n0é".chars().collect::<Vec<_>>()).unwrap();
            }
            let text = String::from_iter(chars);
            let [whole, cut] = [1 << 16, random.usize(20..90)].map(|piece| {
                let report = read_files("full-auto", json!({}), &[("t", &text)], piece);
                assert!(report["runs"].is_object() || report["error"]["code"] == "bad_trace", "{report}");
                (report["error"].clone(), report["replay"].clone())
            });
            assert_eq!(whole, cut, "{text}");
        }
    }
}
