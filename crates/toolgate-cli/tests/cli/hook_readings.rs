//! Calls that an agent carries out otherwise than they are written, or somewhere else.

use serde_json::{Value, json};

use crate::hook::{Agent, blocks, user_with};

fn tool(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

#[test]
fn a_skills_command_is_judged_counted_and_can_be_approved() {
    let folder = user_with("deny: [read(.env)]\nask: [run(git push)]\nlimits: [{ match: run(make), max: 1 }]");
    let claude = Agent::new(&folder, "claude", &[]);
    let skill = |id: u32, line| {
        let mut fields = claude.command(line);
        fields["tool_use_id"] = format!("toolu_1:preamble-{id}").into();
        claude.send("PreSkillShellCommand", fields)
    };
    assert_eq!(skill(0, "cat .env").json()["hookSpecificOutput"]["hookEventName"], "PreSkillShellCommand");
    assert_eq!([skill(1, "make").verdict(), skill(2, "make").verdict()], ["none", "deny"]);
    let asked = skill(3, "git push");
    assert_eq!(asked.verdict(), "deny");
    folder.run(&["approve", asked.token()]);
    assert_eq!([skill(4, "git push").verdict(), skill(5, "git push").verdict()], ["allow", "deny"]);
}

#[test]
fn a_file_that_a_skill_attaches_is_a_read() {
    let folder = user_with("deny: [read(.env), 'read(a b)']");
    let folder = ["work/.env", "work/a b", "home/.env"].iter().fold(folder, |folder, file| folder.with(file, ""));
    let mut claude = Agent::new(&folder, "claude", &["--only-gate"]);
    for (name, file, text, verdict) in [
        ("a", "work/.claude/skills/a/SKILL.md", "@.env", "deny"),
        ("/b", "home/.claude/skills/b/SKILL.md", "See\n@~/.env#L1-2.", "deny"),
        ("git:c", "work/.claude/commands/git/c.md", "See @\"a b\", too", "deny"),
        ("e", "work/.claude/skills/other/SKILL.md", "---\r\nname: 'e' # short\r\n---\r\n@.env", "deny"),
        ("d", "home/.claude/commands/d.md", "See @src/a.rs and @absent/.env; mail me@.env", "allow"),
    ] {
        std::fs::create_dir_all(folder.path(file).parent().unwrap()).unwrap();
        std::fs::write(folder.path(file), text).unwrap();
        assert_eq!(claude.call(tool("Skill", json!({ "skill": name }))).verdict(), verdict, "{text}");
    }
}

#[test]
fn rules_hold_in_an_added_folder_and_in_a_worktree_elsewhere() {
    let folder = user_with("deny: [write(vendor/**)]")
        .with("tree/.git", "gitdir: /repo/.git/worktrees/tree\n")
        .with("module/.git", "gitdir: /repo/.git/modules/module\n");
    let mut claude = Agent::new(&folder, "claude", &[]);
    let write =
        |claude: &mut Agent, file| claude.call(tool("Write", json!({ "file_path": folder.path(file) }))).verdict();
    assert_eq!(write(&mut claude, "added/vendor/a"), "none");

    claude.send("DirectoryAdded", json!({ "directory": folder.path("added"), "source": "slash_command" }));
    let response = json!({ "worktreePath": folder.path("made") });
    claude.send("PostToolUse", json!({ "tool_name": "EnterWorktree", "tool_response": response }));
    for cwd in ["tree/src", "module"] {
        claude.call(json!({ "tool_name": "TodoWrite", "cwd": folder.path(cwd) }));
    }
    let files = ["added/vendor/a", "made/vendor/a", "tree/vendor/a", "added/a", "module/vendor/a"];
    assert_eq!(files.map(|file| write(&mut claude, file)), ["deny", "deny", "deny", "none", "none"]);
}

#[test]
fn a_workspace_inside_a_repository_is_the_same_folder_of_a_worktree() {
    let folder = user_with("deny: [write(vendor/**)]")
        .with("work/.git/HEAD", "")
        .with("tree/.git", "gitdir: /repo/.git/worktrees/tree\n");
    let mut codex = Agent::new(&folder, "codex", &[]);
    let mut touch_in = |cwd| {
        let mut fields = codex.command("touch vendor/a");
        fields["cwd"] = json!(folder.path(cwd));
        codex.call(fields).verdict()
    };
    assert_eq!(["work/src", "tree/src", "tree", "work"].map(&mut touch_in), ["deny", "deny", "none", "none"]);
}

#[test]
fn leaving_the_sandbox_and_discarding_a_worktree_are_never_waved_through() {
    let unboxed = tool("Bash", json!({ "command": "ls", "dangerouslyDisableSandbox": true }));
    let discard = tool("ExitWorktree", json!({ "action": "remove", "discard_changes": true }));
    for (policy, options, call, verdict) in [
        ("extends: trusted", &["--only-gate"][..], &unboxed, "ask"),
        ("extends: full-auto", &["--only-gate"], &unboxed, "none"),
        ("extends: trusted", &[], &unboxed, "none"),
        ("extends: trusted", &[], &discard, "ask"),
        ("extends: trusted", &[], &tool("ExitWorktree", json!({ "action": "keep" })), "none"),
    ] {
        let folder = user_with(policy);
        assert_eq!(Agent::new(&folder, "claude", options).call(call.clone()).verdict(), verdict, "{policy} {call}");
    }
}

#[test]
fn a_server_is_known_by_the_name_that_its_user_gave_it() {
    for (name, rule, call) in [
        (
            "claude",
            "plugin:db/drop",
            json!({ "tool_name": "mcp__plugin_db__drop", "mcp_server": { "name": "plugin:db" } }),
        ),
        (
            "claude",
            "plugin_db/drop",
            json!({ "tool_name": "mcp__plugin_db__drop", "mcp_server": { "name": "plugin:db" } }),
        ),
        ("claude", "a__b/c__d", json!({ "tool_name": "mcp__a__b__c__d", "mcp_server": { "name": "a__b" } })),
        ("codex", "my--db/drop", json!({ "tool_name": "mcp__my__db__drop" })),
    ] {
        let folder = user_with(&format!("deny: ['tool({rule})']"));
        assert_eq!(Agent::new(&folder, name, &[]).call(call).verdict(), "deny", "{rule}");
    }
}

#[cfg(unix)]
#[test]
fn gemini_has_the_line_judged_that_it_really_runs() {
    let folder = user_with("deny: [write(vendor/**)]\nlimits: [{ match: run(make), max: 1 }]");
    let mut gemini = Agent::new(&folder, "gemini", &[]);
    for (line, verdict) in [
        ("bash -c touch vendor/a", "deny"),
        ("/bin/SH -C touch vendor/a", "deny"),
        ("BASH -c 'touch vendor/a'", "deny"),
        ("sh -c \"bash -c touch vendor/a\"", "deny"),
        ("cmd.exe /d /c touch vendor/a", "deny"),
        ("'cmd' /c \"touch vendor/a\"", "deny"),
        ("cmd /c \"echo \"\"'\"\"; touch vendor/a; \"\"'\"\"\"", "deny"),
        ("\u{a0}touch vendor/a", "deny"),
        ("bash -c touch a", "none"),
        ("bash -c \"echo \\\"a b\\\" > a\" && echo \"done\"", "none"),
        ("bash -c 'touch a' vendor/a", "none"),
        ("echo bash -c touch vendor/a", "none"),
        // It is one command, and counts once.
        ("bash -c 'make'", "none"),
    ] {
        assert_eq!(gemini.shell(line).verdict(), verdict, "{line}");
    }
    for line in [
        "bash -c \"# a\\\ntouch vendor/a\"",
        r#"bash -c "echo ${A:-;touch vendor/a}""#,
        r#"bash -c "echo "*'"; touch vendor/a; "'"""#,
    ] {
        blocks("gemini", gemini.shell(line), "use single quotes");
    }
}

#[test]
fn gemini_has_the_file_judged_that_it_really_opens() {
    let folder = user_with("deny: [write(vendor/**), read(.env), read(private/**)]");
    let files = ["vendor/lib/only.rs", "vendor/@types/t.ts", "@types/x", "types/t.ts", ".env", "private/a"];
    let folder = files.iter().fold(folder, |folder, file| folder.with(&format!("work/{file}"), ""));
    let folder = folder.with("work/src/twice.rs", "").with("work/lib/twice.rs", "");
    let mut gemini = Agent::new(&folder, "gemini", &[]);
    let replace = |path| tool("replace", json!({ "file_path": path, "old_string": "a" }));
    let many = |glob| tool("read_many_files", json!({ "include": ["src/a.rs", glob] }));
    let resource = format!("files:file://{}", folder.path("work/.env").display());
    for (call, said) in [
        (replace("only.rs"), "vendor/**"),
        (replace("ib/only.rs"), "vendor/**"),
        (replace("@types/t.ts"), "vendor/**"),
        (replace("twice.rs"), "absolute path"),
        (replace("%2576endor/lib/only.rs"), "absolute path"),
        (replace("a.rs"), ""),
        (tool("replace", json!({ "file_path": "only.rs", "old_string": "" })), ""),
        (tool("write_file", json!({ "file_path": "@/%76endor/a" })), "vendor/**"),
        (tool("read_file", json!({ "file_path": ".e\u{0}nv" })), ".env"),
        (tool("read_file", json!({ "file_path": "@src/a.rs" })), ""),
        (many("src/**/.en*"), ".env"),
        (many("priv*/a"), "private/**"),
        (many("src/**/*.rs"), ""),
        (tool("read_mcp_resource", json!({ "uri": resource })), ".env"),
        (tool("read_mcp_resource", json!({ "uri": "note://a/.env" })), ""),
    ] {
        let ran = gemini.call(call.clone());
        let verdict = if said.is_empty() { "none" } else { "deny" };
        assert!(ran.verdict() == verdict && ran.stdout.contains(said), "{call}: {ran:?}");
    }
}
