//! Paths, URLs and conditions, in spellings beyond the reported cases.

use serde_json::{Value, json};

use crate::support::{Gate, gist, layered};

#[test]
fn a_deny_meets_every_spelling_of_a_path() {
    let mut gate =
        Gate::new("extends: full-auto\ndeny: [read(keys/**), read(~/.ssh), read(*.pem), read(conf/*/db.yml)]");
    let denied = [
        "keys",
        "./keys//a",
        "/ws/x/../keys/a",
        "../ws/keys/a",
        "~/.ssh/id",
        "/home/dev/.ssh",
        "/tmp/.a.pem",
        "x.pem/y",
        "conf/prod/db.yml",
        "file:///ws/keys/%61",
    ];
    gate.expect("read", "deny", &denied);
    gate.expect(
        "read",
        "allow",
        &["keystore/a", "src/keys/a", "~/.sshx", "a.pem.txt", "conf/a/b/db.yml", "", "~$draft.docx", "$id.tsx"],
    );
    gate.expect("read", "ask", &["~root/.ssh/id", "$HOME/.ssh/id", "keys\0", "/proc/self/cwd/keys/a", " keys/a"]);
    gate.expect("web", "deny", &["file:///ws/keys/a"]);
}

#[test]
fn globs_and_recursion_meet_what_they_may_hold() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [read(keys/**), read(.env), write(db/main.db)]");
    gate.expect("bash", "deny", &["grep -r x .", "grep -r x /", "cat keys/*", "rm -r db", "cp -r keys /tmp/k"]);
    gate.expect(
        "bash",
        "ask",
        &["cat k*/a", "cat .e??", "cat /w*/keys/a", "rm db/*.db", "cat .*/x", "find src -type f -exec cat {} +"],
    );
    gate.expect(
        "bash",
        "allow",
        &["grep -r x src", "cat src/*", "rm db/*.log", "ls", "find src -name '*.py' -exec cat {} +"],
    );
}

#[test]
fn a_hosts_expansion_settles_a_glob() {
    let mut gate = Gate::new("deny: [read(*.pem)]");
    let mut cat = |fields| gist(&gate.call("bash", json!({ "command": "cat src/*" }), fields));
    assert_eq!(cat(json!({})), "ask unresolved");
    assert_eq!(cat(json!({ "globs": { "/ws/src/*": ["/ws/src/a.rs"] } })), "allow below_threshold");
    assert_eq!(cat(json!({ "globs": { "/ws/src/*": ["/ws/src/a.rs", "/ws/src/k.pem"] } })), "deny deny_rule");
    assert_eq!(cat(json!({ "links": { "/ws/src/a": "/etc/k.pem" } })), "deny deny_rule");
}

#[test]
fn links_are_followed_as_the_kernel_follows_them() {
    let read = |path: &str, links: Value| {
        gist(&Gate::new("deny: [read(keys/**)]").call("read", json!({ "path": path }), json!({ "links": links })))
    };
    assert_eq!(read("a/b", json!({ "/ws/a": "c", "/ws/c": "./keys" })), "deny deny_rule");
    assert_eq!(read("a/../x", json!({ "/ws/a": "/etc/ssl" })), "ask risk_threshold");
    assert_eq!(read("keys/x", json!({ "/ws/keys": "/ws/src" })), "deny deny_rule");
    assert_eq!(read("/mnt/k/x", json!({ "/ws/keys": "/mnt/k" })), "deny deny_rule");
    assert_eq!(read("a", json!({ "/ws/a": "b", "/ws/b": "a" })), "ask unresolved");
    assert_eq!(read("a", json!({ "/ws": "/private/ws" })), "allow below_threshold");
    assert_eq!(read("/private/ws/keys/a", json!({ "/ws": "/private/ws" })), "deny deny_rule");
    assert_eq!(read("a", json!({ "/ws": "/z/ws", "/ws/a": "/etc/passwd" })), "ask risk_threshold");
    assert_eq!(
        read("a/b", json!({ "/ws/a": "/ws/../z", "/z": "/ws/y", "/ws/y/b": "/etc/passwd" })),
        "ask risk_threshold"
    );
}

#[test]
fn a_host_is_told_which_paths_to_look_up() {
    let gate = Gate::new("deny: [read(~/.ssh/**)]").context(json!({ "protected": ["gate.yaml"] }));
    let call = json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": "cd src && cat ../a *.rs" } });
    let named = gate.session.paths(&call.to_string().parse().unwrap()).unwrap();
    assert_eq!(named.paths, ["/home/dev", "/home/dev/.ssh", "/ws", "/ws/gate.yaml", "/ws/src", "/ws/src/../a"]);
    assert_eq!(named.globs, ["/ws/src/*.rs"]);
}

#[test]
fn windows_has_many_names_for_one_file() {
    let context = json!({ "platform": "windows", "workspace": r"D:\Proj", "home": r"C:\Users\dev" });
    let mut gate =
        Gate::new("extends: trusted\ndeny: [read(.env), read(pay/**), 'read(C:\\Keys\\**)']").context(context);
    let denied = [
        ".ENV",
        ".env.",
        ".env ::$DATA",
        r"src\..\PAY\a",
        r"\proj\pay\a",
        r"\\?\D:\Proj\pay\a",
        "/d/proj/pay/a",
        "c:/keys/a",
        "file:///D:/proj/pay/a",
        "/mnt/d/proj/pay/a",
    ];
    gate.expect("read", "deny", &denied);
    gate.expect(
        "read",
        "ask",
        &[
            r"PAYROL~1\a",
            r"C:pay\a",
            r".. \a",
            r"\\host\d$\Proj\pay\a",
            r"\\host\share\a",
            r"..\..\..\other",
            r"~\notes",
        ],
    );
    gate.expect("read", "allow", &[r"src\a.rs", r"d:\PROJ\a"]);
}

#[test]
fn with_no_workspace_relative_paths_are_inside_one() {
    let mut gate = Gate::new("deny: [read(~/.ssh/**)]").context(json!({ "workspace": null, "home": null }));
    gate.expect("read", "allow", &["a", "src/../b"]);
    gate.expect("read", "ask", &["../a", "/etc/hosts", "~/notes"]);
    gate.expect("read", "deny", &["~/.ssh/id"]);
    assert_eq!(gate.tool("read", json!({ "path": "/home/dev/.ssh/id" })), "ask unresolved");
}

#[test]
fn only_an_allow_that_names_a_critical_place_covers_it() {
    let broad = "extends: auto\nallow: [write(**), write(~/**), tool(write), tool(bash), run(cp *), run(rm *)]";
    let mut gate = Gate::new(broad);
    gate.expect(
        "write",
        "ask",
        &[".git/config", "sub/.git/hooks/x", "~/.zshrc", ".claude/settings.json", "/etc/sudoers"],
    );
    gate.expect(
        "bash",
        "ask",
        &["cp a .git/hooks/", "cp .bashrc ~", "rm -rf .", "rm -rf *", "rm -rf ~/", "rm -rf /", "rm -rf .g*"],
    );
    gate.expect("bash", "allow", &["rm -rf build/*", "rm *", "cp a .gitignore"]);
    gate.expect("write", "allow", &[".claude/worktrees/a/b.rs", "~/.claude/plans/a.md"]);
    gate.expect("write", "ask", &[".claude/worktrees/a/.claude/settings.json", ".claude/agents/a.md"]);
    Gate::new("allow: [write(.git/hooks/*)]").expect("write", "allow", &[".git/hooks/pre-push"]);
    Gate::new("extends: trusted").context(json!({ "workspace": "/ws/.claude/worktrees/a" })).expect(
        "write",
        "allow",
        &["a.rs"],
    );
}

#[test]
fn the_gates_own_files_and_commands_are_protected_under_every_profile() {
    let mut gate = Gate::new("extends: full-auto\nallow: [write(gate.yaml)]")
        .context(json!({ "protected": ["gate.yaml", "~/.state"] }));
    for command in [
        "echo > gate.yaml",
        "rm -r ~",
        "sqlite3 ~/.state/db",
        "mv *.yaml /tmp",
        "tee \"$F\"",
        "env /bin/toolgate approve 1",
        "toolgate fleet lift --store gate.db",
        "eval \"$X\"",
    ] {
        assert_eq!(gate.bash(command), "ask protected", "{command}");
    }
    gate.expect(
        "bash",
        "allow",
        &[
            "cat gate.yaml",
            "toolgate check gate.yaml",
            "make \"$TARGET\"",
            "touch other.yaml",
            "find . -name '*.pyc' -delete",
        ],
    );
    assert_eq!(Gate::new("extends: full-auto").bash("toolgate allow 'run(*)'"), "ask protected");
}

#[test]
fn a_search_by_name_reaches_a_protected_file_only_by_its_name_and_a_folder_by_any() {
    let protecting = |paths| Gate::new("extends: full-auto").context(json!({ "protected": paths }));
    let mut gate = protecting(json!(["gate.yaml", "developer", "conf/more.yaml"]));
    for name in ["'*.pyc' -delete", ".DS_Store -delete", "__pycache__ -exec rm -rf {} +", "conf -delete"] {
        assert_eq!(gate.bash(&format!("find . -name {name}")), "allow auto_approve", "{name}");
    }
    for name in ["'*.yaml' -delete", "GATE.yaml -delete", "'dev*' -delete", "conf -exec rm -rf {} +"] {
        assert_eq!(gate.bash(&format!("find . -name {name}")), "ask protected", "{name}");
    }
    for folder in ["state", "policies.d", "developer"] {
        assert_eq!(protecting(json!([folder])).bash("find . -name '*.pyc' -delete"), "ask protected", "{folder}");
    }
}

#[test]
fn hosts_are_compared_as_parsed() {
    let mut gate = Gate::new(
        "extends: full-auto\ndeny: [fetch(evil.example), fetch(127.0.0.1), fetch(bücher.example), fetch(a.example/admin)]",
    );
    let denied = [
        "HTTP://EVIL.example.:8080",
        "https://u:p@evil.example",
        "https://evil%2eexample",
        "https://ｅvil.example",
        "http://0x7f.1/",
        "http://2130706433",
        "http://[::ffff:127.0.0.1]",
        "https://xn--bcher-kva.example",
        "https://a.example/x/../%41dmin/y",
    ];
    gate.expect("web", "deny", &denied);
    gate.expect(
        "web",
        "allow",
        &["https://www.evil.example", "https://a.example/administrator", "https://good.example/evil.example"],
    );
    gate.expect(
        "web",
        "ask",
        &[
            "evil.example",
            "https://a.example/x%2f..%2fadmin",
            "https://a.example/admin;x",
            r"https://good.example\@evil.example",
            "https://good.example\n.evil.example",
        ],
    );
    gate.expect("bash", "deny", &["curl evil.example", "wget -q https://evil.example/x"]);
    gate.expect("bash", "ask", &["cd src && python get.py https://evil.example"]);

    let mut gate = Gate::new("allow: ['fetch(https://api.example:8443/v1/**)']");
    gate.expect("web", "allow", &["https://api.example:8443/v1/a/b?c"]);
    gate.expect(
        "web",
        "ask",
        &[
            "http://api.example:8443/v1/a",
            "https://api.example/v1/a",
            "https://api.example:8443/v1/../v2",
            "https://api.example:8443/v1/..%2fv2",
        ],
    );
}

#[test]
fn conditions_hold_fail_or_stay_open() {
    for (when, args, verdict) in [
        ("a: { eq: 5 }", json!({ "a": "5.0" }), "deny"),
        ("a: { eq: '7' }", json!({ "a": "007" }), "allow"),
        ("a: { eq: 9007199254740993 }", json!({ "a": 9_007_199_254_740_992_u64 }), "allow"),
        ("a: { eq: null }", json!({}), "allow"),
        ("a: { eq: null }", json!({ "a": null }), "deny"),
        ("a: { eq: true }", json!({ "a": "True" }), "ask"),
        ("a: { eq: prod }", json!({ "a": ["prod"] }), "ask"),
        ("a: { eq: [1, $one] }", json!({ "a": [1, 1] }), "deny"),
        ("a: { eq: $$x }", json!({ "a": "$x" }), "deny"),
        ("a: { not: { eq: 1 } }", json!({}), "deny"),
        ("a.b.1: { gte: 2, lt: 3 }", json!({ "a": { "b": [0, 2] } }), "deny"),
        ("a.b.1: { gte: 2, lt: 3 }", json!({ "a": { "b": [0, 3] } }), "allow"),
        ("a: { lte: $one }", json!({ "a": " 1e0 " }), "deny"),
        ("a: { gt: 1 }", json!({ "a": "Infinity" }), "ask"),
        ("a: { gt: 1 }, b: { eq: 1 }", json!({ "b": 2 }), "allow"),
        ("a: { in: $missing }", json!({ "a": 1 }), "ask"),
        ("a: { in: [2, $one] }", json!({ "a": 1 }), "deny"),
        ("a: { glob: '*@{a,b}.example' }", json!({ "a": "x@b.example" }), "deny"),
        ("a: { glob: 'src/*' }", json!({ "a": "/src/a" }), "allow"),
        ("a: { matches: '(?i)drop\\s' }", json!({ "a": "x; DROP t" }), "deny"),
        ("a: { matches: x }", json!({ "a": { "x": 1 } }), "ask"),
        ("a: { glob: '/etc/**' }", json!({ "a": "/x/../etc/a" }), "ask"),
        ("a: { glob: '*@b.example' }", json!({ "a": "a/b@b.example" }), "ask"),
        ("a.b: { eq: 1 }", json!({ "a": [{ "b": 1 }] }), "ask"),
        ("a: { eq: true }", json!({ "a": 1 }), "ask"),
        ("a: { exists: false }", json!({ "a": 0 }), "allow"),
        ("a: { any: { gt: 5 } }", json!({ "a": [1, 6] }), "deny"),
        ("a: { any: { gt: 5 } }", json!({ "a": 6 }), "deny"),
        ("a: { all: { gt: 5 } }", json!({ "a": [1, 6] }), "allow"),
        ("$facts.v: { eq: 1 }", json!({ "$facts": { "v": 2 }, "$facts.v": 2 }), "ask"),
    ] {
        let policy = format!("extends: full-auto\ndeny: [{{ match: tool(refund), when: {{ {when} }} }}]");
        let mut gate = Gate::new(&policy).context(json!({ "vars": { "one": 1 } }));
        assert_eq!(gate.call("refund", args.clone(), json!({}))["decision"], verdict, "{when} on {args}");
    }
}

#[test]
fn an_allow_with_a_condition_needs_it_proven() {
    let mut gate =
        Gate::new("allow: [{ match: tool(refund), when: { to: { all: { glob: '*@a.example' } }, n: { lt: 5 } } }]");
    assert_eq!(gate.tool("refund", json!({ "to": ["x@a.example"], "n": 1 })), "allow allow_rule");
    assert_eq!(gate.tool("refund", json!({ "to": ["x@a.example"] })), "ask risk_threshold");
    assert_eq!(gate.tool("refund", json!({ "recipient": "x@b.example", "n": 1 })), "ask risk_threshold");
}

#[test]
fn descriptions_cover_patches_directories_and_other_dialects() {
    let tools = "tools: { patch: { patches: text }, sh: { runs: argv, cwd: dir }, grep: { reads: path?, recursive: true }, ps: { runs: line, dialect: powershell } }";
    let mut gate =
        Gate::from(&layered(&[("p", &format!("extends: trusted\ndeny: [write(db/**), read(db/**)]\n{tools}"))]));
    for (tool, args, expected) in [
        ("patch", json!({ "text": "*** Begin Patch\n*** Update File: a.rs\n*** End Patch" }), "allow below_threshold"),
        ("patch", json!({ "text": "*** Update File: a.rs\n*** Move to: db/a\n" }), "deny deny_rule"),
        ("patch", json!({ "text": "--- /dev/null\n+++ b/db/a\n@@" }), "deny deny_rule"),
        ("patch", json!({ "text": "not a patch" }), "ask unresolved"),
        ("sh", json!({ "argv": ["cat", "a"], "dir": "db" }), "deny deny_rule"),
        ("sh", json!({ "argv": ["cat", 1] }), "deny invalid_arguments"),
        ("grep", json!({}), "deny deny_rule"),
        ("grep", json!({ "path": ["src", "docs"] }), "allow below_threshold"),
        ("ps", json!({ "line": "Get-ChildItem" }), "allow below_threshold"),
        ("ps", json!({ "line": "ri a" }), "ask unresolved"),
    ] {
        assert_eq!(gate.tool(tool, args.clone()), expected, "{tool} {args}");
    }
}

#[test]
fn a_call_with_too_many_effects_is_never_waved_through() {
    let mut paths = vec![json!("a"); 20_000];
    paths.push(json!(".env"));
    assert_eq!(
        Gate::new("extends: full-auto\ndeny: [read(.env)]").tool("read", json!({ "path": paths })),
        "ask unresolved"
    );
}

#[test]
fn an_exception_reaches_as_far_as_its_rule_within_the_workspace() {
    let mut gate = Gate::new("deny: [{ match: read(.env*), unless: [read(.env.example)] }]");
    gate.expect("read", "allow", &["api/.env.example"]);
    gate.expect("read", "deny", &["/srv/.env.example", ".env.example/../.env"]);

    let mut gate = Gate::new("deny: [{ match: run(*), unless: [run(ls *)] }]");
    gate.expect("bash", "allow", &["timeout 5 ls", "bash -c ls"]);
    gate.expect("bash", "deny", &["timeout 5 cat a", "ls; pwd", "sudo ls", "echo $(ls)"]);
}

#[test]
fn an_allow_covers_a_folder_only_if_it_says_so_and_no_word_that_backs_out() {
    let mut gate = Gate::new("allow: [write(out/), write(docs), run(docker pull acme/*)]");
    gate.expect("write", "allow", &["out/a/b"]);
    gate.expect("write", "ask", &["docs/a"]);
    gate.expect("bash", "allow", &["docker pull acme/x"]);
    gate.expect("bash", "ask", &["docker pull evil/../acme/x"]);
}
