//! A shell's glob, with what a host found for it.

use serde_json::{Value, json};

use super::bash_with_links;
use crate::support::Gate;

const POLICY: &str = "extends: full-auto\ndeny: [read(.env), write(.env), read(d/*.key)]";

fn asked_about(command: &str) -> Vec<String> {
    let call = json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": command } });
    Gate::new(POLICY).session.paths(&call.to_string().parse().unwrap()).unwrap().globs
}

#[test]
fn a_host_is_asked_about_a_glob_in_a_form_that_it_can_match() {
    for (command, outline) in [
        ("cat d/[a-z]*.txt", "/ws/d/?*.txt"),
        ("cat d/[!a]x[ab].txt", "/ws/d/?x?.txt"),
        ("cat d/**/*.txt", "/ws/d/**/*.txt"),
        ("cat d/a**b", "/ws/d/a*b"),
        ("cat d/a*b*c*d", "/ws/d/a*b*c*d"),
        ("cat d/a*b*c*d*e", "/ws/d/a*e"),
        ("cat 'app/[id]'/*.tsx", "/ws/app/?id]/*.tsx"),
    ] {
        assert_eq!(asked_about(command), [outline], "{command}");
    }
    // Nothing is gained by walking a whole tree for the filter of a search.
    assert_eq!(asked_about("grep -r --include='*.txt' x ."), [""; 0]);
}

#[test]
fn a_link_that_a_glob_may_match_is_followed_with_or_without_a_listing() {
    let mut gate = Gate::new(POLICY);
    let links =
        json!({ "/ws/d/zz.txt": "../.env", "/ws/d/sub/deep.md": "/ws/.env", "/ws/e/up": "..", "/ws/f/.h": "../.env" });
    for command in [
        "cat d/*.txt",
        "cat d/[a-z]*.txt",
        "cat d/**/*.txt",
        "cat d/**/*.md",
        "cat */*/deep.md",
        "cat e/*/.env",
        "cat e/**/d/zz.txt",
        "cat f/.h*",
        "echo x | tee d/*.txt",
    ] {
        assert_eq!(bash_with_links(&mut gate, command, &links), "deny", "{command}");
    }
    for command in ["cat d/*.md", "cat d/[a-y]*.txt", "cat f/*h", "cat f/**/a.txt"] {
        assert_eq!(bash_with_links(&mut gate, command, &links), "allow", "{command}");
    }
}

#[test]
fn a_glob_that_the_host_gave_up_on_is_unknown() {
    let mut gate = Gate::new(POLICY);
    let links = json!({ "/ws/d/?*.txt": "", "/ws/e/**/a.txt": "" });
    assert_eq!(bash_with_links(&mut gate, "cat d/[a-z]*.txt", &links), "ask");
    assert_eq!(bash_with_links(&mut gate, "cat e/**/a.txt", &links), "ask");
    assert_eq!(bash_with_links(&mut gate, "cat src/*.txt", &links), "allow");
}

#[test]
fn a_listing_settles_only_what_it_can() {
    let mut gate = Gate::new(POLICY);
    let mut verdict = |command: &str, globs: Value| {
        gate.call("bash", json!({ "command": command }), json!({ "globs": globs }))["decision"].take()
    };
    let listing = json!({ "/ws/d/?*": ["/ws/d/a.txt", "/ws/d/Z.key"] });
    assert_eq!(verdict("cat d/[a-m]*", listing.clone()), "allow");
    // Some locales put both cases in a range.
    assert_eq!(verdict("cat d/[a-z]*", listing), "deny");
    assert_eq!(verdict("cat d/**/*", json!({ "/ws/d/**/*": ["/ws/d/a.txt"] })), "ask");
    assert_eq!(verdict("cat .*", json!({ "/ws/.*": ["/ws/.gitignore"] })), "ask");
    assert_eq!(verdict("cat .e*", json!({ "/ws/.e*": ["/ws/.editorconfig"] })), "allow");
    // The same line may make a file that the glob then matches.
    assert_eq!(verdict("tee .e*", json!({ "/ws/.e*": ["/ws/.editorconfig"] })), "ask");
    assert_eq!(verdict("rm .e*", json!({ "/ws/.e*": ["/ws/.editorconfig"] })), "allow");
    assert_eq!(verdict("rm -r .e*", json!({ "/ws/.e*": ["/ws/.editorconfig"] })), "ask");
}

#[test]
fn links_that_multiply_end_in_unknown() {
    let links: Value = (0..50).map(|n| (format!("/ws/d/{n}"), ".")).collect();
    let mut gate = Gate::new("extends: full-auto\ndeny: [read(.env)]");
    assert_eq!(bash_with_links(&mut gate, "cat d/*/a.txt", &links), "allow");
    assert_eq!(bash_with_links(&mut gate, "cat d/*/*/*/*/a.txt", &links), "ask");
}
