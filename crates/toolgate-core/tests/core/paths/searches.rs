//! A filter on names aims a search.

use serde_json::{Value, json};

use crate::support::{Gate, layered};

fn verdict(rules: &str, args: Value) -> Value {
    let policy = format!("{rules}\ntools: {{ grep: {{ reads: path?, recursive: true, filter: glob }} }}");
    Gate::from(&layered(&[("p", &policy)])).call("grep", args, json!({}))["decision"].take()
}

#[test]
fn a_filter_that_picks_a_denied_name_does_not_pass() {
    for glob in [".env", ".env*", "*.pem", "**/.env", "*.rs,.env", "*.rs .env", "*.{rs,pem}", r"\.env", "api/.env/"] {
        assert_ne!(verdict("use: secrets", json!({ "glob": glob })), "allow", "{glob}");
    }
    assert_eq!(verdict("deny: [read(.env)]", json!({ "path": "api", "glob": ["*.rs", ".env"] })), "deny");
}

#[test]
fn a_filter_may_climb_out_of_its_folder() {
    assert_eq!(verdict("deny: [read(/secret)]", json!({ "glob": ".*/secret" })), "ask");
}

#[test]
fn an_ordinary_filter_stays_quiet() {
    for glob in ["*", "*.*", "*.rs", "*.json", "**/*.yaml", "src/**/*.{ts,tsx}", "test_*", "!.env", ""] {
        assert_eq!(verdict("use: secrets", json!({ "glob": glob })), "allow", "{glob}");
    }
    assert_eq!(verdict("use: secrets", json!({})), "allow");
}

#[test]
fn an_authors_own_rule_stays_wary_of_a_filter_for_settings_files() {
    assert_eq!(verdict("deny: [read(payroll.json)]", json!({ "glob": "*.json" })), "ask");
    assert_eq!(verdict("deny: [read(payroll.json)]", json!({ "glob": "*.yaml" })), "allow");
}

#[test]
fn a_filter_begins_at_the_folder_that_is_searched() {
    let rules = "deny: [read(**/conf/db.yml)]";
    assert_eq!(verdict(rules, json!({ "path": "conf", "glob": "./db.yml" })), "deny");
    assert_eq!(verdict(rules, json!({ "path": "src", "glob": "./db.yml" })), "allow");
}
