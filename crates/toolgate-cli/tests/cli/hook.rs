//! Each agent's hook, fed the messages that the real agents send. `tests/agents` drives those themselves.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, Ran};

pub const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];

/// One session of an agent that works in the folder `work`.
pub struct Agent<'a> {
    pub folder: &'a Folder,
    pub args: Vec<&'a str>,
    calls: u32,
}

/// A folder whose user has this policy.
pub fn user_with(policy: &str) -> Folder {
    Folder::new().with("home/.config/toolgate/policy.yaml", policy).with("work/src/a.rs", "")
}

impl<'a> Agent<'a> {
    pub fn new(folder: &'a Folder, name: &'a str, options: &[&'a str]) -> Self {
        Self { folder, args: [&["hook", name], options].concat(), calls: 0 }
    }

    fn is_gemini(&self) -> bool {
        self.args[1] == "gemini"
    }

    /// `event` is Claude Code's name for it.
    pub fn message(&self, event: &str, mut fields: Value) -> String {
        let event = match (self.is_gemini(), event) {
            (true, "PreToolUse") => "BeforeTool",
            (true, "PostToolUse") => "AfterTool",
            (true, "UserPromptSubmit") => "BeforeAgent",
            _ => event,
        };
        let fields = fields.as_object_mut().unwrap();
        fields.insert("hook_event_name".into(), event.into());
        fields.entry("session_id").or_insert("s1".into());
        fields.entry("cwd").or_insert(json!(self.folder.path("work")));
        if !self.is_gemini() {
            fields.entry("tool_use_id").or_insert(format!("call-{}", self.calls).into());
        }
        json!(fields).to_string()
    }

    pub fn send(&self, event: &str, fields: Value) -> Ran {
        self.folder.feed(&self.args, self.message(event, fields))
    }

    pub fn command(&self, command: &str) -> Value {
        let tool = if self.is_gemini() { "run_shell_command" } else { "Bash" };
        let description = format!("Step {}", self.calls);
        json!({ "tool_name": tool, "tool_input": { "command": command, "description": description } })
    }

    pub fn call(&mut self, fields: Value) -> Ran {
        self.calls += 1;
        self.send("PreToolUse", fields)
    }

    pub fn shell(&mut self, command: &str) -> Ran {
        self.call(self.command(command))
    }

    /// A command that is let run, and its result. It returns the reply to the call.
    pub fn run(&mut self, command: &str, response: Value) -> Ran {
        let reply = self.shell(command);
        assert_eq!(reply.verdict(), "none");
        let mut fields = self.command(command);
        fields["tool_response"] = response;
        let ran = self.send("PostToolUse", fields);
        assert_eq!((ran.code, &*ran.stdout), (0, ""));
        reply
    }
}

impl Ran {
    /// What a hook's reply tells its agent to do.
    pub fn verdict(&self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        let reply = if self.stdout.is_empty() { json!({}) } else { self.json() };
        let said = [&reply["hookSpecificOutput"]["permissionDecision"], &reply["decision"]];
        let verdict = said.into_iter().find_map(Value::as_str).unwrap_or("none");
        if reply["continue"] == false { format!("{verdict} and stop") } else { verdict.into() }
    }

    /// The request in the line that a reply says to run.
    pub fn token(&self) -> &str {
        let (_, rest) = self.stdout.split_once("`toolgate approve ").expect(&self.stdout);
        rest.split(['`', ' ']).next().unwrap()
    }
}

#[test]
fn rules_hold_and_mere_risk_is_left_to_the_agent() {
    let folder = user_with("allow: [run(make)]\nask: [run(git push)]\ndeny: [read(.env)]");
    let commands = ["ls", "make", "./unknown", "git push", "./unknown && git push", "cat .env"];
    for (name, options, verdicts) in [
        ("claude", &[][..], ["none", "none", "none", "ask", "ask", "deny"]),
        ("claude", &["--only-gate"], ["allow", "allow", "ask", "ask", "ask", "deny"]),
        ("codex", &[], ["none", "none", "none", "deny", "deny", "deny"]),
        ("codex", &["--only-gate"], ["none", "none", "deny", "deny", "deny", "deny"]),
        ("gemini", &[], ["none", "none", "none", "deny", "deny", "deny"]),
        ("gemini", &["--only-gate"], ["none", "none", "deny", "deny", "deny", "deny"]),
    ] {
        let mut agent = Agent::new(&folder, name, options);
        agent.calls = 100 * options.len() as u32;
        assert_eq!(commands.map(|it| agent.shell(it).verdict()), verdicts, "{name} {options:?}");
    }
}

#[test]
fn a_loop_warns_then_stops_until_the_user_speaks() {
    let folder = user_with("{}");
    for (name, stop) in [("claude", "deny and stop"), ("codex", "deny"), ("gemini", "deny and stop")] {
        let mut agent = Agent::new(&folder, name, &[]);
        let run = |process| {
            let report = format!("Output: same\nProcess Group PGID: {process}");
            let response = if agent.is_gemini() { json!({ "llmContent": report }) } else { json!("same") };
            agent.run("ls", response).stdout.contains("Try something else")
        };
        assert_eq!([1, 2, 3, 4, 5].map(run), [false, false, true, true, true], "{name}");
        assert_eq!([agent.shell("ls").verdict(), agent.shell("pwd").verdict()], [stop; 2], "{name}");
        agent.send("UserPromptSubmit", json!({ "prompt": "Go on." }));
        assert_eq!(agent.shell("ls").verdict(), "none", "{name}");
    }
}

#[test]
fn the_log_of_a_hook_verifies() {
    let folder = user_with("deny: [run(make)]");
    Agent::new(&folder, "claude", &[]).shell("make");
    let (policy, store) = ("home/.config/toolgate/policy.yaml", "home/.local/state/toolgate/sessions.db");
    let from_store = folder.run(&["replay", policy, "--verify", "--store", store]);
    assert!(from_store.stdout.contains("chained and reproduced"), "{from_store:?}");

    // A log alone does not bring its policy.
    std::fs::write(folder.path("audit.jsonl"), folder.run(&["log", "--json"]).stdout).unwrap();
    let verify = |more: &[&str]| folder.run(&[&["replay", policy, "audit.jsonl", "--verify"], more].concat());
    let (with_tools, without) = (verify(&["--hook", "claude"]), verify(&[]));
    assert!(with_tools.code == 0 && with_tools.stdout.contains("chained and reproduced"), "{with_tools:?}");
    assert!(without.stdout.contains("not every answer is confirmed"), "{without:?}");
}

#[test]
fn polling_is_no_loop() {
    let folder = user_with("{}");
    let mut codex = Agent::new(&folder, "codex", &[]);
    for second in 0..8 {
        codex.run("./status", json!(format!("running for {second} s")));
    }
    for _ in 0..8 {
        assert_eq!(codex.call(json!({ "tool_name": "multi_agent_v1wait_agent", "tool_input": {} })).stdout, "");
    }
}

#[test]
fn only_a_proven_success_sets_a_mark() {
    let policy =
        "marks: { tested: { set_by: run(make test) } }\ndeny: [{ match: run(git push), unless_after: tested }]";
    let report = |text: &str| json!({ "llmContent": format!("<untrusted_context>\nOutput: x\n{text}") });
    for (name, response, verdict) in [
        ("claude", json!({ "stdout": "", "interrupted": false }), "none"),
        ("claude", json!({ "stdout": "", "backgroundTaskId": "b1" }), "deny"),
        ("claude", json!({ "stdout": "", "interrupted": true }), "deny"),
        ("codex", json!("ok"), "deny"),
        ("gemini", report("Process Group PGID: 7"), "none"),
        ("gemini", report("Exit Code: 2"), "deny"),
        ("gemini", report("Signal: 9"), "deny"),
        ("gemini", json!({ "llmContent": "Command was cancelled." }), "deny"),
    ] {
        let folder = user_with(policy);
        let mut agent = Agent::new(&folder, name, &[]);
        agent.run("make test", response.clone());
        assert_eq!(agent.shell("git push").verdict(), verdict, "{name} {response}");
    }
}

#[test]
fn fifty_hooks_at_once_keep_exact_counts() {
    for name in AGENTS {
        let folder = user_with("limits: [{ match: run(make), max: 20 }]");
        let mut agent = Agent::new(&folder, name, &[]);
        let spawn = |_| {
            let mut command = folder.command(&agent.args);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
        };
        let mut hooks: Vec<_> = (0..50).map(spawn).collect();
        for hook in &mut hooks {
            agent.calls += 1;
            let message = agent.message("PreToolUse", agent.command(&format!("make t{}", agent.calls)));
            hook.stdin.as_ref().unwrap().write_all(message.as_bytes()).unwrap();
        }
        // Each reads to the end of its input, so they all set off together.
        hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
        let outputs: Vec<_> = hooks.into_iter().map(|it| it.wait_with_output().unwrap()).collect();
        assert!(outputs.iter().all(|it| it.status.success()), "{name}: {outputs:?}");
        assert_eq!(outputs.iter().filter(|it| it.stdout.is_empty()).count(), 20, "{name}");
        let log = folder.run(&["log", "--json"]).json_lines();
        let limited = log.iter().filter(|line| line["answer"]["code"] == "usage_limit");
        assert_eq!((log.len(), limited.count()), (51, 30), "{name}");
    }
}

#[test]
fn a_call_that_two_settings_files_hook_counts_once() {
    let folder = user_with("limits: [{ match: run(make), max: 1 }]");
    let mut codex = Agent::new(&folder, "codex", &[]);
    let twice = [(); 2].map(|()| codex.send("PreToolUse", codex.command("make")).verdict());
    assert_eq!((twice, codex.shell("make").verdict()), (["none".into(), "none".into()], "deny".into()));
}

#[test]
fn a_review_changes_nothing() {
    let folder = user_with("limits: [{ match: run(make), max: 1 }]");
    let mut codex = Agent::new(&folder, "codex", &[]);
    let mut review = codex.command("make");
    review["review_only"] = true.into();
    let verdicts = [codex.call(review.clone()), codex.shell("make"), codex.call(review)];
    assert_eq!(verdicts.map(|ran| ran.verdict()), ["none", "none", "deny"]);
}

#[test]
fn patches_prompts_and_servers_are_seen_through() {
    let folder = user_with("deny: [write(src/**), fetch(bad.example), tool(db/drop)]");
    let patch = "*** Begin Patch\n*** Update File: a.rs\n@@\n+x\n*** End Patch";
    let prompt = "Compare https://good.example/ with https://bad.example/";
    let context = |tool| json!({ "server_name": "db", "tool_name": tool });
    for (name, call, verdict) in [
        ("codex", json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } }), "none"),
        (
            "codex",
            json!({ "tool_name": "apply_patch", "tool_input": { "command": patch }, "cwd": folder.path("work/src") }),
            "deny",
        ),
        ("claude", json!({ "tool_name": "mcp__db__drop", "tool_input": {} }), "deny"),
        ("gemini", json!({ "tool_name": "web_fetch", "tool_input": { "prompt": prompt } }), "deny"),
        ("gemini", json!({ "tool_name": "mcp_db_drop", "mcp_context": context("drop") }), "deny"),
        (
            "gemini",
            json!({ "tool_name": "mcp_db_read_file", "tool_input": { "path": "a" }, "mcp_context": context("read_file") }),
            "none",
        ),
    ] {
        assert_eq!(Agent::new(&folder, name, &[]).call(call.clone()).verdict(), verdict, "{call}");
    }
}

#[test]
fn a_sub_agent_past_the_limit_has_its_calls_denied() {
    let folder = user_with("safeguards: { max_children: 1 }");
    let mut claude = Agent::new(&folder, "claude", &[]);
    let verdicts = ["a", "b"].map(|child| {
        assert_eq!(claude.send("SubagentStart", json!({ "agent_id": child })).verdict(), "none");
        claude.call(json!({ "agent_id": child, "tool_name": "TodoWrite" })).verdict()
    });
    assert_eq!(verdicts, ["none", "deny"]);
    assert_eq!(claude.send("SubagentStop", json!({ "agent_id": "a" })).stdout, "");
    claude.send("UserPromptSubmit", json!({}));
    assert_eq!(claude.call(json!({ "agent_id": "c", "tool_name": "TodoWrite" })).verdict(), "none");
}

/// The hook of the agent `name` could not decide, and says why.
#[track_caller]
pub fn blocks(name: &str, ran: Ran, cause: &str) {
    let is_blocked = match name {
        "gemini" => ran.verdict() == "deny" && ran.stdout.contains(cause),
        _ => ran.code == 2 && ran.stderr.contains(cause),
    };
    assert!(is_blocked, "{name}, {cause}: {ran:?}");
}

#[test]
fn every_failure_blocks_in_the_agents_own_form() {
    for name in AGENTS {
        let folder = user_with("alow: []");
        blocks(name, Agent::new(&folder, name, &[]).shell("ls"), "alow");
        blocks(name, Agent::new(&folder, name, &["--policy", "absent.yaml"]).shell("ls"), "absent.yaml");
        blocks(name, Agent::new(&folder, name, &[]).call(json!({})), "tool_name");
        for input in ["", "[]", "{\"hook_event_name\""] {
            blocks(name, folder.feed(&["hook", name], input), "no hook message");
        }

        let folder = user_with("{}").with("home/.local/state/toolgate/sessions.db", "x".repeat(999));
        blocks(name, Agent::new(&folder, name, &[]).shell("ls"), "sessions.db");

        let folder = user_with("{}");
        let mut agent = Agent::new(&folder, name, &[]);
        agent.shell("ls");
        std::fs::remove_file(folder.path("home/.config/toolgate/policy.yaml")).unwrap();
        blocks(name, agent.shell("pwd"), "has gone");
        // After a call there is nothing to block, and an exit code of 2 would mean something else.
        let after = agent.send("PostToolUse", agent.command("ls"));
        assert!(after.verdict() == "none" && after.stdout.contains("has gone"), "{after:?}");
    }
}

#[test]
fn a_locked_store_blocks_before_the_agent_gives_up() {
    use toolgate::store::{SqliteStore, Store};
    let folder = user_with("{}");
    let store = SqliteStore::open(folder.path("home/.local/state/toolgate/sessions.db")).unwrap();
    let mut while_locked = |_, _| {
        let [claude, gemini] =
            ["claude", "gemini"].map(|it| Agent::new(&folder, it, &["--timeout", "300ms"]).shell("ls"));
        assert!(claude.code == 2 && claude.stderr.contains("locked"), "{claude:?}");
        assert_eq!(gemini.verdict(), "deny");
        None
    };
    store.transact("other", &mut while_locked).unwrap();
}

#[test]
fn half_a_character_is_no_failure() {
    let folder = user_with("deny: [run(rm)]");
    let agent = Agent::new(&folder, "claude", &[]);
    for (command, verdict) in [("echo HALF", "none"), ("rm HALF", "deny")] {
        let message = agent.message("PreToolUse", agent.command(command));
        let message = message.replace("HALF", r"\ud83d \ud83d\ude00 \\ud83d");
        assert_eq!(folder.feed(&agent.args, message).verdict(), verdict);
    }
    let log = folder.run(&["log", "--json"]).json_lines();
    assert_eq!(log[1]["event"]["args"]["command"], "echo \u{fffd} \u{1f600} \\ud83d");
}

#[test]
fn what_cannot_be_enforced_is_said_once_and_blocks_nothing() {
    let folder = user_with("explanation: { required: true }\nguards: { max_total_tokens: 9 }");
    let mut claude = Agent::new(&folder, "claude", &[]);
    let said = claude.send("UserPromptSubmit", json!({})).stdout;
    assert!(said.contains("explanation.required") && said.contains("max_total_tokens"), "{said}");
    claude.run("ls", json!({}));
    assert_eq!(claude.shell("pwd").stdout, "");
}

#[test]
fn a_hook_reads_no_request_that_its_call_is_not_about() {
    let folder = user_with("{ extends: full-auto, ask: [run(deploy)] }");
    let mut agent = Agent::new(&folder, "claude", &[]);
    assert_eq!(agent.shell("deploy").verdict(), "ask");
    let store = rusqlite::Connection::open(folder.path("home/.local/state/toolgate/sessions.db")).unwrap();
    assert_eq!(store.execute("UPDATE requests SET body = 'unreadable'", []), Ok(1));
    assert_eq!(agent.shell("ls").verdict(), "none");
}
