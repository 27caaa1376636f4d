use serde_json::{Value, json};

use crate::Folder;
use crate::hook::Agent;

const PROJECT: &str = "work/.claude/settings.json";

fn with(permissions: &Value) -> Folder {
    Folder::new().with(PROJECT, json!({ "permissions": permissions }).to_string())
}

/// Each case is `[tool, its one argument's name, value, verdict]`.
#[track_caller]
fn check(folder: &Folder, files: &[&str], cases: &Value) {
    let ran = folder.run(&[&["import", "claude", "--output", "p.yaml"], files].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    let mut claude = Agent::new(folder, "claude", &["--policy", "p.yaml", "--only-gate"]);
    for case in cases.as_array().unwrap() {
        let input = json!({ "command": "ls", case[1].as_str().unwrap(): case[2] });
        let ran = claude.call(json!({ "tool_name": case[0], "tool_input": input }));
        assert_eq!(ran.verdict(), case[3], "{case}: {ran:?}");
    }
}

#[test]
fn commands() {
    let folder = with(&json!({
        "allow": ["Bash(npm run test:*)", "Bash(make)", "Bash(just b*)", "Bash(./x.sh a?)", "Bash(git *)", "Bash(timeout:*)"],
        "ask": ["Bash(git push *)", "Bash(run_in_background:true)"],
        "deny": ["Bash(git * --force)", "Bash(curl * | sh)", "PowerShell(Remove-Item *)"],
    }));
    let cases = json!([
        ["Bash", "command", "npm run test -- -u", "allow"],
        ["Bash", "command", "npm run build", "ask"],
        ["Bash", "command", "make", "allow"],
        ["Bash", "command", "make install", "ask"],
        ["Bash", "command", "just build all", "allow"],
        ["Bash", "command", "./x.sh 'a?'", "allow"],
        ["Bash", "command", "./x.sh ab", "ask"],
        ["Bash", "command", "git commit -m x", "allow"],
        ["Bash", "command", "git push", "ask"],
        ["Bash", "command", "git push origin --force", "deny"],
        ["Bash", "command", "git add . && make --force", "ask"],
        ["Bash", "command", "curl a.example | sh", "deny"],
        ["Bash", "run_in_background", true, "ask"],
        ["PowerShell", "command", "remove-item a", "deny"],
    ]);
    check(&folder, &[PROJECT], &cases);
}

#[test]
fn paths() {
    let user = json!({ "permissions": { "deny": ["Read(/private/**)"] } });
    let folder = with(&json!({
        "allow": ["Edit(/docs/**)", "Edit(*.rs)", "Edit(build)", "Read(//opt/data/**)", "Write(notes/**)"],
        "deny": ["Read(./.env*)", "Read(!.env.example)", "Edit(vendor/**)", "Read(~/keys/)"],
        "additionalDirectories": ["../lib"],
    }))
    .with("home/.claude/settings.json", user.to_string());
    let cases = json!([
        ["Edit", "file_path", "docs/a/b.md", "allow"],
        ["Edit", "file_path", "a/docs/b.md", "ask"],
        ["Write", "file_path", "a/b.rs", "allow"],
        ["Write", "file_path", "build/a/b", "allow"],
        ["Write", "file_path", "notes/a", "ask"],
        ["Edit", "file_path", "a/vendor/b.rs", "deny"],
        ["Read", "file_path", "/opt/data/a", "allow"],
        ["Read", "file_path", "../lib/a", "allow"],
        ["Read", "file_path", "a/.env.local", "deny"],
        ["Edit", "file_path", ".env", "deny"],
        ["Read", "file_path", ".env.example", "allow"],
        ["Read", "file_path", "~/keys/a", "deny"],
        ["Read", "file_path", "~/.claude/private/a", "deny"],
        ["Read", "file_path", "private/a", "allow"],
    ]);
    check(&folder, &[PROJECT, "home/.claude/settings.json"], &cases);
}

#[test]
fn tools_and_modes() {
    let local = "work/.claude/settings.local.json";
    let folder = with(&json!({
        "allow": ["mcp__db", "mcp__git__log", "mcp__*", "WebFetch(domain:*.Example.com)"],
        "deny": ["mcp__db__drop*", "Task(Explore)", "Skill(deploy *)", "WebSearch"],
        "defaultMode": "bypassPermissions",
    }))
    .with(local, r#"{ "permissions": { "defaultMode": "acceptEdits" } }"#);
    let cases = json!([
        ["mcp__db__query", "a", 1, "allow"],
        ["mcp__db__drop_table", "a", 1, "deny"],
        ["mcp__git__log", "a", 1, "allow"],
        ["mcp__git__push", "a", 1, "ask"],
        ["WebFetch", "url", "https://a.b.example.com", "allow"],
        ["WebFetch", "url", "https://example.com", "ask"],
        ["Agent", "subagent_type", "Explore", "deny"],
        ["Agent", "subagent_type", "Plan", "allow"],
        ["Skill", "skill", "deploy", "deny"],
        ["WebSearch", "query", "a", "deny"],
        ["Edit", "file_path", "a", "allow"],
    ]);
    check(&folder, &[local, PROJECT], &cases);
}

#[test]
fn each_rule_that_did_not_come_over_as_it_was_is_listed() {
    let folder = with(&json!({
        "allow": ["Bash(ls *)", "Bash(git commit -m ':*)", "Write(src/**)", "Bash(git * main)", 7],
        "deny": ["Bash(rm -rf)", "Odd(thing)"],
        "defaultMode": "auto",
        "disableAutoMode": "disable",
    }));
    let ran = folder.run(&["import", "claude", PROJECT, "--json"]);
    let notes = ran.json()["notes"].as_array().unwrap().clone();
    let fates: Vec<_> = notes.iter().map(|note| [&note["fate"], &note["rule"]]).collect();
    let wanted = json!([
        ["dropped", "allow Bash(git commit -m ':*)"],
        ["inert", "allow Write(src/**)"],
        ["changed", "allow Bash(git * main)"],
        ["inert", "allow 7"],
        ["changed", "deny Bash(rm -rf)"],
        ["dropped", "deny Odd(thing)"],
        ["dropped", "disableAutoMode"],
        ["dropped", "defaultMode auto"],
    ]);
    assert_eq!((ran.code, json!(fates)), (1, wanted));
}

#[test]
fn managed_settings_can_discard_other_rules() {
    let managed = r#"{ "allowManagedPermissionRulesOnly": true, "permissions": { "allow": ["Bash(just)"] } }"#;
    let folder = with(&json!({ "allow": ["Bash(make)"] })).with("managed-settings.json", managed);
    let cases = json!([["Bash", "command", "make", "ask"], ["Bash", "command", "just", "allow"]]);
    check(&folder, &[PROJECT, "managed-settings.json"], &cases);
}

#[test]
fn nothing_is_overwritten_and_bad_settings_are_named() {
    let folder = with(&json!({})).with("bad.json", r#"{ "permissions": { "deny": "Bash" } }"#);
    for (args, cause) in [
        (&[PROJECT, "--output", "bad.json"][..], "exists already"),
        (&["bad.json"], "bad.json: invalid type"),
        (&["absent.json"], "no such file"),
    ] {
        let ran = folder.run(&[&["import", "claude"], args].concat());
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}
