use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::hook::{Agent, user_with};

#[test]
fn a_projects_policy_only_tightens_until_its_texts_are_pinned() {
    let folder = user_with("deny: [run(sl)]")
        .with("work/toolgate.yaml", "extends: base.yaml\ndeny: [run(rm)]")
        .with("work/base.yaml", "allow: [run(make), run(sl)]");
    let mut claude = Agent::new(&folder, "claude", &["--only-gate"]);
    assert!(claude.send("UserPromptSubmit", json!({})).stdout.contains("toolgate trust"));
    let mut verdicts = || ["make", "rm a", "sl"].map(|command| claude.shell(command).verdict());
    assert_eq!(verdicts(), ["ask", "deny", "deny"]);

    assert_eq!(folder.run(&["trust", "work"]).code, 0);
    assert_eq!(verdicts(), ["allow", "deny", "deny"]);
    fs::write(folder.path("work/base.yaml"), "allow: [run(make), run(sh *)]").unwrap();
    assert_eq!(verdicts(), ["ask", "deny", "deny"]);

    folder.run(&["trust", "work"]);
    folder.run(&["trust", "--revoke", "work/toolgate.yaml"]);
    assert_eq!(verdicts(), ["ask", "deny", "deny"]);
}

#[test]
fn a_pin_that_counts_the_byte_order_mark_still_holds() {
    let saved = "\u{feff}allow: [run(make)]";
    let folder = user_with("{}").with("work/toolgate.yaml", saved);
    let mut pin = folder.run(&["trust", "work", "--json"]).json()["trusted"].take();
    for digest in pin.as_object_mut().unwrap().values_mut() {
        *digest = json!(format!("{:x}", Sha256::digest(saved)));
    }
    let record = fs::read_dir(folder.path("home/.local/state/toolgate/trusted")).unwrap().next().unwrap();
    fs::write(record.unwrap().path(), pin.to_string()).unwrap();
    assert_eq!(Agent::new(&folder, "claude", &["--only-gate"]).shell("make").verdict(), "allow");
}

#[test]
fn a_faulty_policy_is_not_trusted() {
    let folder = user_with("{}").with("toolgate.yaml", "alow: []");
    assert!(folder.run(&["trust"]).stderr.contains("alow"));
    assert!(!folder.path("home/.local/state/toolgate/trusted").exists());
}

#[test]
fn the_workspace_is_the_repository_that_holds_the_policy() {
    for (marker, verdict) in [("work/.git/HEAD", "allow"), ("work/other", "ask")] {
        let folder = user_with("{}").with("work/toolgate.yaml", "deny: [run(rm)]").with(marker, "");
        let mut claude = Agent::new(&folder, "claude", &["--only-gate"]);
        let mut shell = |command| {
            let input = json!({ "command": command });
            claude.call(json!({ "tool_name": "Bash", "tool_input": input, "cwd": folder.path("work/src") })).verdict()
        };
        assert_eq!([shell("cat ../README"), shell("rm a")], [verdict, "deny"]);
    }
}

#[test]
fn leaving_the_project_does_not_leave_its_policy_even_a_faulty_one() {
    for (policy, said) in [("deny: [run(rm)]", "run(rm)"), ("alow: []", "could not decide")] {
        let folder = user_with("{}").with("work/toolgate.yaml", policy);
        let mut codex = Agent::new(&folder, "codex", &[]);
        codex.send("UserPromptSubmit", json!({}));
        let (input, cwd) = (json!({ "command": "rm a" }), folder.path("home"));
        let ran = codex.call(json!({ "tool_name": "Bash", "tool_input": input, "cwd": cwd }));
        assert!(ran.stdout.contains("\"deny\"") && ran.stdout.contains(said), "{ran:?}");
    }
}
