//! What a call uses of a limit.

use serde_json::json;

use crate::support::{Gate, gist};

fn limited(limits: &str) -> Gate {
    Gate::new(&format!("extends: full-auto\nlimits: [{limits}]"))
}

#[test]
fn each_file_counts_once_however_the_line_spells_it() {
    for (command, expected) in [
        ("touch a b", "allow auto_approve"),
        ("touch {a,b}", "allow auto_approve"),
        ("cd sub; touch a b", "allow auto_approve"),
        ("mv a b", "allow auto_approve"),
        ("touch {a,b,c}", "deny usage_limit"),
        ("sh -c 'touch a b c'", "deny usage_limit"),
        ("rm *.log", "ask unresolved"),
        ("rm -r build", "ask unresolved"),
        ("touch \"$@\"", "ask unresolved"),
        ("while true; do touch a; done", "ask unresolved"),
    ] {
        assert_eq!(limited("{ match: write(**), max: 2 }").bash(command), expected, "{command}");
    }
}

#[test]
fn a_glob_counts_as_its_matches_where_the_host_lists_them() {
    for (matches, expected) in [(2, "allow auto_approve"), (3, "deny usage_limit")] {
        let listing: Vec<_> = (0..matches).map(|n| format!("/ws/{n}.log")).collect();
        let fields = json!({ "globs": { "/ws/*.log": listing } });
        let answer = limited("{ match: write(**), max: 2 }").call("bash", json!({ "command": "rm *.log" }), fields);
        assert_eq!(gist(&answer), expected);
    }
}

#[test]
fn the_readings_of_one_path_count_once() {
    let mut gate = limited("{ match: write(**), max: 2 }");
    assert_eq!(gate.tool("write", json!({ "path": ["@a%20b", "@c"] })), "allow auto_approve");
    assert_eq!(gate.tool("write", json!({ "path": "d" })), "deny usage_limit");
    assert_eq!(limited("{ match: read(**), max: 1 }").bash("grep -r --include='*.rs' x src"), "allow auto_approve");
}

#[test]
fn what_cannot_be_read_may_be_any_number_of_uses() {
    assert_eq!(limited("{ match: run(git push), max: 5 }").bash("eval \"$X\""), "ask unresolved");
    assert_eq!(limited("{ match: read(**), max: 5 }").bash("cat *.txt"), "ask unresolved");
    assert_eq!(limited("{ match: fetch(*), max: 5 }").bash("curl $URLS"), "ask unresolved");
    assert_eq!(limited("{ match: fetch(*), max: 5 }").tool("web", json!({ "url": "odd" })), "allow auto_approve");
}

#[test]
fn limits_that_differ_only_in_their_exceptions_count_apart() {
    let mut gate = limited("{ match: write(**), unless: write(tmp/**), max: 1 }, { match: write(**), max: 3 }");
    gate.expect("write", "allow", &["tmp/a", "src/a"]);
    gate.expect("write", "deny", &["src/b"]);
    gate.expect("write", "allow", &["tmp/b"]);
    gate.expect("write", "deny", &["tmp/c"]);
}

#[test]
fn limits_that_differ_only_in_their_conditions_count_apart() {
    let long = "x".repeat(300);
    let when = |last: &str| format!("{{ match: tool(refund), when: {{ to: {{ in: [{long}, {last}] }} }}, max: 1 }}");
    let mut gate = limited(&format!("{}, {}", when("a"), when("b")));
    let mut refund = |to| gate.tool("refund", json!({ "to": to }));
    assert_eq!(["a", "b", "a"].map(&mut refund), ["allow auto_approve", "allow auto_approve", "deny usage_limit"]);
}

#[test]
fn a_sum_adds_up_all_that_a_wildcard_finds() {
    let mut gate = limited("{ match: tool(refund), sum: items.*.amount, max: 10 }");
    let mut refund = |items| gate.tool("refund", json!({ "items": items }));
    assert_eq!(refund(json!([{ "amount": 4 }, { "amount": 5 }, { "amount": -9 }])), "allow auto_approve");
    assert_eq!(refund(json!([{ "amount": 1 }, { "amount": 1 }])), "deny usage_limit");
    assert_eq!(refund(json!([{ "amount": 1 }, {}])), "ask unresolved");
}
