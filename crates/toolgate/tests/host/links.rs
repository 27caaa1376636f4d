//! Paths are judged by where they really lead.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use toolgate::{Call, Code, Context, Pending, Policy, Resolve, Session, Verdict};

use crate::{call, yes};

const POLICY: &str = "
extends: trusted
tools: { bash: { runs: command } }
deny: [read(~/keys/**), write(~/keys/**), read(*.pem)]
";

fn set_up() -> (tempfile::TempDir, Session) {
    let home = tempfile::tempdir().unwrap();
    let at = |path: &str| home.path().join(path);
    for folder in ["keys/old", "app/docs", "app/certs", "app/linked"] {
        fs::create_dir_all(at(folder)).unwrap();
    }
    for file in ["keys/id", "app/docs/a.md", "app/docs/.hidden.pem", "app/certs/site.pem"] {
        fs::write(at(file), "").unwrap();
    }
    for (link, target) in [
        ("app/key", "../keys/id"),
        ("app/chain", "key"),
        ("app/old", "../keys/old"),
        ("app/dangling", "../keys/new"),
        ("app/linked/notes", "../key"),
        ("app/readme", "docs/a.md"),
        ("app/loop", "loop"),
        ("shortcut", "app"),
    ] {
        symlink(target, at(link)).unwrap();
    }
    let [workspace, home_dir] = [at("shortcut"), at("")].map(|path| Some(path.display().to_string()));
    let context = Context { workspace, home: home_dir, ..Context::default() };
    (home, Policy::from_text(POLICY).unwrap().session(context).unwrap())
}

#[test]
fn links_and_globs_are_looked_up() {
    let (_home, session) = set_up();
    for (command, expected) in [
        ("cat key", Verdict::Deny),
        ("cat chain", Verdict::Deny),
        ("cat old/../id", Verdict::Deny),
        ("echo x > dangling", Verdict::Deny),
        ("mkdir new && cat new/../key", Verdict::Deny),
        ("cat linked/*", Verdict::Deny),
        ("cat certs/*", Verdict::Deny),
        ("cat docs/*", Verdict::Allow),
        ("cat readme", Verdict::Allow),
        ("cat ~/shortcut/readme", Verdict::Allow),
        ("cat loop", Verdict::Ask),
    ] {
        let decision = session.decide(call(command, "bash", json!({ "command": command })));
        assert_eq!(decision.decision, expected, "{command}: {}", decision.reason);
    }
}

#[test]
fn an_edit_is_looked_up_too() {
    let (_home, session) = set_up();
    let session = session.with_approver(|_: Pending| async {
        Resolve { args: json!({ "command": "cat key" }).as_object().cloned(), ..yes() }
    });
    let outcome = session.run(call("1", "bash", json!({ "command": "make" })), Ok::<_, ()>);
    assert_eq!((outcome.decision.code, outcome.result), (Code::DenyRule, None));
}

#[test]
fn what_is_on_the_disk_now_beats_what_a_stored_call_says() {
    let (home, session) = set_up();
    let at = |path: &str| home.path().canonicalize().unwrap().join(path).display().to_string();
    let cat = |path: &str| call(path, "bash", json!({ "command": format!("cat {path}") }));
    for stored in [
        Call { links: [(at("app/key"), at("app/docs/a.md"))].into(), ..cat("key") },
        Call { links: [(at("app/linked"), at("app/docs"))].into(), ..cat("linked/notes") },
        Call { globs: [(at("app/certs/*"), vec![at("app/certs/a.md")])].into(), ..cat("certs/*") },
    ] {
        assert_eq!(session.decide(stored.clone()).code, Code::DenyRule, "{stored:?}");
    }
    let given_up = Call { links: [(at("app/docs/*"), String::new())].into(), ..cat("docs/*") };
    assert_eq!(session.decide(given_up).decision, Verdict::Allow);
}

#[test]
fn what_a_host_says_of_a_path_that_is_not_on_this_machine_stands() {
    let (_home, session) = set_up();
    let call = call("1", "bash", json!({ "command": "cat /sandbox/a" }));
    let decision = session.decide(Call { links: [("/sandbox/a".into(), "b.pem".into())].into(), ..call });
    assert_eq!(decision.code, Code::DenyRule);
}
