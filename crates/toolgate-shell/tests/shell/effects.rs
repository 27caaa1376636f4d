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
        Target::Glob { pattern, .. } if access.is_filter => format!("{kind}:<{pattern}>!"),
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
    assert_eq!(target("find src | xargs cp -t a"), Target::Glob { pattern: "a/*".into(), dots: true });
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

#[test]
fn one_word_from_several_directories_is_one_use() {
    let uses = |line| {
        let accesses = commands(line).pop().unwrap().accesses;
        (accesses.len(), accesses.iter().filter(|access| !access.is_alternative).count())
    };
    assert_eq!(uses("cd a; rm b c"), (4, 2));
    assert_eq!(uses("cd a; echo > b"), (2, 1));
    assert_eq!(uses("cd a; cd b"), (2, 1));
    assert_eq!(uses("rm {a,b,c}"), (3, 3));
    assert_eq!(uses("bash -c 'rm a b c'"), (3, 3));
}

#[test]
fn only_a_list_as_it_was_printed_is_free_of_links() {
    let may_be_link = |line| commands(line).pop().unwrap().accesses.pop().unwrap().may_be_link;
    for line in [
        "find . -type f | xargs wc",
        "find . -name '*.py' -type f -exec wc {} +",
        r"find . \( -name a -o -name b \) -type f | sort | xargs wc",
        "find . -name a -prune -o -type f -print | xargs wc",
        "find . -type f | xargs grep -l x | xargs wc",
        "cd a; find . -type f | while read -r f; do wc \"$f\"; done",
        "grep -rl x . | xargs wc",
        "wc $(rg --files)",
    ] {
        assert!(!may_be_link(line), "{line}");
    }
    for line in [
        "wc *",
        "find . | xargs wc",
        "find -L . -type f | xargs wc",
        "find . -type f -follow | xargs wc",
        "find . ! -type f | xargs wc",
        r"find . ! \( -type f \) | xargs wc",
        "find . -name a -o -type f | xargs wc",
        "find . -type f -o -exec wc {} +",
        "find . -exec wc {} + -type f -exec wc {}.bak ';'",
        "find */ -type f | xargs wc",
        "find . -type f -name '*.bak'; find . -type f -exec wc {}.bak ';'",
        "find . -type f | (cd a && xargs wc)",
        "grep -Rl x . | xargs wc",
        "rg -L --files | xargs wc",
        "git ls-files | xargs wc",
    ] {
        assert!(may_be_link(line), "{line}");
    }
}

#[test]
fn a_policy_keeps_its_entry_for_a_program_that_the_table_learned_later() {
    let mut programs = Programs::default();
    programs.add("mise", serde_yaml::from_str("{ kind: transparent, operands: [text] }").unwrap()).unwrap();
    assert_eq!(summary(Input::Line("mise exec -- rm a"), &programs), "Transparent");
    assert_eq!(summary(Input::Line("mise exec -- rm a"), &Programs::default()), "Program d:a");
}

#[test]
fn a_harmless_wrapper_does_not_use_the_variables_that_it_passes_on() {
    let commands = commands("CC=/usr/bin/clang timeout 600 make");
    assert_eq!((commands[0].accesses.len(), commands[1].accesses.len()), (0, 1));
}

#[test]
fn a_path_is_traced_back_to_where_it_lay_before_the_line() {
    let moved_from = |line| {
        let access = commands(line).pop().unwrap().accesses.pop().unwrap();
        let paths = access.moved_from.iter().map(|target| match target {
            Target::Literal(path) | Target::Glob { pattern: path, .. } => path.as_str(),
            Target::Unknown => "?",
        });
        paths.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(moved_from("mv d e; cat e/x/y"), "d d/x d/x/y");
    assert_eq!(moved_from("mv d e; mv -T e f; cat f/*"), "d e e/* d/*");
    assert_eq!(moved_from("cp -a d sub; cat sub/d"), "d d/d");
    assert_eq!(moved_from("mv d/* .; cat x"), "d/x");
    assert_eq!(moved_from("cp -r d/. .; cat x"), "d/x");
    // A plain copy holds no link, and a move says nothing of other names.
    assert_eq!(moved_from("cp d e; cat e"), "");
    assert_eq!(moved_from("mv d e; cat f"), "");
}

#[test]
fn cd_names_the_folders_that_it_backs_out_of() {
    let backs_out_of = |line| commands(line).pop().unwrap().backs_out_of;
    let literal = |path: &str| Target::Literal(path.into());
    assert_eq!(backs_out_of("cd a/../b"), [literal("a")]);
    assert_eq!(backs_out_of("cd a/b && cd ../../c"), [literal("a/b"), literal("a")]);
    // The folder above always exists, so bash never tries again.
    for line in ["cd a/b && cd ../..", "cd ../b", "cd a/..b"] {
        assert_eq!(backs_out_of(line), [], "{line}");
    }
}

#[test]
fn many_moves_of_one_name_leave_nothing_unknown() {
    let line = "cd x; for d in a b c d e f g h i j k l m; do mv $d/old.json $d/new.json; done; cat a/new.json";
    for access in commands(line).iter().flat_map(|command| &command.accesses) {
        assert_ne!(access.target, Target::Unknown);
    }
    assert!(commands(line).iter().all(|command| command.nature == Nature::Transparent));
}
