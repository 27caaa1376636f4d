use crate::Folder;

#[test]
fn an_error_is_shown_against_its_line() {
    let folder = Folder::new()
        .with("policy.yaml", "extends: base.yaml\n")
        .with("base.yaml", "\u{feff}name: x\r\nguards: { tool_denylist: [é], max_total_cots: 1 }\r\n");
    let ran = folder.run(&["check", "policy.yaml"]);
    assert_eq!(ran.code, 1);
    let expected = "\
 --> base.yaml:2:31
  |
2 | guards: { tool_denylist: [é], max_total_cots: 1 }
  |                               ^^^^^^^^^^^^^^
  |
  = help: Did you mean `max_total_cost`?

policy.yaml: 1 error, 0 warnings
";
    assert!(ran.stdout.ends_with(expected), "{}", ran.stdout);
    assert_eq!(folder.run(&["check", "policy.yaml", "--json"]).json()[0]["location"]["column"], 31);
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let folder = Folder::new().with("p.yaml", "tools: { bash: { runs: command } }\nallow: [run(bash *)]\n");
    let ran = folder.run(&["check", "p.yaml"]);
    assert!(ran.code == 0 && ran.stdout.starts_with("warning: "), "{ran:?}");
    assert_eq!(folder.run(&["check", "--strict", "p.yaml"]).code, 1);
    assert_eq!(folder.run(&["check", "--strict", "cautious"]).code, 0);
}
