use crate::Folder;

const POLICY: &str = "\
extends: cautious
tools:
  terminal: { runs: line }
ask: [tool(terminal)]
deny:
  - run(git push --force)
  - { match: tool(refund), when: { amount: { gt: $most } } }
";

#[test]
fn a_command_shows_its_effects_stages_and_rule() {
    let ran = Folder::new().with("p.yaml", POLICY).run(&["explain", "p.yaml", "cat a.txt && git push -f"]);
    assert_eq!(ran.code, 0);
    for part in ["a.txt", "rules        deny   deny_rule", "rule: run(git push --force) at p.yaml:6:5"] {
        assert!(ran.stdout.contains(part), "{}", ran.stdout);
    }
}

#[test]
fn a_command_goes_to_the_policys_own_shell_tool() {
    let folder = Folder::new().with("p.yaml", POLICY);
    let code = |policy| folder.run(&["explain", policy, "ls", "--json"]).json()["decision"]["code"].clone();
    assert_eq!([code("p.yaml"), code("cautious")], ["ask_rule", "below_threshold"]);
}

#[test]
fn a_tool_is_explained_with_its_arguments_and_variables() {
    let folder = Folder::new().with("p.yaml", POLICY);
    let code = |vars| {
        let args = ["explain", "p.yaml", "--json", "--tool", "refund", "--args", r#"{"amount":50}"#, "--vars", vars];
        folder.run(&args).json()["decision"]["code"].clone()
    };
    assert_eq!([code(r#"{"most":10}"#), code(r#"{"most":99}"#)], ["deny_rule", "risk_threshold"]);
}

#[test]
fn a_client_that_can_do_anything_is_remembered_by_its_kind() {
    let offered = |command| {
        Folder::new().run(&["explain", "trusted", command, "--json"]).json()["decision"]["remember"][0].clone()
    };
    assert_eq!(offered("gh api repos/a/b"), "does(query by gh)");
    assert_eq!(offered("gh api repos/a/b/issues/1/comments -f body=a"), "does(share by gh)");
    assert!(offered("gh api -X DELETE repos/a/b").is_null());
    assert_eq!(offered("gh pr view 1"), "run(gh pr view *)");
}

#[test]
fn the_consequences_of_each_part_are_listed() {
    let explain = ["explain", "developer", "ls && git push && git reset --hard"];
    let shown = "Consequences\n  share    git push\n  record   git reset --hard\n  destroy  git reset --hard\n\n";
    let ran = Folder::new().run(&explain);
    assert!(ran.stdout.contains(shown), "{}", ran.stdout);
    let report = Folder::new().run(&[&explain[..], &["--json"]].concat()).json();
    assert_eq!(
        report["consequences"][0],
        serde_json::json!({ "kind": "share", "target": "git push", "span": [6, 14] })
    );
}
