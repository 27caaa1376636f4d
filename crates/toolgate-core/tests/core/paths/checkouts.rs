//! A rule about a path in the workspace holds in the project's other checkouts.

use serde_json::json;

use crate::support::Gate;

const POLICY: &str = "extends: trusted\ndeny: [{ match: write(vendor/**), unless: write(vendor/NOTES) }]";

#[test]
fn only_a_worktree_stands_for_the_workspace() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [write(vendor/**), write(/ws/fixed/**)]");
    gate.expect("write", "allow", &[".claude/skills/a/vendor/b", ".claude/worktrees/a/fixed/b"]);
}

#[test]
fn a_rule_holds_in_a_worktree_of_the_workspace() {
    let mut gate = Gate::new(POLICY);
    let denied = [".claude/worktrees/a/vendor/x", ".claude/worktrees/a/.claude/worktrees/b/vendor/x"];
    gate.expect("write", "deny", &denied);
    let allowed = [
        ".claude/worktrees/a/src/vendor/x",
        ".claude/worktrees/a/vendor/NOTES",
        ".claude/worktrees/vendor",
        "docs/worktrees/a/vendor/x",
    ];
    gate.expect("write", "allow", &allowed);
    gate.expect("bash", "deny", &["cd .claude/worktrees/a && rm -r vendor", "rm -r .claude/worktrees/a"]);
    gate.expect("bash", "deny", &["touch .claude/worktrees/*/vendor/x"]);
    gate.expect("bash", "ask", &["rm -r .claude/worktrees", "touch .claude/worktrees/**/x"]);
}

#[test]
fn a_rule_holds_in_a_folder_that_an_event_adds_and_nothing_there_is_less_risky() {
    let mut gate = Gate::new(POLICY);
    gate.expect("write", "ask", &["/other/vendor/x"]);
    assert_eq!(gate.gist(json!({ "event": "workspace", "path": "../other" })), "ok");
    gate.expect("write", "deny", &["/other/vendor/x"]);
    gate.expect("write", "ask", &["/other/src/x", "/another/vendor/x"]);

    gate.reopen();
    gate.expect("write", "deny", &["/other/vendor/y"]);
}

#[test]
fn an_exception_to_an_allow_holds_in_a_worktree_too() {
    let mut gate = Gate::new("allow: [{ match: write(**), unless: write(vendor/**) }]");
    gate.expect("write", "allow", &[".claude/worktrees/a/src/x"]);
    gate.expect("write", "ask", &[".claude/worktrees/a/vendor/x"]);
}

#[test]
fn a_folder_too_many_is_refused_and_none_is_dropped() {
    let mut gate = Gate::new(POLICY);
    let mut add = |n: u32| gate.gist(json!({ "event": "workspace", "path": format!("/other/{n}") }));
    assert!((0..256).all(|n| add(n) == "ok"));
    assert_eq!([add(0), add(256)], ["ok", "error too_large"]);
    gate.expect("write", "deny", &["/other/0/vendor/x"]);
}
