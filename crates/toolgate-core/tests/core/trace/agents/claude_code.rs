use super::*;

fn claude(kind: &str, more: Value, message: Value) -> Value {
    let mut line = json!({ "type": kind, "sessionId": "s", "cwd": "/home/dev/app", "message": message });
    line.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    line
}

fn uses(tool: &str, input: Value) -> Value {
    json!({ "content": [{ "type": "tool_use", "id": "u", "name": tool, "input": input }] })
}

#[test]
fn claude_code_gives_the_workspace_servers_and_time() {
    let usage = json!({ "input_tokens": 3, "cache_read_input_tokens": 150_000, "cache_creation_input_tokens": 60_000 });
    let at = |time: &str| json!({ "timestamp": format!("2026-03-01T{time}:00.000Z") });
    let text = lines(&[
        json!({ "type": "file-history-snapshot", "snapshot": {} }),
        claude("assistant", at("09:00"), uses("bash", json!({ "command": "cat ~/app/a" }))),
        claude("assistant", json!({ "cwd": "/etc" }), uses("bash", json!({ "command": "cat a" }))),
        claude("assistant", at("09:30"), uses("mcp__crm__get_user", json!({}))),
        claude("assistant", at("09:40"), json!({ "id": "m", "usage": usage, "content": "Done." })),
        claude("assistant", at("10:01"), uses("bash", json!({ "command": "ls" }))),
    ]);
    let report = read(&format!("{SHELL}safeguards: {{ max_duration: 1h }}"), json!({}), &text);
    assert_eq!(
        pick(&report["rows"], &["tool", "code"]),
        ["bash below_threshold", "bash risk_threshold", "crm/get_user risk_threshold", "bash duration_limit"]
    );
}

fn bash(id: &str, command: &str) -> Value {
    json!({ "content": [{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command, "description": id } }] })
}

fn result(id: &str, is_error: bool) -> Value {
    json!({ "content": [{ "type": "tool_result", "tool_use_id": id, "content": "same", "is_error": is_error }] })
}

#[test]
fn its_tools_need_no_description_in_the_policy() {
    let text = lines(&[
        claude("assistant", json!({}), bash("1", "git status")),
        claude("assistant", json!({}), uses("Read", json!({ "file_path": "/home/dev/app/.env" }))),
        claude("assistant", json!({}), bash("3", "cat ~/app/a")),
        claude("assistant", json!({}), bash("4", "cat /etc/passwd")),
    ]);
    let report = read("extends: cautious\nuse: secrets", json!({}), &text);
    assert_eq!(pick(&report["rows"], &["decision"]), ["allow", "deny", "allow", "ask"]);
}

#[test]
fn a_limit_that_its_hook_cannot_enforce_is_named_and_stops_nothing() {
    let policy = "extends: full-auto
guards: { max_total_tokens: 10, max_total_cost: 5 }
safeguards: { per_turn_input_max: 10 }
explanation: { required: true }";
    let said = |id: &str| {
        let mut message = bash(id, id);
        (message["id"], message["model"], message["usage"]) =
            (id.into(), "m".into(), json!({ "input_tokens": 900_000 }));
        [claude("assistant", json!({}), message), claude("user", json!({}), result(id, false))]
    };
    let report = read(policy, with_overview(), &lines(&["ls", "pwd", "id"].map(said).concat()));
    assert_eq!(pick(&report["rows"], &["decision"]), ["allow"; 3]);
    let unenforced = ["explanation.required", "max_total_cost", "max_total_tokens", "per_turn_input_max"];
    assert_eq!(pick(&report["overview"]["gaps"], &["name"]), unenforced);
}

#[test]
fn calibrating_measures_the_lines_of_one_message_as_one_turn_with_its_cached_tokens() {
    let usage = json!({ "input_tokens": 3, "cache_read_input_tokens": 150_000, "cache_creation_input_tokens": 60_000 });
    let part =
        |content: Value| claude("assistant", json!({}), json!({ "id": "m", "usage": usage, "content": [content] }));
    let tool = |id: &str| part(json!({ "type": "tool_use", "id": id, "name": id, "input": {} }));
    let text = lines(&[
        part(json!({ "type": "thinking" })),
        tool("a"),
        claude("user", json!({}), result("a", false)),
        tool("b"),
    ]);
    let report = read("full-auto", json!({ "task": "calibrate" }), &text);
    let peaks = pick(&report["calibration"]["safeguards"], &["setting", "peak"]);
    assert!(peaks.contains(&"per_turn_input_max 210003".into()), "{peaks:?}");
    assert_eq!(report["events"], 5);
}

#[test]
fn only_a_person_lifts_the_stop_of_a_loop() {
    let again = |n: u32| {
        [
            claude("assistant", json!({}), bash(&n.to_string(), "ls")),
            claude("user", json!({}), result(&n.to_string(), false)),
        ]
    };
    let after = |prompt: Value| {
        let spoken =
            [claude("user", json!({}), json!({ "content": prompt })), claude("assistant", json!({}), bash("z", "pwd"))];
        let text = lines(&(0..6).flat_map(again).chain(spoken).collect::<Vec<_>>());
        pick(&read("developer", json!({}), &text)["rows"], &["decision"]).split_off(5)
    };
    assert_eq!(after("Go on.".into()), ["stop", "allow"]);
    assert_eq!(after("<task-notification>done".into()), ["stop", "stop"]);
    assert_eq!(after(json!([{ "type": "text", "text": "\n<teammate-message>" }])), ["stop", "stop"]);
}

#[test]
fn a_sub_agents_call_counts_once_whether_it_is_in_progress_rows_its_own_file_or_both() {
    let inner = [
        json!({ "type": "assistant", "message": bash("t", "git push") }),
        json!({ "type": "user", "message": result("t", false) }),
    ];
    let progress = |message: &Value| {
        let data = json!({ "type": "agent_progress", "agentId": "a1", "message": message });
        json!({ "type": "progress", "sessionId": "s", "cwd": "/home/dev/app", "parentToolUseID": "p", "data": data })
    };
    let own = |line: &Value| {
        claude(line["type"].as_str().unwrap(), json!({ "isSidechain": true, "agentId": "a1" }), line["message"].clone())
    };
    let (parent, own) = (lines(&inner.each_ref().map(progress)), lines(&inner.each_ref().map(own)));
    let (parent, own) = (("s.jsonl", parent.as_str()), ("s/subagents/agent-a1.jsonl", own.as_str()));
    for files in [&[parent][..], &[own], &[parent, own]] {
        let report = read_files("developer", json!({}), files, 50);
        assert_eq!(pick(&report["rows"], &["agent", "tool", "decision"]), ["allow", "a1 Bash ask"]);
        assert_eq!([&report["calls"], &report["skipped"], &report["runs"]["total"]], [1, 0, 1]);
    }
}

#[test]
fn a_fork_counts_only_its_own_calls_and_keeps_its_parents_marks() {
    let policy = "extends: full-auto\nmarks: { fetched: { set_by: run(curl) } }\nask: [{ match: run(git push), after: fetched }]";
    let session = |id: &str, commands: &[&str]| {
        let ran = |(n, command): (usize, &&str)| {
            let line = json!({ "sessionId": id, "timestamp": format!("2026-03-01T09:00:0{n}Z") });
            [claude("assistant", line.clone(), bash(command, command)), claude("user", line, result(command, false))]
        };
        lines(&commands.iter().enumerate().flat_map(ran).collect::<Vec<_>>())
    };
    let (parent, fork, copy) =
        (session("p", &["curl x.org"]), session("f", &["curl x.org", "git push"]), session("c", &["curl x.org"]));
    let report = read_files(policy, json!({}), &[("p", &parent), ("f", &fork), ("c", &copy)], 99);
    assert_eq!(pick(&report["rows"], &["run", "summary", "decision"]), ["p curl x.org allow", "f git push ask"]);
    assert_eq!([&report["calls"], &report["runs"]["total"]], [2, 2]);
}

#[test]
fn only_a_persons_refusal_keeps_a_rule_from_being_suggested() {
    let suggested = |kind: &str| {
        let ended = claude("user", json!({ "toolDenialKind": kind }), result("1", true));
        let text = lines(&[claude("assistant", json!({}), bash("1", "frob all")), ended]);
        pick(&read("developer", with_overview(), &text)["overview"]["suggestions"]["allow"], &["prompts"])
    };
    assert_eq!([suggested("user-rejected"), suggested("permission-rule")], [vec![], vec!["1"]]);
}

#[test]
fn the_home_folder_is_the_one_that_the_log_lies_in() {
    let text =
        lines(&[claude("assistant", json!({ "cwd": "/srv/app" }), bash("1", "touch /data/me/.claude/plans/a.md"))]);
    let verdict = |file| pick(&read_files("developer", json!({}), &[(file, &text)], 99)["rows"], &["decision"]);
    assert_eq!([verdict("/data/me/.claude/projects/a/s.jsonl"), verdict("s.jsonl")], [["allow"], ["ask"]]);
}

#[test]
fn a_file_of_bookkeeping_is_no_cause_for_a_warning() {
    let text = lines(&[
        json!({ "type": "summary", "leafUuid": "u" }),
        json!({ "type": "call-started", "sessionId": "s", "input": {} }),
    ]);
    let report = read("developer", json!({}), &text);
    assert_eq!([&report["warnings"], &report["runs"]["total"]], [&json!([]), &json!(0)]);
}

#[test]
fn interleaved_sidechains_are_told_apart_by_their_parents() {
    let side = |uuid: &str, parent: Value| json!({ "isSidechain": true, "uuid": uuid, "parentUuid": parent });
    let prompt = || json!({ "content": "Look." });
    let text = lines(&[
        claude("user", json!({}), prompt()),
        claude("user", side("a", Value::Null), prompt()),
        claude("user", side("b", Value::Null), prompt()),
        claude("assistant", side("a2", "a".into()), uses("one", json!({}))),
        claude("assistant", side("b2", "b".into()), uses("two", json!({}))),
        claude("user", side("c", Value::Null), prompt()),
    ]);
    let report = read("extends: full-auto\nsafeguards: { max_children: 2 }", json!({}), &text);
    assert_eq!(
        pick(&report["rows"], &["agent", "tool", "code"]),
        [
            "within_limits",
            "within_limits",
            "sidechain a one auto_approve",
            "sidechain b two auto_approve",
            "spawn_limit"
        ]
    );
}

#[test]
fn a_sub_agents_own_file_joins_its_session_and_counts_with_its_prompt() {
    let file = |agent: &str, prompt: &str| {
        let side = json!({ "isSidechain": true, "agentId": agent, "promptId": prompt });
        lines(&[claude("user", side, json!({ "content": "Look." }))])
    };
    let main = lines(&[claude("user", json!({}), json!({ "content": "Go." }))]);
    let texts = [main, file("a", "p1"), file("b", "p2"), file("c", "p2")];
    let files: Vec<_> = ["s", "a", "b", "c"].into_iter().zip(texts.iter().map(String::as_str)).collect();
    let report = read_files("safeguards: { max_children: 1 }", json!({}), &files, 99);
    assert_eq!(pick(&report["rows"], &["run", "file", "decision"]), ["s a allow", "s b allow", "s c deny"]);
    assert_eq!(report["runs"]["total"], 1);
}

#[test]
fn a_session_counts_once_however_far_from_it_a_sub_agents_file_lies() {
    let line = |id: usize, more: Value| {
        let more = crate::support::merged(json!({ "sessionId": id.to_string() }), more);
        claude("assistant", more, bash("1", "ls"))
    };
    let side = json!({ "isSidechain": true, "agentId": "a" });
    let text = lines(&(0..300).map(|id| line(id, json!({}))).chain([line(0, side)]).collect::<Vec<_>>());
    let report = read("developer", json!({}), &text);
    assert_eq!([&report["runs"]["total"], &report["calls"]], [300, 301]);
}

#[test]
fn a_home_folder_that_is_given_stands_above_a_guess() {
    let text = lines(&[claude("assistant", json!({}), bash("1", "rm -rf /data/me"))]);
    let verdict = |options| pick(&read("developer", options, &text)["rows"], &["decision"]);
    assert_eq!([verdict(json!({})), verdict(json!({ "home": "/data/me" }))], [["ask"], ["deny"]]);
}

#[test]
fn only_a_change_to_the_gate_that_can_be_seen_is_called_dangerous() {
    let calls =
        ["eval \"$X\"", "touch \"$X\"", "touch toolgate.yaml"].map(|it| claude("assistant", json!({}), bash(it, it)));
    let options = json!({ "extras": { "details": true, "protected": ["toolgate.yaml"] } });
    assert_eq!(
        pick(&read("developer", options, &lines(&calls))["rows"], &["decision", "danger"]),
        ["ask", "ask", "ask protected"]
    );
}
