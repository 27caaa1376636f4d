//! What the driver asks of the disk.

use serde_json::{Value, json};

use super::host::{Host, Keeping, call};
use crate::support::gist;

fn host(disk: &[(&str, Value)]) -> Host {
    let mut host = Host::new(Keeping::InModule, "deny: [read(.env)]");
    host.disk = disk.iter().map(|(path, kind)| (path.to_string(), kind.clone())).collect();
    host
}

fn verdict(host: &mut Host, command: &str) -> Value {
    host.send(call("a", "bash", json!({ "command": command })))["decision"].clone()
}

#[test]
fn a_call_with_no_path_and_no_command_takes_no_step() {
    let mut host = host(&[]);
    assert_eq!(gist(&host.send(call("a", "lookup", json!({})))), "allow below_threshold");
    assert_eq!(host.steps, [""; 0]);
}

#[test]
fn the_steps_grow_with_the_depth_of_the_paths_and_not_with_their_number() {
    let steps = |files: usize| {
        let names = Vec::from_iter((0..files).map(|n| format!("/ws/src/{n}")));
        let mut host = host(&Vec::from_iter(names.iter().map(|name| (name.as_str(), json!("file")))));
        assert_eq!(verdict(&mut host, &format!("cat {}", names.join(" "))), "allow");
        host.steps.len()
    };
    assert_eq!(steps(100), steps(1));
}

#[test]
fn a_chain_of_links_is_followed_and_a_circle_is_unknown() {
    let link = |target: &str| json!({ "link": target });
    let mut host = host(&[("/ws/a", link("d/b")), ("/ws/d/b", link("../.env")), ("/ws/c", link("c"))]);
    assert_eq!(["cat a", "cat d/*", "cat c"].map(|line| verdict(&mut host, line)), ["deny", "deny", "ask"]);
}

#[test]
fn nothing_is_looked_up_for_a_host_with_no_disk_or_a_session_on_another_platform() {
    let read = call("a", "read", json!({ "path": "a" }));
    for disk in [Value::Null, json!("windows")] {
        let mut host = host(&[("/ws/a", json!({ "link": ".env" }))]);
        assert_eq!(gist(&host.drive(json!({ "disk": disk, "event": read }))), "allow below_threshold");
        assert_eq!(host.steps, [""; 0]);
    }
}

#[test]
fn a_path_that_the_host_leaves_out_of_its_reply_is_unknown() {
    let mut host = host(&[]);
    let drive = json!({ "session": 2, "disk": "unix", "event": call("a", "read", json!({ "path": "a" })) });
    let waiting = host.request(&json!({ "drive": drive }));
    assert_eq!(gist(&host.reply(&waiting, json!({}))), "ask unresolved");
}

#[test]
fn a_workspace_that_is_a_link_is_judged_by_its_name_and_by_where_it_now_leads() {
    let policy = "{extends: full-auto, tools: {bash: {runs: command}}, deny: [read(/app/secrets/**), read(conf/**)]}";
    let mut host = Host::with_context(Keeping::InModule, policy, json!({}));
    host.disk.insert("/app/current".into(), json!({ "link": "../releases/1" }));
    host.disk.insert("/releases/1/a".into(), json!("file"));
    host.disk.insert("/releases/2/notes".into(), json!({ "link": "/app/secrets/key" }));
    host.drive(json!({ "machine": {}, "event": { "event": "start", "workspace": "/app/current" } }));
    let lines = ["cd .. && cat secrets/key", "cat /releases/1/conf/a", "cat notes"];
    assert_eq!(lines.map(|line| verdict(&mut host, line)), ["deny", "deny", "allow"]);

    host.disk.insert("/app/current".into(), json!({ "link": "../releases/2" }));
    assert_eq!(["cat ./notes", "cat /releases/2/conf/a"].map(|line| verdict(&mut host, line)), ["deny", "deny"]);
}

#[test]
fn an_agent_cannot_move_its_workspace_unasked() {
    let mut host = Host::new(Keeping::InModule, "extends: trusted");
    host.disk.insert("/ws".into(), json!({ "link": "/real" }));
    host.disk.insert("/real/a".into(), json!("file"));
    assert_eq!(["touch /ws/b", "ln -sfn / /ws"].map(|line| verdict(&mut host, line)), ["allow", "ask"]);
}

#[test]
fn a_start_is_completed_from_the_machine() {
    let mut host = Host::new(Keeping::Whole, "");
    host.snapshot = None;
    host.disk.insert("/here".into(), json!({ "link": "/real" }));
    let machine = json!({ "cwd": "/here", "home": "/home/me", "protect": ["/here/policy.yaml"] });
    let start = json!({ "event": "start", "workspace": "app", "cwd": "src" });
    host.drive(json!({ "disk": "macos", "machine": machine, "event": start }));
    let context = &host.snapshot.unwrap().parse::<Value>().unwrap()["context"];
    let fields = ["workspace", "cwd", "home", "case_sensitive", "protected"].map(|name| &context[name]);
    assert_eq!(
        json!(fields),
        json!(["/here/app", "src", "/home/me", false, ["/here/policy.yaml", "/real/policy.yaml"]])
    );
}
