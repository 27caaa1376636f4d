//! The less usual ways to write a pattern, and the paths that they meet.

use serde_json::json;
use toolgate_core::Policy;
use toolgate_core::protocol::PolicySource;

use super::{bash_with_links, file_with_links};
use crate::support::{Gate, gist, layered};

fn denying(patterns: &str) -> Gate {
    Gate::new(&format!("extends: full-auto\ndeny: [{patterns}]"))
}

#[test]
fn a_pattern_may_climb() {
    let mut gate = denying("read(../up/**), read(a/../b/**), read(~draft)").context(json!({ "workspace": "/x/ws" }));
    gate.expect("read", "deny", &["/x/up/a", "b/a", "sub/~draft"]);
    gate.expect("read", "allow", &["up/a", "/up/a", "a/b/c", "~/draft"]);
}

#[test]
fn a_pattern_that_would_mislead_is_refused() {
    let fault = |pattern: &str| Policy::load(&PolicySource::from_text(format!("deny: ['{pattern}']"))).err();
    let deep = |segments: usize| format!("read({})", "/a".repeat(segments));
    for (pattern, cause) in [
        ("read(a/**/../b)", "cannot follow"),
        ("read(~ada/a)", "another user"),
        (&deep(64), "segments"),
        ("fetch(me@a.example)", "only a scheme"),
        ("fetch(a.example/a#b)", "only a scheme"),
        ("fetch(a.example/a?b=c)", "only a scheme"),
        ("fetch(10.0.0.0/8)", "four parts"),
        ("fetch(10.*)", "four parts"),
    ] {
        assert!(fault(pattern).is_some_and(|error| error.message.contains(cause)), "{pattern}");
    }
    for pattern in [&deep(62), "fetch(a.example/v?)", "fetch(10.0.0.1/api)", "fetch(10.0.0.1:80/8)", "fetch(10.1.*.*)"]
    {
        assert!(fault(pattern).is_none(), "{pattern}");
    }
}

#[test]
fn a_host_may_have_a_class_and_a_star_meets_any_url() {
    denying("'fetch(db[12].example)'").expect("web", "deny", &["https://db1.example"]);
    denying("fetch(*)").expect("bash", "deny", &["curl \"$URL\""]);
}

#[test]
fn a_star_allows_the_entries_of_a_folder_and_not_what_they_hold() {
    let mut gate = Gate::new("allow: [write(/tmp/*)]");
    gate.expect("bash", "allow", &["rm /tmp/a"]);
    gate.expect("bash", "ask", &["rm -r /tmp/a"]);
}

#[test]
fn a_rule_about_home_meets_any_folder_only_if_home_is_not_known() {
    denying("read(~/.netrc)").expect("read", "allow", &["/srv/.netrc"]);
    let mut gate = denying("read(~/.netrc), read(/etc/a)").context(json!({ "home": null }));
    gate.expect("read", "ask", &["/srv/.netrc"]);
    gate.expect("read", "allow", &["/srv/etc/a"]);
}

#[test]
fn an_operand_is_a_path_from_where_its_command_runs() {
    let mut gate = denying("run(wc build/)");
    gate.expect("bash", "deny", &["cd build && wc a"]);
    gate.expect("bash", "allow", &["cd src && wc build/a"]);
}

#[test]
fn a_glob_may_climb_out_or_stand_for_a_folder_that_a_wildcard_names() {
    denying("read(/secret)").expect("bash", "ask", &["cat .*/secret"]);
    let policy = "extends: full-auto\nworkspaces: ['../app-*']\ndeny: [read(keys/**)]";
    Gate::new(policy).expect("bash", "ask", &["cat /*-web/keys/a"]);
}

#[test]
fn a_file_is_met_by_the_name_of_a_link_that_the_call_went_around() {
    let links = json!({ "/ws/.env": "/srv/settings" });
    assert_eq!(file_with_links(&mut denying("read(.env)"), "read", "/srv/settings", &links), "deny");
}

#[test]
fn a_glob_that_the_line_copies_may_match_a_link() {
    for line in ["cp -P d/* e/ && echo x > e/link", "cp -P d/l* e && echo x > e", "cp -rP d e && tee e/l*"] {
        let mut gate = denying("write(/srv/**)");
        assert_eq!(bash_with_links(&mut gate, line, &json!({ "/ws/d/link": "/srv/a" })), "ask", "{line}");
        assert_eq!(bash_with_links(&mut gate, line, &json!({})), "allow", "{line}");
    }
}

#[test]
fn a_listing_does_not_know_what_the_line_moves() {
    let fields = json!({ "globs": { "/ws/e/*": ["/ws/e/a"] } });
    let answer = denying("read(e/key)").call("bash", json!({ "command": "mv -T key e/key && cat e/*" }), fields);
    assert_eq!(answer["decision"], "ask");
}

#[test]
fn a_listing_gains_what_the_line_has_written() {
    let many = format!("touch {} e/key; cat e/*", (0..300).map(|n| format!("f{n} ")).collect::<String>());
    for (line, verdict) in [
        ("touch e/key; cat e/*", "deny"),
        ("echo a > key; touch e/b e/sub/key; cat e/*", "allow"),
        ("rm -f e/key; cat e/*", "allow"),
        ("mkdir e/new; grep -r x e/*", "deny"),
        ("cat e/*; touch e/key", "allow"),
        ("sed -i 1d e/*; cat e/*", "allow"),
        (&many, "ask"),
    ] {
        let fields = json!({ "globs": { "/ws/e/*": ["/ws/e/a"] } });
        assert_eq!(
            denying("read(key), read(e/new/a)").call("bash", json!({ "command": line }), fields)["decision"],
            verdict,
            "{line:.40}"
        );
    }
}

#[test]
fn a_listing_is_narrowed_to_the_folder_whose_name_looks_like_a_glob() {
    let fields = json!({ "globs": { "/ws/?id]/*": ["/ws/[id]/a", "/ws/xid]/b"] } });
    for (rule, verdict) in [("read(a)", "deny"), ("read(b)", "allow")] {
        let answer = denying(rule).call("bash", json!({ "command": "cat '[id]'/*" }), fields.clone());
        assert_eq!(answer["decision"], verdict, "{rule}");
    }
}

#[test]
fn a_reading_that_cannot_be_known_is_not_hidden_by_one_that_can() {
    let mut gate = denying("read(/secret)");
    assert_eq!(file_with_links(&mut gate, "read", "%6fdd/a", &json!({ "/ws/odd": "" })), "ask");
    gate.expect("read", "ask", &[&"a".repeat(40_000)]);
    gate.expect("read", "deny", &["/../secret"]);
}

#[test]
fn a_search_at_any_depth_may_reach_a_rule_of_several_names() {
    let mut gate = denying("read(**/conf/key)");
    gate.expect("bash", "ask", &["find . -name key -exec cat {} +"]);
    gate.expect("bash", "allow", &["find . -name other -exec cat {} +"]);
}

#[test]
fn a_url_is_shown_without_its_secrets() {
    for (url, shown) in [
        ("https://me:secret@a.example/a?key=secret", "https://a.example/a"),
        ("https://a.example:8443", "https://a.example:8443/"),
    ] {
        assert_eq!(Gate::new("").call("web", json!({ "url": url }), json!({}))["parts"][0]["target"], shown);
    }
}

#[test]
fn a_copy_may_land_on_a_critical_file() {
    let mut gate = Gate::new("extends: trusted");
    gate.expect("bash", "ask", &["cp -r site/. .", "cp .envrc sub", "cp -r other/.git sub"]);
    denying("write(**/.github/workflows/**)").expect("bash", "ask", &["cp -r site/. ."]);
}

#[test]
fn a_protected_path_is_met_from_any_directory_and_by_a_search_for_its_name() {
    let mut gate = Gate::new("extends: full-auto").context(json!({ "protected": ["conf/gate.yaml", "conf/state"] }));
    let from_conf = gate.call("write", json!({ "path": "gate.yaml" }), json!({ "cwd": "conf" }));
    assert_eq!(gist(&from_conf), "ask protected");
    gate.expect("bash", "ask", &["rm -r conf"]);
    gate.expect("bash", "allow", &["touch conf"]);

    let mut gate = gate.context(json!({ "protected": ["conf/gate.yaml"] }));
    gate.expect("bash", "ask", &["find . -name '*.yaml' -exec touch {} +"]);
    gate.expect("bash", "allow", &["find . -name '*.py' -exec touch {} +"]);
    let mut gate = gate.context(json!({ "protected": ["conf/state"] }));
    gate.expect("bash", "ask", &["find . -name '*.py' -exec touch {} +"]);
}

#[test]
fn an_untrusted_description_neither_moves_a_call_nor_earns_it_an_allow() {
    let user = "allow: [read(docs/**)]\nguards: { tool_allowlist: [sh, show] }\ntools: { sh: { runs: line } }";
    let project = "tools: { sh: { runs: line, cwd: dir }, show: { reads: path } }";
    let mut gate = Gate::from(&layered(&[("user", user), ("?project", project)]));
    let moved = gate.call("sh", json!({ "line": "cat a", "dir": "/ws" }), json!({ "cwd": "/etc" }));
    assert_eq!(moved["decision"], "ask");
    let shown = gate.call("show", json!({ "path": "docs/a" }), json!({ "risk": "low" }));
    assert_eq!(gist(&shown), "allow below_threshold");
}

#[test]
fn only_a_harmless_wrapper_is_excused_with_its_command() {
    let mut gate = denying("{ match: run(*), unless: run(make) }");
    gate.expect("bash", "allow", &["timeout 5 make"]);
    gate.expect("bash", "deny", &["true; make", "make $(true)x; make", "sudo make", "find . -delete -exec make ';'"]);
}
