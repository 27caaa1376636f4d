use crate::Folder;

const POLICY: &str = "\
deny: [tool(drop)]
tests:
  - { tool: drop, expect: deny }
";

#[test]
fn a_failed_test_is_a_finding_with_its_line() {
    let failing = format!("{POLICY}  - {{ tool: drop, expect: allow }}\n");
    let folder = Folder::new().with("good.yaml", POLICY).with("bad.yaml", failing);
    assert_eq!(folder.run(&["test", "good.yaml"]).code, 0);

    let ran = folder.run(&["test", "bad.yaml"]);
    assert_eq!(ran.code, 1);
    assert!(ran.stdout.contains("bad.yaml:4:") && ran.stdout.ends_with("1 passed, 1 failed\n"), "{ran:?}");
    assert!(folder.run(&["test", "bad.yaml", "--json"]).json()[1]["failure"].is_string());
}

#[test]
fn no_tests_is_not_a_pass() {
    assert_eq!(Folder::new().with("p.yaml", "name: x").run(&["test", "p.yaml"]).code, 2);
}
