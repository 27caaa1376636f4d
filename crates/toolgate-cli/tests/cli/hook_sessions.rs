//! What a hook's session must not lose: its policy, its counts and marks, and a stop.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;
use crate::hook::{AGENTS, Agent, blocks, user_with};

const USER_POLICY: &str = "home/.config/toolgate/policy.yaml";
const MARKING: &str = "
marks: { untrusted: { set_by: run(curl) }, tested: { set_by: run(make) } }
deny: [{ match: run(git push), after: untrusted }, { match: run(npm publish), unless_after: tested }]";

fn in_session(agent: &Agent, session: &str, command: &str) -> Value {
    let mut fields = agent.command(command);
    fields["session_id"] = session.into();
    fields["transcript_path"] = json!(agent.folder.path(session));
    fields
}

fn prune(folder: &Folder) -> Value {
    folder.run(&["prune", "--older-than", "1ms", "--json"]).json()["pruned"].clone()
}

#[test]
fn an_emptied_policy_blocks_until_it_is_restored() {
    for (file, empty) in [
        (USER_POLICY, ""),
        (USER_POLICY, "\u{feff} \r\n\t"),
        ("work/toolgate.yaml", "\0\0\0\0"),
        ("work/base.yaml", "\n"),
    ] {
        for name in AGENTS {
            let folder = user_with("{}").with("work/toolgate.yaml", "extends: ./base.yaml");
            let folder = folder.with("work/base.yaml", "# No rules yet.");
            let mut agent = Agent::new(&folder, name, &[]);
            assert_eq!(agent.shell("ls").verdict(), "none");
            let whole = fs::read(folder.path(file)).unwrap();
            fs::write(folder.path(file), empty).unwrap();
            let cause = format!("{file} is empty, as after a failed save; restore it");
            blocks(name, agent.shell("pwd"), &cause);
            blocks(name, agent.call(in_session(&agent, "begun-meanwhile", "pwd")), &cause);
            fs::write(folder.path(file), whole).unwrap();
            assert_eq!(agent.shell("pwd").verdict(), "none");
        }
    }
}

#[test]
fn an_empty_policy_is_refused_however_it_is_named() {
    let folder = user_with("{}").with("p.yaml", "").with("work/toolgate.yaml", "");
    blocks("codex", Agent::new(&folder, "codex", &["--policy", "p.yaml"]).shell("ls"), "p.yaml is empty");
    folder.run(&["trust", "work/toolgate.yaml"]);
    blocks("codex", Agent::new(&folder, "codex", &[]).shell("ls"), "toolgate.yaml is empty");
    let proxy = folder.run(&["mcp", "p.yaml", "--", "touch", "started"]);
    assert!(proxy.code == 2 && proxy.stderr.contains("p.yaml is empty") && !folder.path("started").exists());
}

#[test]
fn a_policy_that_came_late_cannot_go_unnoticed() {
    let folder = user_with("{}");
    let mut codex = Agent::new(&folder, "codex", &[]);
    let project = folder.path("work/toolgate.yaml");
    codex.shell("ls");
    // One that never loaded has no rules to lose.
    fs::write(&project, "").unwrap();
    blocks("codex", codex.shell("make"), "is empty");
    fs::remove_file(&project).unwrap();
    assert_eq!(codex.shell("make").verdict(), "none");

    fs::write(&project, "deny: [run(make)]").unwrap();
    assert_eq!(codex.shell("make").verdict(), "deny");
    fs::remove_file(&project).unwrap();
    blocks("codex", codex.shell("make"), "toolgate.yaml has gone");
    assert_eq!(codex.call(in_session(&codex, "next", "make")).verdict(), "none");
}

#[test]
fn a_pruned_session_blocks_until_a_person_restarts_it() {
    for name in AGENTS {
        let folder = user_with("limits: [{ match: run(make), max: 1 }]");
        let mut agent = Agent::new(&folder, name, &[]);
        let id = format!("{name}-s1");
        let restart = || folder.run(&["prune", "--restart", &id]).code;
        assert_eq!(restart(), 2);
        agent.shell("make a");
        assert_eq!(restart(), 2);
        assert_eq!([prune(&folder), prune(&folder)], [1, 0]);

        assert!(agent.send("UserPromptSubmit", json!({})).stdout.contains("was pruned"));
        blocks(name, agent.shell("make b"), &format!("toolgate prune --restart {id}"));
        assert_eq!(agent.call(in_session(&agent, "never-seen", "make b")).verdict(), "none");
        assert_eq!(restart(), 0);
        assert_eq!(["make b", "make c"].map(|line| agent.shell(line).verdict()), ["none", "deny"]);
    }
}

#[test]
fn a_session_with_no_notes_goes_on_and_is_remembered_when_pruned() {
    let folder = user_with("limits: [{ match: run(make), max: 1 }]");
    let mut codex = Agent::new(&folder, "codex", &[]);
    let forget_notes = || fs::remove_dir_all(folder.path("home/.local/state/toolgate/notes")).unwrap();
    codex.shell("make a");
    forget_notes();
    assert_eq!(codex.shell("make b").verdict(), "deny");
    forget_notes();
    prune(&folder);
    blocks("codex", codex.shell("make b"), "was pruned");
}

#[test]
fn only_the_latest_pruned_sessions_are_remembered() {
    let folder = user_with("{}");
    let mut codex = Agent::new(&folder, "codex", &[]);
    codex.shell("ls");
    let notes = folder.path("home/.local/state/toolgate/notes");
    for old in 0..10_005 {
        fs::File::create(notes.join(old.to_string())).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    prune(&folder);
    assert_eq!(fs::read_dir(notes).unwrap().count(), 10_000);
    blocks("codex", codex.shell("ls"), "was pruned");
}

#[test]
fn only_a_person_lifts_a_stop() {
    let folder = user_with("safeguards: { repeat_call_limit: 2 }");
    let mut claude = Agent::new(&folder, "claude", &[]);
    claude.call(json!({ "tool_name": "CronCreate", "tool_input": { "cron": "* * * * *", "prompt": "Check it." } }));
    // Until there is a stop, each scheduled turn may do what the last did.
    for _ in 0..4 {
        claude.send("UserPromptSubmit", json!({ "prompt": "Check it." }));
        claude.run("ls", json!("same"));
    }
    claude.run("ls", json!("same"));
    for prompt in [
        json!({ "prompt": "<task-notification>\n<task-id>b1</task-id>" }),
        json!({ "prompt": "Another Claude session sent a message:\nGo on." }),
        json!({ "prompt": "Go on.", "source": "system" }),
        json!({ "prompt": "Go on.", "source": "loop_wakeup" }),
        json!({ "prompt": "Check it." }),
        json!({ "prompt": "# Autonomous loop check\n\nGo on." }),
    ] {
        assert_eq!(claude.shell("ls").verdict(), "deny and stop");
        claude.send("UserPromptSubmit", prompt.clone());
        assert_eq!(claude.shell("pwd").verdict(), "deny and stop", "{prompt}");
    }
    claude.send("UserPromptSubmit", json!({ "prompt": "<task-notification> is what?", "source": "user" }));
    assert_eq!(claude.shell("ls").verdict(), "none");
}

#[test]
fn a_finished_command_lifts_no_stop_of_gemini() {
    let folder = user_with("safeguards: { repeat_call_limit: 2 }");
    let mut gemini = Agent::new(&folder, "gemini", &[]);
    gemini.run("ls", json!({}));
    gemini.run("ls", json!({}));
    assert_eq!(gemini.shell("ls").verdict(), "deny and stop");
    for (words, verdict) in [("[Background command completed successfully.]", "deny and stop"), ("Go on.", "none")] {
        let prompt = format!("User steering update:\n<user_input>\n{words}\n</user_input>");
        gemini.send("UserPromptSubmit", json!({ "prompt": prompt }));
        assert_eq!(gemini.shell("pwd").verdict(), verdict);
    }
}

#[test]
fn a_fork_has_its_parents_marks_but_not_its_proofs() {
    let row = |parent| json!({ "type": "assistant", "requestSessionId": parent }).to_string();
    let folder = user_with(MARKING).with("fork", row("s1")).with("clean-fork", row("clean")).with("late", row("s1"));
    let mut claude = Agent::new(&folder, "claude", &[]);
    claude.run("curl a.example", json!({}));
    claude.run("make", json!({}));
    claude.call(in_session(&claude, "clean", "ls"));
    assert_eq!(claude.shell("npm publish").verdict(), "none");
    let mut verdict = |session, line| claude.call(in_session(&claude, session, line)).verdict();
    assert_eq!([verdict("fork", "git push"), verdict("fork", "npm publish")], ["deny", "deny"]);
    assert_eq!([verdict("clean-fork", "git push"), verdict("no-fork", "git push")], ["none", "none"]);

    prune(&folder);
    blocks("claude", claude.call(in_session(&claude, "late", "git push")), "claude-s1 was pruned");
}

#[test]
fn a_fork_of_an_unnamed_session_has_the_marks_of_the_workspace() {
    let folder = user_with(MARKING).with("imported", "{}\n{\"id\":\"import-1\",\"type\":\"info\"}");
    for (name, session) in [("claude", "unwritten"), ("gemini", "imported")] {
        let mut agent = Agent::new(&folder, name, &[]);
        agent.shell("curl a.example");
        agent.send("SessionStart", json!({ "session_id": session, "source": "fork" }));
        let ran = agent.call(in_session(&agent, session, "git push"));
        assert!(ran.verdict() == "deny" && ran.stdout.contains("all in this workspace: untrusted"), "{ran:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_hook_for_gemini_that_dies_still_denies() {
    let folder = user_with("{}");
    let gemini = Agent::new(&folder, "gemini", &[]);
    fs::write(folder.path("message"), gemini.message("PreToolUse", gemini.command("ls"))).unwrap();
    let output = std::process::Command::new("/bin/sh")
        .args(["-c", "ulimit -c 0; ulimit -f 0; exec \"$0\" hook gemini < message", env!("CARGO_BIN_EXE_toolgate")])
        .current_dir(folder.path(""))
        .env_clear()
        .env("HOME", folder.path("home"))
        .output()
        .unwrap();
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(reply["decision"] == "deny" && reply["reason"].as_str().unwrap().contains("SIGXFSZ"), "{reply}");
}
