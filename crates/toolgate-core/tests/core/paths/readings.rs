//! A tool may take the text of a path in several ways, and the strictest stands.

use serde_json::json;

use super::{bash_with_links, file_with_links};
use crate::support::{Gate, layered};

const KEYS: &str = "extends: full-auto\ndeny: [read(keys/**), write(vendor/**)]";

#[test]
fn a_path_is_judged_stripped_decoded_and_as_a_url() {
    let mut gate = Gate::new(KEYS);
    let denied = [
        "@keys/a",
        "%6beys/a",
        "keys%2Fa",
        "@%6beys/a",
        "\"keys/a\"",
        "'@keys/a'",
        "@\"keys/a\"",
        r"keys\a",
        "src/%2e%2e/keys/a",
        "file:/../keys/a",
        "FILE:///ws/keys/a",
        "file://localhost/ws/keys/a",
        "~/../keys/a",
    ];
    gate.expect("read", "deny", &denied);
    gate.expect("write", "deny", &["%76endor/a", "@vendor/a"]);
    gate.expect("read", "ask", &["${KEYS}/a", "$env:KEYS/a", "%KEYS%/a", "src/a "]);
}

#[test]
fn a_name_that_only_looks_encoded_stays_quiet() {
    let mut gate = Gate::new("extends: trusted\nuse: secrets");
    let names = ["@types/node/a.d.ts", "100%.md", "a%20b.md", "it's.md", "profile:a", "a..b", "$id.tsx", "~a"];
    gate.expect("write", "allow", &names);

    let mut gate = gate.context(json!({ "workspace": "/My%20Project" }));
    gate.expect("write", "allow", &["/My%20Project/a.md"]);
    gate.expect("read", "deny", &["/My%20Project/%2eenv"]);
}

#[test]
fn an_allow_has_to_hold_in_every_reading() {
    let mut gate = Gate::new("allow: [write(out/**)]");
    gate.expect("write", "allow", &["out/a", "out/a%20b"]);
    gate.expect("write", "ask", &["out/%2e%2e/a", r"out/..\a"]);
}

#[test]
fn a_tool_may_drop_a_parent_before_or_after_it_follows_a_link() {
    let mut gate = Gate::new(KEYS);
    let links = json!({ "/ws/deep": "a/b", "/ws/secret": "keys/old" });
    assert_eq!(file_with_links(&mut gate, "read", "deep/../keys/a", &links), "deny");
    assert_eq!(file_with_links(&mut gate, "read", "secret/../a", &links), "deny");
    assert_eq!(file_with_links(&mut gate, "read", "deep/../c", &links), "allow");
    assert_eq!(bash_with_links(&mut gate, "node show.js deep/../keys/a", &links), "ask");
    // Once the `..` is dropped, the path leads through another link.
    assert_eq!(file_with_links(&mut gate, "read", "deep/../secret/a", &links), "deny");
    assert_eq!(bash_with_links(&mut gate, "node show.js deep/../secret/a", &links), "ask");
}

#[test]
fn a_rule_meets_a_name_in_either_unicode_form() {
    for rule in ["caf\u{e9}", "cafe\u{301}"] {
        let mut gate = Gate::new(&format!("extends: trusted\ndeny: [write({rule}/**), read(KEYS)]"));
        gate.expect("write", "deny", &["caf\u{e9}/a", "cafe\u{301}/a"]);
        gate.expect("bash", "deny", &["rm caf\u{e9}/*", "rm cafe\u{301}/*", "cat \u{212a}EYS"]);
        gate.expect("write", "allow", &["cafe/a", "docs/caf\u{e9}.md"]);
    }
    let mut gate = Gate::new("allow: [write(r\u{e9}sum\u{e9}/**)]").context(json!({ "workspace": "/jos\u{e9}" }));
    gate.expect("write", "allow", &["/jos\u{e9}/r\u{e9}sum\u{e9}/a"]);
}

#[test]
fn a_word_that_looks_like_a_url_may_be_a_path() {
    let mut gate = Gate::new(KEYS);
    gate.expect("bash", "ask", &["show https://a.example/../../keys/a", "show file:///ws/keys/a"]);
    gate.expect("bash", "allow", &["show https://a.example/keys/a"]);
}

#[test]
fn a_working_directory_with_two_readings_is_unknown() {
    let policy = format!("{KEYS}\ntools: {{ sh: {{ runs: line, cwd: dir }} }}");
    let mut gate = Gate::from(&layered(&[("p", &policy)]));
    let mut cat_in = |dir| gate.tool("sh", json!({ "line": "cat a", "dir": dir }));
    assert_eq!(cat_in(json!("%6beys")), "ask unresolved");
    assert_eq!(cat_in(json!("src/../keys")), "deny deny_rule");
    assert_eq!(cat_in(json!("src")), "allow auto_approve");
    assert_eq!(cat_in(json!(null)), "allow auto_approve");
    assert_eq!(cat_in(json!(7)), "deny invalid_arguments");
}

#[test]
fn a_resource_is_a_read_only_if_it_is_a_file_here() {
    let policy = format!("{KEYS}\ntools: {{ resource: {{ opens: uri }} }}");
    let mut gate = Gate::from(&layered(&[("p", &policy)]));
    let mut open = |uri| gate.call("resource", json!({ "uri": uri }), json!({}))["decision"].take();
    assert_eq!(open("file:///ws/keys/a"), "deny");
    assert_eq!(open("/ws/keys/a"), "deny");
    assert_eq!(open("/ws/keys?page=1"), "deny");
    assert_eq!(open(" fi\tle:///ws/keys/a"), "ask");
    assert_eq!(open("notes://ws/../keys/a"), "allow");

    // That says nothing of what else the tool does.
    let mut gate = Gate::from(&layered(&[("p", "tools: { resource: { opens: uri } }")]));
    assert_eq!(gate.tool("resource", json!({ "uri": "db://orders" })), "ask risk_threshold");
}

#[test]
fn a_tool_that_fetches_may_open_a_file() {
    let mut gate = Gate::new(KEYS);
    gate.expect("web", "deny", &["/ws/keys/a", "~/../../ws/keys/a"]);
    Gate::new("deny: [read(.env)]").expect("web", "deny", &["/ws/.env#a", "/ws/.env?a"]);
    gate.expect("web", "ask", &["view-source:file:///ws/keys/a", "jar:FILE:/ws/keys/a.jar!/b"]);
    gate.expect("web", "allow", &["/ws/src/a", "https://a.example/x:file:/keys/a", "a.example/keys/a"]);
}

#[test]
fn a_folder_that_is_put_in_place_writes_what_may_lie_beneath_it() {
    let mut gate = Gate::new("extends: trusted\ndeny: [write(**/.github/workflows/**), write(conf/prod.yml)]");
    gate.expect("bash", "deny", &["mv new conf", "cp -r new conf", "cp -r /tmp/site/. ."]);
    gate.expect("bash", "ask", &["mv new .github", "cp -r new sub/.github", "ln -s /tmp/new .github"]);
    gate.expect("bash", "allow", &["mv a b", "cp -r src lib", "mkdir .github"]);
}

#[test]
fn a_rule_about_the_root_home_or_workspace_names_only_that_folder() {
    let mut gate =
        Gate::new("extends: full-auto\ndeny: [run(du /), run(tree ~/), run(chmod -R 777 ./), run(wc build/)]");
    gate.expect(
        "bash",
        "deny",
        &["du /", "du //", "du ..", "tree ~", "tree /home/dev/", "chmod -R 777 .", "wc build/a"],
    );
    gate.expect("bash", "deny", &["du /*", "du /*/", "du /**", "du /*/*", "du /?*", "cd / && du *", "cd ~ && tree *"]);
    gate.expect(
        "bash",
        "allow",
        &["du *", "du /?", "du /???*", "du /t*", "du src", "du /tmp", "tree ~/notes", "chmod -R 777 tmp", "wc src/a"],
    );
}

#[test]
fn a_workspace_may_be_a_glob() {
    let mut gate = Gate::new("extends: trusted\nworkspaces: ['../app-*', '/srv/{a,b}/**']");
    gate.expect("write", "allow", &["/app-web/a.rs", "../app-api/src/a.rs", "/srv/b/a.rs"]);
    gate.expect("write", "ask", &["/other/a.rs", "/application/a.rs", "/srv/c/a.rs", "/app-web/../etc/a"]);
    gate.expect("bash", "ask", &["rm -rf /app-web", "rm /*/a.rs"]);
}
