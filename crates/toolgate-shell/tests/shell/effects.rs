//! What lines do. The cases are in `cases/effects.txt`.

use toolgate_shell::{Access, AccessKind, Input, Nature, Program, Programs, Target, analyse};

use crate::{check, commands};

fn describe(access: &Access) -> String {
    let kind = match access.kind {
        AccessKind::Read => "r",
        AccessKind::Write => "w",
        AccessKind::Delete => "d",
        AccessKind::Fetch => "f",
        AccessKind::Mention => "m",
    };
    let kind = if access.recursive { kind.to_uppercase() } else { kind.into() };
    match &access.target {
        Target::Literal(path) => format!("{kind}:{path}"),
        Target::Glob { pattern, .. } => format!("{kind}:<{pattern}>"),
        Target::Unknown => format!("{kind}:?"),
    }
}

/// The highest nature, then each distinct access. An opaque line is just that.
fn summary(input: Input<'_>, programs: &Programs) -> String {
    let commands = analyse(input, programs);
    let nature = commands.iter().map(|command| command.nature).max().unwrap_or(Nature::Transparent);
    if nature == Nature::Opaque {
        let is_critical = commands.iter().any(|command| command.nature == Nature::Critical);
        return if is_critical { "Critical Opaque" } else { "Opaque" }.into();
    }
    let mut words = vec![format!("{nature:?}")];
    for access in commands.iter().flat_map(|command| &command.accesses).map(describe) {
        if !words.contains(&access) {
            words.push(access);
        }
    }
    words.join(" ")
}

#[test]
fn lines_have_their_effects() {
    check(include_str!("cases/effects.txt"), |line| summary(Input::Line(line), &Programs::default()));
}

#[test]
fn only_some_commands_prove_their_success() {
    check(include_str!("cases/success.txt"), |line| {
        let commands = commands(line);
        let proven = commands.iter().filter(|command| command.proves_success);
        proven.map(|command| command.text.as_str()).collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn commands_in_open_ended_loops_repeat() {
    let repeats = |line| commands(line).last().unwrap().repeats;
    for line in ["while a; do b; done", "for i in 1 2; do b; done", "xargs b", "f() { b; }"] {
        assert!(repeats(line), "{line}");
    }
    // A short list of words is unrolled instead.
    for line in ["while a; do b; done; c", "timeout 5 b", "for x in y z; do b; done"] {
        assert!(!repeats(line), "{line}");
    }
}

#[test]
fn an_argument_vector_is_not_expanded() {
    let read = |words: &[&str]| summary(Input::Words(words), &Programs::default());
    assert_eq!(read(&["echo", "a; rm b", "$(rm c)"]), "Transparent");
    assert_eq!(read(&["cat", "*.py", "~/a", "$X"]), "Transparent r:*.py r:./~/a r:$X");
    assert_eq!(read(&["bash", "-lc", "cat a; rm b"]), "Transparent r:a d:b");
    assert_eq!(read(&["cat", "a\0b"]), "Opaque");
}

#[test]
fn spans_point_into_the_line() {
    let line = "cd é && bash -c 'cat a' > out";
    let commands = commands(line);
    let spans: Vec<&str> = commands.iter().map(|command| &line[command.span.clone()]).collect();
    assert_eq!(spans, ["cd é", "bash -c 'cat a' > out", "'cat a'"]);
    let write = &commands[1].accesses[0];
    assert_eq!((&line[write.span.clone()], write.redirect), ("out", true));
    assert_eq!(commands[2].dirs, [Target::Literal("é".into())]);
}

#[test]
fn only_find_lets_wildcards_match_hidden_files() {
    let target = |line| commands(line).pop().unwrap().accesses.pop().unwrap().target;
    assert_eq!(target("cat src/*.py"), Target::Glob { pattern: "src/*.py".into(), dots: false });
    assert_eq!(target("find src -name '*.py' | xargs cat"), Target::Glob { pattern: "src/**/*.py".into(), dots: true });
}

#[test]
fn a_policy_can_describe_a_program() {
    let entry = |yaml| serde_yaml::from_str::<Program>(yaml).unwrap();
    let mut programs = Programs::default();
    let lint = "{ kind: transparent, flags: { plain: -q, write: -o --out= }, operands: [read] }";
    programs.add("lint", entry(lint)).unwrap();
    assert_eq!(summary(Input::Line("lint -q a --out=b"), &programs), "Transparent w:b r:a");
    assert_eq!(summary(Input::Line("lint --fix a"), &programs), "Program r:a");

    let mut refusal = |name, yaml| programs.add(name, entry(yaml)).unwrap_err();
    assert_eq!(refusal("rm", lint), "`rm` is in the built-in table, which cannot be changed");
    assert_eq!(refusal("a", "flags: { write: -o }"), "`a`: `-o` needs a value for its role; write `-o=`");
    assert_eq!(refusal("a", "flags: { plain: quiet }"), "`a`: `quiet` is not a flag; write them as `-v, -o --output=`");
    assert!(serde_yaml::from_str::<Program>("operand: [read]").is_err());
}
