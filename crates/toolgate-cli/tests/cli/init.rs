use std::fs;

use serde_json::{Value, json};

use crate::Folder;
use crate::hook::{Agent, user_with};

const SETTINGS: &str = r#"{
    // Mine.
    "zoom": 1.50,
    "hooks": {
        "PreToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "lint" }] }
        ]
    },
    "alpha": "\u00e9"
}
"#;

fn read(folder: &Folder, file: &str) -> String {
    fs::read_to_string(folder.path(file)).unwrap()
}

#[test]
fn the_starter_is_clean_passes_its_tests_and_is_trusted() {
    let folder = Folder::new().with("work/a", "");
    assert!(folder.command(&["init"]).current_dir(folder.path("work")).output().unwrap().status.success());
    for args in [&["check", "--strict", "work/toolgate.yaml"][..], &["test", "work/toolgate.yaml"]] {
        let ran = folder.run(args);
        assert_eq!(ran.code, 0, "{ran:?}");
    }
    assert_eq!(Agent::new(&folder, "claude", &["--only-gate"]).shell("git add a").verdict(), "allow");
}

#[test]
fn the_hook_goes_in_once_and_comes_out_without_a_trace() {
    for (agent, file) in
        [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")]
    {
        let folder = Folder::new().with(file, SETTINGS).with("toolgate.yaml", "# Mine.\n{}");
        let init = |more: &[&str]| folder.run(&[&["init", "--hook", agent], more].concat()).stdout;
        assert!(init(&["--dry-run"]).contains(&format!("hook {agent}")));
        assert_eq!(read(&folder, file), SETTINGS);

        init(&[]);
        let hooked = read(&folder, file);
        assert!(init(&[]).starts_with("Nothing to change."));
        assert_eq!(read(&folder, file), hooked);
        init(&["--only-gate"]);
        assert_eq!(read(&folder, file).replace(" --only-gate", ""), hooked);

        init(&["--undo"]);
        assert_eq!([read(&folder, file), read(&folder, "toolgate.yaml")], [SETTINGS, "# Mine.\n{}"]);
    }
}

#[test]
fn new_settings_block_on_failure_and_go_when_undone() {
    let folder = Folder::new();
    folder.run(&["init", "--user", "--hook", "claude"]);
    let settings: Value = read(&folder, "home/.claude/settings.json").parse().unwrap();
    assert_eq!(settings["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"], json!("block"));
    assert!(folder.path("home/.config/toolgate/policy.yaml").exists());
    folder.run(&["init", "--user", "--hook", "claude", "--undo"]);
    assert!(!folder.path("home/.claude/settings.json").exists());
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    for settings in ["{ \"a\": ", "[]", "{ \"hooks\": [] }", "{ \"hooks\": { \"PostToolUse\": 1 } }"] {
        let folder = Folder::new().with(".claude/settings.json", settings);
        let ran = folder.run(&["init", "--hook", "claude"]);
        assert!(ran.code == 2 && ran.stderr.contains("settings.json"), "{ran:?}");
        assert_eq!(read(&folder, ".claude/settings.json"), settings);
        assert!(!folder.path("toolgate.yaml").exists());
    }
}

#[test]
fn a_policy_that_is_there_gains_no_trust_and_its_idle_settings_are_named() {
    let folder = Folder::new().with("toolgate.yaml", "safeguards: { max_children: 2 }");
    let said = folder.run(&["init", "--hook", "gemini"]).stdout;
    assert!(said.contains("`max_children` is not enforced") && said.contains("toolgate trust"), "{said}");
}

#[cfg(unix)]
#[test]
fn linked_settings_stay_linked_and_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().with("dotfiles.json", "{}").with(".claude/a", "");
    fs::set_permissions(folder.path("dotfiles.json"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("../dotfiles.json", folder.path(".claude/settings.json")).unwrap();
    folder.run(&["init", "--hook", "claude"]);
    assert!(read(&folder, "dotfiles.json").contains("hook claude"));
    assert_eq!(folder.path("dotfiles.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_hook_from_an_earlier_init_works_and_its_user_is_told_to_renew_it() {
    for (name, file, event, lack) in [
        ("claude", "home/.claude/settings.json", "PreToolUse", "PreSkillShellCommand"),
        ("codex", "home/.codex/hooks.json", "PreToolUse", "SessionStart"),
        ("gemini", "home/.gemini/settings.json", "BeforeTool", "env"),
    ] {
        let handler = json!({ "type": "command", "command": format!("toolgate hook {name} --only-gate") });
        let settings = json!({ "hooks": { event: [{ "hooks": [handler] }] } });
        let folder = user_with("deny: [run(make)]").with(file, settings.to_string());
        let mut agent = Agent::new(&folder, name, &["--only-gate"]);
        let ran = agent.shell("make");
        let cure = format!("init --hook {name} --user --only-gate");
        assert!(ran.verdict() == "deny" && ran.stdout.contains(lack) && ran.stdout.contains(&cure), "{ran:?}");

        folder.run(&Vec::from_iter(cure.split(' ')));
        let renewed: Value = read(&folder, file).parse().unwrap();
        assert_eq!(renewed["hooks"][event].as_array().unwrap().len(), 1);
        assert_eq!(agent.send("UserPromptSubmit", json!({ "session_id": "next" })).stdout, "");
    }
}

#[test]
fn settings_keep_their_byte_order_mark_and_line_ends() {
    let saved = "\u{feff}{\r\n  \"model\": \"a\"\r\n}\r\n";
    let folder = Folder::new().with(".claude/settings.json", saved);
    let settings = || fs::read_to_string(folder.path(".claude/settings.json")).unwrap();
    folder.run(&["init", "--hook", "claude"]);
    assert!(settings().starts_with("\u{feff}{\r\n") && settings().contains("PreToolUse"));
    assert!(!settings().replace("\r\n", "").contains('\n'));
    folder.run(&["init", "--hook", "claude", "--undo"]);
    assert_eq!(settings(), saved);
}
