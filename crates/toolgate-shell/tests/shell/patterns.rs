//! `run(...)` patterns. In the tables under `cases/`, `::` separates a pattern from a line.

use toolgate_shell::{Glob, Nature, Programs, RunPattern, expand_braces};

use crate::{check, commands, fit, is_indexed, pattern, same_path};

#[test]
fn tightening_patterns_meet_every_spelling() {
    check(include_str!("cases/meets.txt"), |row| {
        let (text, line) = row.split_once(" :: ").unwrap();
        format!("{:?}", fit(&pattern(text), &commands(line)))
    });
}

#[test]
fn loosening_patterns_admit_only_what_is_proven() {
    check(include_str!("cases/admits.txt"), |row| {
        let (text, line) = row.split_once(" :: ").unwrap();
        let pattern = pattern(text);
        let passes = commands(line).iter().all(|command| {
            command.nature == Nature::Transparent
                || (pattern.admits(command, &same_path) && is_indexed(&pattern, command))
        });
        if passes { "yes" } else { "no" }.into()
    });
}

#[test]
fn approvals_are_remembered_narrowly() {
    check(include_str!("cases/remember.txt"), |line| {
        let commands = commands(line);
        let asking = commands.iter().filter(|command| command.nature != Nature::Transparent);
        let remembered = asking.map(|command| match command.narrowest_pattern() {
            Some(text) if pattern(&text).admits(command, &same_path) => text,
            Some(text) => format!("{text}, which does not admit it"),
            None => "none".into(),
        });
        remembered.collect::<Vec<_>>().join(" ; ")
    });
}

#[test]
fn some_patterns_admit_anything() {
    for text in [
        "*",
        "bash *",
        "sh -c *",
        "python3 *",
        "python -c *",
        "node -e *",
        "xargs *",
        "sudo *",
        "env *",
        "eval *",
        "timeout 5 *",
        "uv run *",
        "npx *",
        "sudo bash *",
        "python -m *",
    ] {
        assert!(pattern(text).admits_anything(), "{text}");
    }
    for text in [
        "git *",
        "python a.py *",
        "python -m pytest *",
        "bash ci.sh *",
        "python --version",
        "sudo make *",
        "npx tsc *",
        "bash -c 'make'",
    ] {
        assert!(!pattern(text).admits_anything(), "{text}");
    }
}

#[test]
fn malformed_patterns_are_explained() {
    for (text, hint) in [
        ("", "name a program"),
        ("make && make test", "`&` is shell syntax"),
        ("cat a | sh", "`|` is shell syntax"),
        ("echo 'a", "unclosed quote"),
        ("git $X", "`$X` would be expanded"),
        ("git [a-", "never closed"),
        ("git [z-a]", "runs backwards"),
        ("git {push", "do not balance"),
        ("x {a,b}{a,b}{a,b}{a,b}{a,b} {a,b}{a,b}{a,b}{a,b}", "more than 256"),
    ] {
        let error = RunPattern::parse(text, &Programs::default()).unwrap_err();
        assert!(error.contains(hint), "{text}: {error}");
    }
}

/// Every text of up to `length` pieces.
fn texts(pieces: &[&str], length: usize) -> Vec<String> {
    let shorter = if length == 0 { Vec::new() } else { texts(pieces, length - 1) };
    let longer = shorter.iter().flat_map(|text| pieces.iter().map(move |piece| format!("{piece}{text}")));
    longer.chain([String::new()]).collect()
}

#[test]
fn globs_overlap_exactly_when_a_name_matches_both() {
    let names = texts(&["a", "b"], 6);
    let globs: Vec<(Glob, Vec<bool>)> = texts(&["a", "b", "*", "?", "[!a]"], 3)
        .iter()
        .map(|text| Glob::parse(text).unwrap())
        .map(|glob| (glob.clone(), names.iter().map(|name| glob.matches(name, false)).collect()))
        .collect();
    for (a, by_a) in &globs {
        for (b, by_b) in &globs {
            let shared = by_a.iter().zip(by_b).any(|(a, b)| *a && *b);
            assert_eq!(a.overlaps(b, true, false), shared, "{a:?} {b:?}");
        }
    }
}

#[test]
fn globs_heed_dots_case_and_escapes() {
    let glob = |text: &str| Glob::parse(text).unwrap();
    assert!(glob("*.r[r-t]").matches(".a.rs", false));
    assert!(!glob("*.rs").matches("A.RS", false) && glob("*.rs").matches("A.RS", true));
    assert!(!glob(".env*").overlaps(&glob("*.py"), false, false));
    assert!(glob(".env*").overlaps(&glob("*.py"), true, false));
    assert!(glob(".env").overlaps(&glob(".E*"), false, true));
    assert!(!glob(&"*a".repeat(40)).matches(&format!("{}b", "a".repeat(200)), false));
    let odd = "a*[b]{c,d}?";
    assert_eq!(glob(&expand_braces(&Glob::escape(odd)).unwrap()[0]).as_literal(), Some(odd));
    assert_eq!(expand_braces("a{b,c{d,}}e").unwrap(), ["abe", "acde", "ace"]);
    assert!(expand_braces("a{b").is_err() && expand_braces("a}").is_err());
    assert!(expand_braces(&"{a,b}".repeat(8)).is_ok() && expand_braces(&"{a,b}".repeat(9)).is_err());
}

#[test]
fn a_filter_aims_only_at_what_it_spells_out() {
    let aims = |filter, rule| Glob::parse(filter).unwrap().aims_at(&Glob::parse(rule).unwrap(), false);
    for (filter, rule) in [
        ("*.pem", "*.pem"),
        ("server*.pe?", "*.pem"),
        ("*.p*", "*.pem"),
        ("*.[pP][eE][mM]", "*.pem"),
        ("*.env", ".env"),
        (".env*", ".env.*"),
        ("id_*", "id_rsa"),
        ("*secret*", "secrets.json"),
        ("*.json", "secrets.json"),
    ] {
        assert!(aims(filter, rule), "{filter} at {rule}");
    }
    for (filter, rule) in [("*.*", ".*"), ("*.js", ".env.*"), ("test_*", "*.pem"), ("*", ".env"), ("*.*", "*.pem")] {
        assert!(!aims(filter, rule), "{filter} at {rule}");
    }
}
