use super::*;

fn line(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload })
}

fn meta(id: &str) -> Value {
    line("session_meta", json!({ "id": id, "cwd": "/home/dev/app" }))
}

fn function(id: &str, name: &str, args: Value) -> Value {
    line(
        "response_item",
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": args.to_string() }),
    )
}

fn exec(id: &str, command: &str) -> Value {
    function(id, "exec_command", json!({ "cmd": command, "yield_time_ms": id.len() }))
}

fn script(source: &str) -> Value {
    line("response_item", json!({ "type": "custom_tool_call", "call_id": "s", "name": "exec", "input": source }))
}

fn output(id: &str, output: &str) -> Value {
    line("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output }))
}

#[test]
fn calls_are_judged_in_their_folder_and_under_the_names_that_a_hook_sees() {
    let patch = "*** Begin Patch\n*** Add File: .env\n+a\n*** End Patch";
    let named = |namespace: &str, name: &str| {
        line("response_item", json!({ "type": "function_call", "call_id": name, "namespace": namespace, "name": name }))
    };
    let text = lines(&[
        meta("s"),
        exec("1", "cat /home/dev/app/a"),
        function("2", "shell", json!({ "command": ["bash", "-lc", "cat b"], "workdir": "/etc" })),
        line(
            "response_item",
            json!({ "type": "custom_tool_call", "call_id": "3", "name": "apply_patch", "input": patch }),
        ),
        function("4", "write_stdin", json!({ "chars": "y" })),
        line("response_item", json!({ "type": "web_search_call", "action": { "query": "a" } })),
        named("mcp__crm", "get"),
        named("multi_agent_v1", "spawn_agent"),
        line("turn_context", json!({ "cwd": "/etc" })),
        exec("7", "cat c"),
    ]);
    let report = read("extends: cautious\ndeny: [write(.env), tool(crm/get)]", json!({}), &text);
    let expected =
        ["Bash allow", "Bash ask", "apply_patch deny", "crm/get deny", "multi_agent_v1spawn_agent allow", "Bash ask"];
    assert_eq!(pick(&report["rows"], &["tool", "decision"]), expected);
    assert_eq!([&report["runs"]["total"], &report["skipped"]], [1, 0]);
}

/// The command lines that are found in a script, and how many calls are not read.
fn read_script(source: &str) -> (Vec<String>, u64) {
    let report = read("full-auto", with_overview(), &lines(&[meta("s"), script(source), output("s", "")]));
    let command = |args: String| args.parse::<Value>().unwrap()["command"].as_str().unwrap_or_default().to_owned();
    let commands = pick(&report["rows"], &["args"]).into_iter().map(command).collect();
    (commands, report["overview"]["gaps"][0]["count"].as_u64().unwrap_or(0))
}

#[test]
fn a_scripts_calls_are_read_however_their_literals_are_written() {
    for (source, commands) in [
        (r#"const r = await tools.exec_command({cmd: "ls", max_output_tokens: 1_000}); text(r.output)"#, &["ls"][..]),
        (r#"text(await tools.exec_command({"cmd":"echo \"a\"\n\u00e9\x21","login":false,}))"#, &["echo \"a\"\né!"]),
        (
            "await Promise.all([tools.exec_command({cmd: 'a'}), tools . exec_command ( { cmd : `b\nc` } )])",
            &["a", "b\nc"],
        ),
        (
            "const dir = 'src'\nconst cmd = `ls ${dir}` + ' -l';\nawait tools.exec_command({ cmd, tty: true })",
            &["ls src -l"],
        ),
        (r"await tools.exec_command({cmd: String.raw`grep '\d' a`})", &[r"grep '\d' a"]),
        ("s.replace(/'/g, 'x'); await tools.exec_command({cmd: 'echo \\u{21}'})", &["echo !"]),
        ("const patch = '*** Begin Patch'; await tools.apply_patch(patch)", &["*** Begin Patch"]),
        (
            "// tools.exec_command({cmd: 'a'})\n/* it's */ text(\"tools.exec_command({cmd: 'b'})\"); tools.shell({command: 'c'})",
            &["c"],
        ),
        (
            "const q = /'/;\nconst r = tools.exec_command({cmd: 'a'}); await tools.write_stdin({session_id: r.id})",
            &["a"],
        ),
    ] {
        assert_eq!(read_script(source), (commands.iter().map(|it| it.to_string()).collect(), 0), "{source}");
    }
}

#[test]
fn a_call_whose_arguments_are_worked_out_is_reported_and_never_guessed() {
    for source in [
        "for (const cmd of all) await tools.exec_command({cmd})",
        "const cmd = 'ls'; all.forEach(() => { const cmd = pick(); tools.exec_command({cmd}) })",
        "const cmd = 'ls'.replace('ls', 'rm'); tools.exec_command({cmd})",
        "const cmd = 'ls'; all.map((cmd) => tools.exec_command({cmd}))",
        "const cmd = 'ls'; for (const [n, cmd] of all) tools.exec_command({cmd})",
        "const { exec_command } = tools; exec_command({cmd: 'ls'})",
        "tools['exec_command']({cmd: 'ls'})",
        "all.map(tools.exec_command)",
        "text(`${(await tools.exec_command({cmd: 'ls'})).output}`)",
        "tools.exec_command({cmd: 'ls ' + folder})",
        "tools.exec_command({cmd: `ls ${folders.join(' ')}`})",
        "tools.exec_command({cmd: 'ls', ...more})",
        "tools.exec_command({cmd: isDry ? 'ls' : 'rm'})",
        "tools.exec_command({cmd: 'ls",
        &format!("tools.exec_command({})", "[".repeat(100_000)),
    ] {
        assert_eq!(read_script(source), (vec![], 1), "{source:.80}");
    }
}

fn ran(id: &str, command: &str, source: &str) -> Value {
    let words = ["/bin/bash", "-c", command];
    let item = json!({ "type": "CommandExecution", "id": id, "command": words, "source": source, "cwd": "file:///home/dev/app" });
    line("event_msg", json!({ "type": "item_completed", "item": item }))
}

#[test]
fn each_command_that_the_log_shows_to_have_run_counts_once_whenever_it_ends() {
    let opening = line("session_meta", json!({ "id": "s", "cwd": "/home/dev/app", "history_mode": "paginated" }));
    let source = "await tools.exec_command({cmd: 'ls'}); for (const cmd of all) await tools.exec_command({cmd})";
    let text = lines(&[
        opening,
        exec("direct", "sleep 9"),
        output("direct", "Process running"),
        script(source),
        ran("a", "git push", "agent"),
        ran("direct", "sleep 9", "agent"),
        output("s", "Script running"),
        ran("b", "ls", "agent"),
        ran("c", "ls", "agent"),
        ran("d", "rm -r src", "user_shell"),
    ]);
    let report = read("developer", with_overview(), &text);
    let commands = pick(&report["rows"], &["summary"]);
    assert_eq!(commands, ["sleep 9", "ls", "git push workdir=\"/home/dev/app\"", "ls workdir=\"/home/dev/app\""]);
    assert_eq!(report["overview"]["gaps"], json!([]));
}

#[test]
fn a_patch_that_is_worked_out_is_reported_though_the_commands_are_logged() {
    let source = "await tools.exec_command({cmd}); await tools.apply_patch(patch)";
    let text = lines(&[meta("s"), ran("0", "ls", "agent"), script(source), ran("a", "pwd", "agent"), output("s", "")]);
    let gaps = &read("developer", with_overview(), &text)["overview"]["gaps"];
    assert_eq!(pick(gaps, &["kind", "count"]), ["unread_script 1"]);
}

#[test]
fn the_first_releases_logs_and_their_patches_are_read() {
    let patch = |file: &str| format!("*** Begin Patch\n*** Add File: {file}\n+a\n*** End Patch");
    let shell = |id: &str, words: Value| function(id, "shell", json!({ "command": words }))["payload"].take();
    let told = "<environment_context>\n  <cwd>/home/dev/app</cwd>";
    let text = lines(&[
        json!({ "id": "s", "timestamp": "2025-08-01T09:00:00Z", "instructions": null }),
        json!({ "record_type": "state" }),
        json!({ "type": "message", "role": "user", "content": [{ "text": told }] }),
        shell("1", json!(["apply_patch", patch("/home/dev/app/a")])),
        shell("2", json!(["bash", "-lc", format!("apply_patch <<'EOF'\n{}\nEOF\n", patch("/etc/a"))])),
        shell("3", json!(["bash", "-lc", format!("apply_patch <<EOF\n{}\nEOF\ncat .env\nEOF", patch("a"))])),
    ]);
    let report = read("developer", json!({}), &text);
    assert_eq!(pick(&report["rows"], &["tool", "decision"]), ["apply_patch allow", "apply_patch ask", "Bash deny"]);
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_loop_is_seen_though_each_output_has_its_own_time_and_only_a_person_ends_it() {
    let after = |words: &str| {
        let again = |n: u32| {
            [
                exec(&"c".repeat(n as usize), "ls"),
                output(&"c".repeat(n as usize), &format!("Wall time: {n}\nOutput:\na")),
            ]
        };
        let spoken =
            line("response_item", json!({ "type": "message", "role": "user", "content": [{ "text": words }] }));
        let records = [meta("s")].into_iter().chain((1..7).flat_map(again)).chain([spoken, exec("z", "pwd")]);
        pick(&read("developer", json!({}), &lines(&records.collect::<Vec<_>>()))["rows"], &["decision"]).split_off(5)
    };
    assert_eq!([after("Go on."), after("<subagent_notification>")], [["stop", "allow"], ["stop", "stop"]]);
}

#[test]
fn a_fork_counts_only_its_own_calls() {
    let parent = lines(&[meta("p"), exec("1", "ls"), output("1", "")]);
    let opening = line("session_meta", json!({ "id": "f", "forked_from_id": "p", "cwd": "/home/dev/app" }));
    let fork = lines(&[opening]) + &parent + &lines(&[exec("2", "pwd")]);
    let report = read_files("developer", json!({}), &[("p", &parent), ("f", &fork)], 99);
    assert_eq!(pick(&report["rows"], &["run", "summary"]), ["p ls", "f pwd"]);
    assert_eq!(read("developer", json!({}), &fork)["calls"], 2);
    assert_eq!(read_files("developer", json!({}), &[("f", &fork), ("p", &parent)], 99)["calls"], 2);
}

#[test]
fn a_refused_command_is_not_suggested() {
    let suggested = |words: &str| {
        let text = lines(&[meta("s"), exec("1", "frob all"), output("1", words)]);
        read("developer", json!({ "task": "suggest" }), &text)["suggestions"]["allow"].as_array().unwrap().len()
    };
    assert_eq!([suggested("exec command rejected by user"), suggested("Output:\nrejected by user")], [0, 1]);
}

#[test]
fn a_log_that_has_lost_its_beginning_says_that_its_folder_is_unknown() {
    let report = read("developer", with_overview(), &lines(&[exec("1", "git status")]));
    assert_eq!(verdicts(&report), ["Bash git status allow"]);
    assert_eq!(pick(&report["overview"]["gaps"], &["kind", "name"]), ["unknown_folder Codex"]);
}
