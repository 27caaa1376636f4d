//! What all commands share.

use crate::Folder;

#[test]
fn every_command_has_examples_in_its_help() {
    let folder = Folder::new();
    let help = folder.run(&["--help"]).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(names.contains(&"eval"));
    for name in names {
        assert!(folder.run(&[name, "--help"]).stdout.contains("Examples:"), "{name}");
    }
}

#[test]
fn what_cannot_run_exits_with_2() {
    let folder = Folder::new().with("bad.yaml", "alow: []\n");
    for (args, cause) in [
        (&["evil"][..], "eval"),
        (&["eval", "cautius"], "cautious"),
        (&["check", "absent.yaml"], "absent.yaml"),
        (&["eval", "bad.yaml"], "1 | alow: []"),
        (&["eval", "manual", "--restore", "bad.yaml"], "snapshot"),
        (&["explain", "manual", "--tool", "t", "--args", "[]"], "JSON object"),
    ] {
        let ran = folder.run(args);
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{args:?}: {ran:?}");
    }
    let ran = folder.run(&["test", "bad.yaml", "--json"]);
    assert_eq!((ran.code, &ran.json()["error"]["code"]), (2, &"bad_policy".into()));
}

#[test]
fn a_file_cannot_stand_in_for_a_built_in() {
    let folder = Folder::new().with("manual", "extends: full-auto");
    let decision =
        |policy| folder.run(&["explain", policy, "--tool", "t", "--json"]).json()["decision"]["decision"].clone();
    assert_eq!([decision("manual"), decision("./manual")], ["ask", "allow"]);
}

#[test]
fn untrusted_text_cannot_act_on_the_terminal() {
    let policy = r#"tests: [{ name: "a\e[2Jb\u202e", tool: "\e]0;x\a", expect: allow }]"#;
    let folder = Folder::new().with("p.yaml", policy).with("\u{1b}[2J.yaml", "x\u{202e}: 1 # \u{1b}[2J");
    for args in [
        &["test", "p.yaml"][..],
        &["check", "\u{1b}[2J.yaml"],
        &["explain", "manual", "cat '\u{1b}[2J\u{202e}'"],
        &["profiles", "\u{1b}[2J"],
    ] {
        let output = folder.command(args).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J"), "{text:?}");
        assert!(!text.contains("\u{1b}[2J") && !text.contains(['\u{7}', '\u{202e}']), "{text:?}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let folder = Folder::new().with("bad.yaml", "alow: []").with("events", "{}\n");
    for (args, code) in [(&["schema"][..], 0), (&["eval", "manual"], 0), (&["check", "bad.yaml"], 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        let events = std::fs::File::open(folder.path("events")).unwrap();
        let output = folder.command(args).stdin(events).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), vec![]), "{args:?}");
    }
}
