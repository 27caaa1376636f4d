//! Policies that do not load, as their authors see them, and the ways in which a good one may be saved.

use serde_json::json;
use toolgate_core::Policy;
use toolgate_core::protocol::{ErrorCode, PolicySource, Risk};

use crate::support::{Gate, layered};

fn fault(text: &str) -> String {
    let error = Policy::load(&PolicySource::from_text(text)).unwrap_err();
    error.message.replace("policy, line ", "").replace(", column ", ":")
}

#[test]
fn a_fault_has_a_place_and_a_hint() {
    for (text, expected) in [
        ("guards:\n  max_total_cots: 5", "2:3: unknown key `max_total_cots`. Did you mean `max_total_cost`?"),
        ("approval: { risk_threshold: hihg }", "1:29: unknown value `hihg`. Did you mean `high`?"),
        ("name: a\nguards: {}\nname: b", "3:1: duplicate key `name`. Merge the two, or remove one."),
        (r#"{"deny": [], "deny": []}"#, "1:15: duplicate key `deny`. Merge the two, or remove one."),
        ("guards: { max_total_cost: -1 }", "1:27: an amount cannot be negative, and this is -1."),
        ("guards: { max_total_cost: .nan }", "1:27: a number has to be finite."),
        (
            "guards: { max_tool_calls_per_step: 1.5 }",
            "1:36: expected a whole number that is not negative, found `1.5`.",
        ),
        ("guards: { tool_denylist: bash }", "1:26: expected a list, found `bash`. Write it as [first, second]."),
        ("approval: { auto_approve: yes }", "1:27: expected true or false, found `yes`."),
        ("approval: { timeout: 60 }", "1:22: expected a duration with a unit, such as 90s, 10m or 1h30m, found `60`."),
        (
            "safeguards: { cycle_limit: 0 }",
            "1:28: 0 is out of range: expected 1 to 10000. Write `null` to switch this safeguard off.",
        ),
        (
            "name: a\r\n<<<<<<< HEAD\r\nallow: []\r\n=======\r\n>>>>>>> b\r\n",
            "2:1: the file has a merge conflict. Keep the lines that you want, and delete git's markers.",
        ),
        ("version: 2", "1:10: version 2 is not one that this release reads. The only version is 1."),
        (
            "deny: [é, exec(ls)]",
            "1:8: `é` is not a pattern: it does not say what it matches. For a tool, write `tool(é)`; for a command, `run(é)`.\n1:11: `exec(ls)` is not a pattern: its kind is unknown. Expected one of: tool, run, read, write, fetch, does.",
        ),
        ("deny:\n  - { when: { a: { eq: 1 } } }", "2:7: the key `match` is missing."),
        ("deny: [{ match: tool(a), when: { n: { gt: many } } }]", "1:43: expected a number or a `$variable`."),
        ("allow: [{ match: tool(a), approver: boss }]", "1:37: only an ask rule can have an `approver`."),
        (
            "extends: cautous",
            "1:10: `cautous` is neither a built-in profile nor a file that could be read. Did you mean `cautious`?",
        ),
        ("use: [secret]", "1:7: no shipped set is called `secret`. Did you mean `secrets`?"),
        (
            "tests: [{ tool: a, expect: alow }]",
            "1:28: expected a verdict, or a map of the answer's fields. Did you mean `allow`?",
        ),
    ] {
        assert_eq!(fault(text), expected);
    }
}

#[test]
fn whatever_is_malformed_is_refused() {
    for (text, cause) in [
        ("allow: [tool(a)\ndeny: []", "2:5: malformed YAML"),
        ("deny:\n\t- tool(a)", "not tabs"),
        ("name:\u{a0}a\nextends: auto", "1:5: malformed YAML: a no-break space"),
        ("# note:\u{a0}a\nallow: [tool(a)\ndeny: []", "3:5: malformed YAML"),
        ("description: 'note:\u{a0}a'\nallow: [tool(a)\ndeny: []", "3:5: malformed YAML"),
        ("a: 1\n---\nb: 2", "more than one document"),
        ("- tool(a)", "expected a map, found a list"),
        ("name: a/b/c", "not a valid name"),
        ("deny: ['read(src/[a)']", "never closed"),
        ("deny: ['read({a,b)']", "{"),
        ("deny: ['read($HOME/.ssh)']", "variables are not expanded"),
        ("deny: ['fetch(example.com:http)']", "not a port"),
        ("deny: [tool()]", "empty"),
        ("deny: [{ match: tool(a), when: { '**.a.**': { eq: 1 } } }]", "more than one `**`"),
        ("workspaces: ['../**/app']", "does not say where a workspace begins"),
        ("deny: [fetch(10.0.0.0/8)]", "all four parts"),
        ("deny: [fetch(10.1.*)]", "all four parts"),
        ("deny: [fetch(a.example/x?y=1)]", "only a scheme"),
        ("deny: [read(!a)]", "cannot be negated"),
        ("deny: [{ match: [] }]", "matches nothing"),
        ("deny: [{ match: tool(a), when: { n: {} } }]", "empty test"),
        ("deny: [{ match: tool(a), when: { n: { matches: '(' } } }]", "bad regular expression"),
        ("deny: !!binary aGk=", "expected a list"),
        ("tests: [{ tool: a }]", "what to expect"),
        ("tests: [{ steps: [{ send: { event: cal }, expect: allow }] }]", "Did you mean `call`"),
    ] {
        assert!(fault(text).contains(cause), "{text}: {}", fault(text));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(fault(&format!("description: {}", "x".repeat(1 << 20))).contains("larger than 1 MiB"));
    assert!(fault(&"[".repeat(500_000)).contains("nested too deeply"));
    assert!(fault(&"[']',".repeat(100_000)).contains("nested too deeply"));
    let wide = format!("a: &a [{}]\nb: &b [{}]\nc: [{}]", "x,".repeat(2000), "*a,".repeat(2000), "*b,".repeat(2000));
    assert!(fault(&wide).contains("expand to too much"));
    let braces = format!("deny: [{}]", "'read({a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b})',".repeat(15_000));
    assert!(fault(&braces).contains("expand to too much"));
}

#[test]
fn a_policy_means_the_same_however_it_is_saved() {
    let yaml = "extends: trusted\ndeny:\n  - match: tool(refund)\n    reason: No \u{1f4b8}.\n";
    let json = "{\n\t\"extends\": \"trusted\",\n\t\"deny\": [{\"match\": \"tool(refund)\", \"reason\": \"No \\ud83d\\udcb8.\"}]\n}";
    let answer = |text: &str| Gate::from(&PolicySource::from_text(text)).call("refund", json!({}), json!({}));
    for variant in [format!("\u{feff}{yaml}"), yaml.replace('\n', "\r\n"), format!("---\n{yaml}...\n"), json.into()] {
        assert_eq!(answer(&variant), answer(yaml), "{variant}");
    }
    for empty in ["", "# nothing yet\n", "{}", "guards:\nallow:\n"] {
        assert_eq!(
            Policy::load(&PolicySource::from_text(empty)).unwrap().profile().approval.risk_threshold,
            Risk::Medium
        );
    }
}

#[test]
fn extends_names_a_file_beside_the_one_that_says_it() {
    let mut source = layered(&[("team/app.yaml", "extends: ../base/org.yaml\nguards: { max_total_cost: 9 }")]);
    let missing = Policy::load(&source).unwrap_err();
    assert_eq!((missing.code, missing.file.as_deref()), (ErrorCode::MissingFile, Some("team/../base/org.yaml")));

    source
        .files
        .insert(missing.file.unwrap(), "extends: auto\nguards: { max_total_cost: 1, max_total_tokens: 5 }".into());
    let profile = Policy::load(&source).unwrap().profile();
    assert_eq!((profile.guards.max_total_cost, profile.guards.max_total_tokens), (Some(9.into()), Some(5)));
    assert_eq!(profile.approval.risk_threshold, Risk::Critical);

    let circle = layered(&[("a.yaml", "extends: ./a.yaml")]);
    assert!(Policy::load(&circle).unwrap_err().message.contains("extends itself"));
}

#[test]
fn a_description_adds_to_the_one_that_it_extends() {
    let mut source =
        layered(&[("own.yaml", "extends: base.yaml\ntools: { sh: { cost: 2 } }\nguards: { max_total_cost: 1 }")]);
    source.files.insert("base.yaml".into(), "tools: { sh: { runs: line } }\ndeny: [run(rm)]".into());
    let mut gate = Gate::from(&source);
    assert_eq!(gate.tool("sh", json!({ "line": "rm a" })), "deny deny_rule");
    assert_eq!(gate.tool("sh", json!({ "line": "ls" })), "ask cost_limit");
}

#[test]
fn a_policy_has_one_digest_under_any_file_name() {
    let digest = |name, text| Policy::load(&layered(&[(name, text)])).unwrap().profile().digest;
    assert_eq!(digest("a.yaml", "deny: []"), digest("/etc/b.yaml", "deny: []"));
    assert_ne!(digest("a.yaml", "deny: []"), digest("a.yaml", "ask: []"));
    let by_name = PolicySource { files: Default::default(), ..layered(&[("auto", "")]) };
    assert_eq!(Policy::load(&by_name).unwrap().profile().digest, digest("policy", "auto"));
}

#[test]
fn every_fault_of_a_file_is_reported_at_once() {
    let text = "\
use: [secrest]
alow: [run(ls)]
deny: [rnu(x), { mtch: run(y) }, run(z)]
guards: { max_total_cots: 3, max_total_tokens: lots }
tools: { bash: { run: command }, sh: { runs: command } }
";
    let error = Policy::load(&PolicySource::from_text(text)).unwrap_err();
    let places: Vec<_> = error.diagnostics.iter().map(|it| (it.location.line, it.location.column)).collect();
    assert_eq!(places, [(1, 7), (2, 1), (3, 8), (3, 18), (4, 11), (4, 48), (5, 18)], "{}", error.message);
}

#[test]
fn a_base_that_is_missing_hides_no_other_fault() {
    let error = Policy::load(&PolicySource::from_text("extends: develpoer\nalow: []")).unwrap_err();
    assert_eq!((error.code, error.diagnostics.len()), (ErrorCode::MissingFile, 2));
}
