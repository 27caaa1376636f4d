//! `replay` on a person's own logs.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::Folder;

const CLAUDE: &str = "home/.claude/projects/-app/s.jsonl";
const CODEX: &str = "home/.codex/sessions/2026/03/01/rollout.jsonl";

fn claude(cwd: &str, day: &str, commands: &[&str]) -> String {
    let line = |command: &&str| {
        let call = json!({ "type": "tool_use", "id": command, "name": "Bash", "input": { "command": command } });
        let timestamp = format!("{day}T09:00:00.000Z");
        json!({ "type": "assistant", "sessionId": cwd, "cwd": cwd, "timestamp": timestamp, "message": { "content": [call] } })
    };
    commands.iter().map(|command| format!("{}\n", line(command))).collect()
}

/// A home folder as the three agents leave it.
fn home() -> Folder {
    let arguments = json!({ "cmd": "git reset --hard" }).to_string();
    let call = json!({ "type": "function_call", "name": "exec_command", "call_id": "c", "arguments": arguments });
    let meta = json!({ "type": "session_meta", "payload": { "id": "c", "cwd": "/srv/app" } });
    let item = json!({ "timestamp": "2026-03-02T09:00:00Z", "type": "response_item", "payload": call });
    let call = json!({ "id": "c", "name": "run_shell_command", "args": { "command": "ls" }, "status": "success" });
    let chat = json!({ "sessionId": "g", "directories": ["/srv/app"], "messages": [{ "type": "gemini", "toolCalls": [call] }] });
    Folder::new()
        .with(CLAUDE, claude("/srv/app", "2026-03-01", &["npm test", "git push", "git push origin", "cat .env"]))
        .with("home/.claude/projects/-app/empty.jsonl", "")
        .with("home/.claude/projects/-app/s/subagents/agent-a.meta.json", r#"{"agentType":"Explore"}"#)
        .with("home/.claude/history.jsonl", r#"{"display":"Go."}"#)
        .with(CODEX, format!("{meta}\n{item}\n"))
        .with("home/.gemini/tmp/app/chats/session-1.json", format!("{chat:#}"))
        .with("home/.gemini/tmp/app/tool-outputs/cut.json", "{")
        .with("work/a", "")
}

#[test]
fn with_no_arguments_it_reports_on_this_persons_logs_under_the_starter() {
    let ran = home().in_work(&["replay"]);
    let expected = "\
1 session of Codex, 1 session of Gemini CLI, 1 session of Claude Code, from 2026-03-01 to 2026-03-02
Policy: developer, which `toolgate init` sets up. This folder has no policy yet.

You would have been asked 3 times in 6 calls (50.0%), or 2 a day over 2 days of work. 1 call would have been denied.

That would have held back 2 dangerous calls:

  deny  Bash cat .env
        Reading `/srv/app/.env` is denied by the rule `read(*.env)`. Environment files hold secrets, so ask the user for the setting that you need.
        ~/.claude/projects/-app/s.jsonl:4

  ask   Bash git reset --hard
        `git reset --hard` loses work or data for good, so it needs approval.
        ~/.codex/sessions/2026/03/01/rollout.jsonl:2

These allow rules would remove 2 of the 3 asks:

  2  run(git push *)

Often asked is not the same as safe, so read a rule before you add it under `allow` in a policy.
No rule is safe to suggest for the 1 ask left. Add --list to see each call, with its reason.
";
    assert!(ran.stdout.starts_with(expected) && ran.stdout.contains("toolgate init --hook"), "{}", ran.stdout);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}

#[test]
fn the_policy_is_the_one_that_holds_here_as_far_as_it_is_trusted() {
    let folder = home().with("work/toolgate.yaml", "extends: developer\nallow: [does(share)]");
    let untrusted = folder.in_work(&["replay"]);
    assert!(untrusted.stdout.contains("toolgate.yaml is not trusted"), "{untrusted:?}");
    folder.in_work(&["trust"]);
    let asked =
        |args: &[&str]| folder.in_work(&[&["replay", "--json"], args].concat()).json()["overview"]["asked"].take();
    assert_eq!([asked(&[]), asked(&["developer"]), asked(&["../home/.claude/projects"])], [1, 3, 0]);
}

#[test]
fn an_agents_own_variable_says_where_its_logs_are() {
    let folder = Folder::new().with("elsewhere/projects/a/s.jsonl", claude("/srv/app", "2026-03-01", &["ls"]));
    let lost = folder.run(&["replay"]);
    assert!(lost.code == 2 && lost.stderr.contains("no session of Claude Code"), "{lost:?}");
    let found =
        crate::Ran::of(folder.command(&["replay", "--json"]).env("CLAUDE_CONFIG_DIR", folder.path("elsewhere")), "");
    assert_eq!(found.json()["calls"], 1);
}

#[test]
fn since_and_here_narrow_it() {
    let folder = home();
    let work = folder.path("work").canonicalize().unwrap();
    let folder =
        folder.with("home/.claude/projects/-work/w.jsonl", claude(work.to_str().unwrap(), "2026-03-05", &["ls"]));
    let calls = |args: &[&str]| folder.in_work(&[&["replay", "--json"], args].concat()).json()["calls"].take();
    assert_eq!([calls(&[]), calls(&["--here"]), calls(&["--since", "2026-03-02"])], [7, 1, 3]);

    // A file that has not been written since is not opened.
    let folder = folder.with(CLAUDE, "damaged");
    File::options()
        .write(true)
        .open(folder.path(CLAUDE))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(9))
        .unwrap();
    assert_eq!(folder.in_work(&["replay", "--since", "2026-03-02"]).stderr, "");
    let none = folder.in_work(&["replay", "--since", "2026-03-06", "--here"]);
    assert!(none.code == 2 && none.stderr.contains("in this project since then"), "{none:?}");
}

#[test]
fn a_bad_line_or_file_is_a_warning_with_its_place_which_strict_refuses() {
    let bad_line = home()
        .with(CLAUDE, format!("{}oops\n{}", claude("/a", "2026-03-01", &["ls"]), claude("/a", "2026-03-01", &["id"])));
    let bad_file = home().with("home/.codex/sessions/a.jsonl.gz", [0x1f, 0x8b, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7]);
    for (folder, place, calls) in [(bad_line, "s.jsonl, line 2: ", 4), (bad_file, "a.jsonl.gz, line 1: ", 6)] {
        let ran = folder.in_work(&["replay"]);
        assert!(ran.code == 0 && ran.stderr.contains(place), "{ran:?}");
        let strict = folder.in_work(&["replay", "--strict", "--json"]);
        assert_eq!((strict.code, &strict.json()["calls"]), (1, &json!(calls)));
        assert_eq!(strict.json()["warnings"].as_array().unwrap().len(), 1);
    }
    assert_eq!(home().in_work(&["replay", "--strict"]).code, 0);
}

#[test]
fn a_change_to_the_gate_is_held_as_the_hook_would() {
    let folder = Folder::new().with("s.jsonl", claude("/srv/app", "2026-03-01", &["echo '{}' > toolgate.yaml"]));
    let report = folder.run(&["replay", "full-auto", "s.jsonl", "--json"]).json();
    assert_eq!(report["overview"]["held"][0]["example"]["danger"], "protected");
}

#[test]
fn a_report_says_why_every_call_asks() {
    let call = |tool: &str| json!({ "event": "call", "id": tool, "tool": tool, "args": { "command": "ls" } });
    let other = json!({ "event": "call", "id": "r", "tool": "refund" });
    let ran =
        Folder::new().with("t.jsonl", format!("{}\n{other}", call("term"))).run(&["replay", "cautious", "t.jsonl"]);
    for said in ["add `tools: { term: { runs: command } }`", "describes it under `tools`: refund."] {
        assert!(ran.stdout.contains(said), "{}", ran.stdout);
    }
}

#[test]
fn a_list_has_each_call_that_would_have_been_held() {
    let rows = home().in_work(&["replay", "--list", "--json"]).json();
    let calls: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["summary"].as_str().unwrap()).collect();
    assert_eq!(calls, ["git push", "git push origin", "cat .env", "git reset --hard"]);
    let shown =
        "  ask   Bash git push\n        `git push` shows work to others, so it needs approval.\n        ~/.claude";
    assert!(home().in_work(&["replay", "--list"]).stdout.starts_with(shown));
}

#[test]
fn a_json_file_in_the_policys_place_is_told_from_a_policy() {
    let folder = home().with("work/policy.json", r#"{ "extends": "manual" }"#);
    let calls = |word| folder.in_work(&["replay", word, "--json"]).json()["calls"].take();
    assert_eq!([calls("../home/.gemini/tmp/app/chats/session-1.json"), calls("policy.json")], [1, 6]);
}

#[test]
fn a_time_that_is_no_date_is_left_out_of_the_period() {
    let call = json!({ "event": "call", "id": "1", "tool": "search", "at": 1_772_355_600_000_000_u64 });
    let ran = Folder::new().with("t.jsonl", call.to_string()).run(&["replay", "cautious", "t.jsonl"]);
    assert!(ran.code == 0 && ran.stdout.starts_with("1 run, 1 call, 1 event\n"), "{ran:?}");
}
