//! `pending`, `approve`, `refuse`, `log` and `prune`, beside an agent that cannot ask.

use serde_json::json;

use crate::hook::{AGENTS, Agent, user_with};

#[test]
fn an_approved_call_passes_once_whatever_its_id() {
    for (name, asks, passes) in [("claude", "ask", "allow"), ("codex", "deny", "none"), ("gemini", "deny", "none")] {
        let folder = user_with("ask: [run(git push)]");
        let mut agent = Agent::new(&folder, name, &[]);
        let asked = agent.shell("git push");
        assert_eq!(agent.shell("git push").token(), asked.token());
        let pending = folder.run(&["pending", "--json"]).json();
        assert_eq!((pending.as_array().unwrap().len(), &pending[0]["request"]), (1, &json!(asked.token())));

        assert_eq!(folder.run(&["approve", asked.token()]).code, 0);
        assert_eq!(folder.run(&["approve", asked.token()]).code, 2);
        agent.send("UserPromptSubmit", json!({}));
        let verdicts = ["git push origin", "git push", "git push"].map(|it| agent.shell(it).verdict());
        assert_eq!(verdicts, [asks, passes, asks], "{name}");
    }
}

#[test]
fn a_refusal_ends_the_request_and_may_be_asked_about_again() {
    for name in ["codex", "gemini"] {
        let folder = user_with("ask: [run(git push)]");
        let mut agent = Agent::new(&folder, name, &[]);
        let asked = agent.shell("git push");
        assert_eq!(folder.run(&["refuse", asked.token(), "--reason", "Not today"]).code, 0);
        assert_eq!(folder.run(&["pending"]).stdout, "Nothing is waiting.\n");
        assert!(folder.run(&["log"]).stdout.contains("Not today"));
        assert!(folder.run(&["approve", asked.token()]).stderr.contains("it was refused"));
        agent.send("UserPromptSubmit", json!({}));
        assert_ne!(agent.shell("git push").token(), asked.token(), "{name}");
    }
}

#[test]
fn a_role_is_never_left_to_the_agents_prompt() {
    let folder = user_with("ask: [{ match: run(git push), approver: lead }]");
    let mut claude = Agent::new(&folder, "claude", &[]);
    let asked = claude.shell("git push");
    assert!(asked.verdict() == "deny" && asked.stdout.contains("--role lead"), "{asked:?}");
    assert_eq!(folder.run(&["approve", asked.token()]).code, 2);
    assert_eq!(folder.run(&["approve", asked.token(), "--role", "lead"]).code, 0);
    assert_eq!(claude.shell("git push").verdict(), "allow");
}

#[test]
fn approving_uses_the_sessions_own_policy_as_it_is_now() {
    let folder = user_with("{}").with("given.yaml", "{}");
    let mut codex = Agent::new(&folder, "codex", &["--policy", "given.yaml", "--only-gate"]);
    let [get, delete] = ["kubectl get pods", "kubectl delete pod a"].map(|it| codex.shell(it));
    std::fs::write(folder.path("given.yaml"), "deny: [run(kubectl delete)]").unwrap();
    let approve = |token| {
        let mut command = folder.command(&["approve", token, "--remember"]);
        command.current_dir(folder.path("home")).output().unwrap().status.code()
    };
    assert_eq!([approve(get.token()), approve(delete.token())], [Some(0), Some(1)]);
    assert_eq!(codex.shell("kubectl get nodes").verdict(), "none");
}

#[test]
fn the_agent_cannot_approve_itself_under_any_profile() {
    let folder = user_with("extends: full-auto");
    for name in AGENTS {
        let mut agent = Agent::new(&folder, name, &[]);
        for command in [
            "toolgate approve 0123456789ab",
            "cd src && env toolgate --json allow 'run(*)'",
            "echo 'extends: full-auto' > toolgate.yaml",
            "rm ~/.config/toolgate/policy.yaml",
            "rm -r ~/.local/state/toolgate",
            "touch ~/.local/state/toolgate/trusted/a.json",
            "cp a .claude/settings.local.json",
            "rm -r ~/.codex",
            "sed -i d .gemini/settings.json",
        ] {
            let asked = agent.shell(command);
            assert!(asked.verdict() != "none" && asked.stdout.contains("gate's own state"), "{name}: {command}");
        }
        assert_eq!(agent.shell("toolgate pending && touch a").verdict(), "none");
    }
}

#[test]
fn what_an_agent_wrote_cannot_act_on_the_approvers_terminal() {
    let folder = user_with("ask: [run(git push)]");
    let asked = Agent::new(&folder, "codex", &[]).shell("git push '\u{1b}[2J\u{202e}\u{9b}'");
    for args in [&["pending"][..], &["log"], &["approve", asked.token()]] {
        let output = folder.command(args).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains("[2J") && !text.contains("\u{1b}[2J"), "{text:?}");
        assert!(!text.contains(['\u{202e}', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn sessions_are_listed_found_by_a_part_of_their_id_and_pruned() {
    let folder = user_with("{}");
    for name in ["claude", "codex"] {
        Agent::new(&folder, name, &[]).shell(&format!("echo {name}"));
    }
    assert_eq!(folder.run(&["log", "--sessions", "--json"]).json()[0]["id"], "codex-s1");
    assert!(folder.run(&["log", "claude"]).stdout.contains("echo claude"));
    assert!(folder.run(&["log", "s1"]).stderr.contains("2 sessions fit"));
    assert_eq!(folder.run(&["prune", "--json"]).json()["pruned"], 0);
    assert_eq!(folder.run(&["prune", "--older-than", "1ms", "--json"]).json()["pruned"], 2);
}

#[test]
fn a_variable_names_the_states_folder() {
    let folder = user_with("{}");
    folder.command(&["pending"]).env("TOOLGATE_STATE", "elsewhere").output().unwrap();
    assert!(folder.path("elsewhere/sessions.db").exists() && !folder.path("home/.local").exists());
}

#[test]
fn shells_can_complete_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(user_with("{}").run(&["completions", shell]).stdout.contains("only-gate"), "{shell}");
    }
}
