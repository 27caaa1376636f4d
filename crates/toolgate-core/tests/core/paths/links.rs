//! Links on a rule's own path, and links that a host could not read.

use serde_json::json;

use super::{bash_with_links, file_with_links};
use crate::support::Gate;

#[test]
fn a_rule_covers_where_its_own_path_leads() {
    let links = json!({ "/tmp": "private/tmp", "/etc": "private/etc" });
    let mut gate = Gate::new("allow: [write(/tmp/**)]\ndeny: [read(/etc/*.conf)]");
    for (tool, path, verdict) in [
        ("write", "/tmp/a", "allow"),
        ("write", "/private/tmp/a/b", "allow"),
        ("write", "/private/other", "ask"),
        ("read", "/private/etc/a.conf", "deny"),
        ("read", "/private/etc/a.txt", "ask"),
    ] {
        assert_eq!(file_with_links(&mut gate, tool, path, &links), verdict, "{tool} {path}");
    }
    assert_eq!(bash_with_links(&mut gate, "cat /private/e?c/a.conf", &links), "ask");
}

#[test]
fn a_link_that_an_agent_could_make_does_not_widen_an_allow() {
    let mut gate = Gate::new("allow: [write(out/**), write(/tmp/log), write(/tmp/**)]");
    for (path, links) in [
        ("out/a", json!({ "/ws/out": "/srv" })),
        ("/tmp/log", json!({ "/tmp/log": "/srv/a" })),
        ("/tmp/x/a", json!({ "/tmp/x": "/srv" })),
    ] {
        assert_eq!(file_with_links(&mut gate, "write", path, &links), "ask", "{path}");
    }
}

#[test]
fn a_link_whose_target_is_not_known_may_lead_anywhere() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [read(keys/**)]");
    let links = json!({ "/ws/odd": "" });
    assert_eq!(file_with_links(&mut gate, "read", "odd/a", &links), "ask");
    assert_eq!(file_with_links(&mut gate, "read", "even/a", &links), "allow");
}

#[test]
fn a_chain_is_followed_as_far_as_the_kernel_goes() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [read(keys/**)]");
    for (length, verdict) in [(40, "allow"), (41, "ask")] {
        let chain: serde_json::Value = (0..length).map(|n| (format!("/ws/{n}"), (n + 1).to_string())).collect();
        assert_eq!(file_with_links(&mut gate, "read", "0", &chain), verdict, "{length} links");
    }
}

#[test]
fn a_link_is_found_in_any_case_where_case_does_not_count() {
    let links = json!({ "/ws/Notes": "keys/a" });
    for (case_sensitive, verdict) in [(true, "allow"), (false, "deny")] {
        let mut gate = Gate::new("deny: [read(keys/**)]").context(json!({ "case_sensitive": case_sensitive }));
        assert_eq!(file_with_links(&mut gate, "read", "NOTES", &links), verdict);
    }
}

#[test]
fn a_link_that_the_same_line_copies_is_not_lost() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [write(/srv/**)]");
    let links = json!({ "/ws/link": "/srv/a" });
    assert_ne!(bash_with_links(&mut gate, "cp -P link new && echo x > new", &links), "allow");
    assert_eq!(bash_with_links(&mut gate, "cp -P file new && echo x > new", &links), "allow");
}

#[test]
fn the_paths_of_an_edit_are_looked_up_too() {
    let mut gate = Gate::new("");
    gate.tool("write", json!({ "path": "a" }));
    let edit = json!({ "event": "resolve", "id": gate.last(), "approve": true, "args": { "path": "b" } });
    let named = gate.session.paths(&edit.to_string().parse().unwrap()).unwrap();
    assert!(named.paths.contains(&"/ws/b".into()), "{named:?}");
}

#[test]
fn the_folders_in_which_a_write_may_make_a_file_are_searched_for_links() {
    let call = |line| json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": line } }).to_string();
    let globs = |line| Gate::new("").session.paths(&call(line).parse().unwrap()).unwrap().globs;
    assert_eq!(globs("mkdir -p d/*/a/b"), ["/ws/d/*", "/ws/d/*/a/b"]);
    assert_eq!(globs("touch d/*/e/?/*.txt"), ["/ws/d/*", "/ws/d/*/e/?", "/ws/d/*/e/?/*.txt"]);
    assert_eq!(globs("touch d/**/a"), ["/ws/d/**/", "/ws/d/**/a"]);
    assert_eq!(globs("cat d/*/a"), ["/ws/d/*/a"]);
    assert_eq!(globs("rm -r d/**/a"), ["/ws/d/**/a"]);

    let mut gate = Gate::new("extends: full-auto\ndeny: [write(/srv/**)]");
    for given_up in ["/ws/d/*", "/ws/d/*/a"] {
        assert_eq!(bash_with_links(&mut gate, "touch d/*/a", &json!({ given_up: "" })), "ask");
    }
    for (wildcards, verdict) in [(8, "allow"), (9, "ask")] {
        let line = format!("touch d/{}a", "*/".repeat(wildcards));
        assert_eq!(bash_with_links(&mut gate, &line, &json!({})), verdict);
    }
}

#[test]
fn the_path_of_every_rule_is_looked_up_however_many_there_are() {
    let rules: Vec<_> = (0..300).map(|n| format!("read(/r/{n}/**)")).collect();
    let gate = Gate::new(&format!(
        "deny: [{}]\nallow: [write(/allowed/**)]\nlimits: [{{ match: write(/limited/**), max: 1 }}]",
        rules.join(", ")
    ));
    let call = json!({ "event": "call", "id": "1", "tool": "read", "args": { "path": "a" } });
    let named = gate.session.paths(&call.to_string().parse().unwrap()).unwrap();
    for path in ["/r/0", "/r/299", "/allowed", "/limited"] {
        assert!(named.paths.iter().any(|named| named == path), "{path}");
    }
}
