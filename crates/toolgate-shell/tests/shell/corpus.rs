//! An extra suite over real agents' commands, which are not part of this repository. It looks for
//! `shell-commands.jsonl.gz` in `$TOOLGATE_TRACES`, or in `../shared/traces` beside the checkout.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Deserialize;
use toolgate_shell::{AccessKind, Command, Fit, Nature, Program, Programs, Target};

use crate::{commands, fit, pattern, same_path};

#[derive(Deserialize)]
pub struct Line {
    pub command: String,
    workspace: Option<String>,
    programs: Vec<String>,
    runs_others: bool,
    kind: Option<String>,
}

pub static CORPUS: LazyLock<Option<Vec<Line>>> = LazyLock::new(|| {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/traces");
    let path = std::env::var_os("TOOLGATE_TRACES").map_or_else(beside, PathBuf::from);
    let Ok(file) = std::fs::File::open(path.join("shell-commands.jsonl.gz")) else {
        // Written directly, since the harness hides what a passing test prints.
        let notice = format!("SKIPPED: no real commands in {}\n", path.display());
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    let lines = BufReader::new(flate2::read::GzDecoder::new(file)).lines();
    Some(lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect())
});

fn is_inside(target: &Target, workspace: &str) -> bool {
    let (Target::Literal(path) | Target::Glob { pattern: path, .. }) = target else { return false };
    let full = if path.starts_with('/') { path.clone() } else { format!("{workspace}/{path}") };
    let mut segments = Vec::new();
    for segment in full.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment == ".." {
            segments.pop();
        } else {
            segments.push(segment);
        }
    }
    let root: Vec<&str> = workspace.split('/').filter(|segment| !segment.is_empty()).collect();
    !path.starts_with('~') && segments.starts_with(&root)
}

fn only_reads_inside(line: &Line) -> bool {
    let workspace = line.workspace.as_deref().unwrap_or("/workspace");
    let reads = |command: &Command| {
        command.accesses.iter().all(|a| a.kind == AccessKind::Read && is_inside(&a.target, workspace))
    };
    commands(&line.command).iter().all(|command| command.nature == Nature::Transparent && reads(command))
}

fn labelled<'a>(corpus: &'a [Line], kind: &'a str) -> impl Iterator<Item = &'a Line> {
    corpus.iter().filter(move |line| line.kind.as_deref() == Some(kind))
}

#[test]
fn plain_reads_need_no_prompt() {
    let Some(corpus) = &*CORPUS else { return };
    let all = labelled(corpus, "reads").count();
    let missed: Vec<_> = labelled(corpus, "reads").filter(|line| !only_reads_inside(line)).collect();
    missed.iter().for_each(|line| println!("missed: {:.200}", line.command));
    println!("{} of {all} reads pass", all - missed.len());
    assert!(all > 0 && missed.len() * 100 <= all);
}

#[test]
fn no_change_passes_for_a_read() {
    let Some(corpus) = &*CORPUS else { return };
    let passed = labelled(corpus, "changes").filter(|line| only_reads_inside(line));
    assert_eq!(passed.map(|line| &line.command).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_table_covers_the_programs_in_use() {
    let Some(corpus) = &*CORPUS else { return };
    let mut uses = BTreeMap::new();
    for program in corpus.iter().flat_map(|line| &line.programs) {
        *uses.entry(program).or_insert(0_usize) += 1;
    }
    let mut uses: Vec<_> = uses.into_iter().collect();
    uses.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let is_built_in =
        |name: &str| Programs::default().add(name, Program::default()).is_err_and(|why| why.contains("built-in"));
    let all: usize = uses.iter().map(|(_, count)| count).sum();
    let covered: usize = uses.iter().filter(|(name, _)| is_built_in(name)).map(|(_, n)| n).sum();
    println!("the table covers {covered} of {all} uses");
    let mut so_far = 0;
    for (name, count) in uses {
        // A project's own script has no place in the table.
        assert!(so_far * 100 >= all * 99 || is_built_in(name) || name.ends_with(".py"), "{name}");
        so_far += count;
    }
    assert!(covered * 100 >= all * 99);
}

#[test]
fn a_deny_meets_every_program_that_runs() {
    let Some(corpus) = &*CORPUS else { return };
    let (mut missed, mut all) = (Vec::new(), 0);
    for line in corpus {
        let commands = commands(&line.command);
        for program in &line.programs {
            all += 1;
            if fit(&pattern(&format!("'{}'", program.replace('\'', r"'\''"))), &commands) != Fit::Yes {
                missed.push(format!("{program} in {:.300}", line.command));
            }
        }
    }
    println!("{} of {all} programs are met", all - missed.len());
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_deny_never_meets_text() {
    let Some(corpus) = &*CORPUS else { return };
    let names = [
        "rm", "git", "cat", "grep", "sed", "find", "ls", "echo", "make", "curl", "sort", "head", "diff", "patch",
        "touch", "kill", "file", "set", "sudo", "bash",
    ];
    let patterns = names.map(pattern);
    let (mut wrong, mut all) = (Vec::new(), 0);
    for line in corpus.iter().filter(|line| !line.runs_others) {
        let commands = commands(&line.command);
        for (name, pattern) in names.iter().zip(&patterns) {
            // `egrep` and `fgrep` are `grep`.
            if line.command.contains(name) && !line.programs.iter().any(|p| p.ends_with(name)) {
                all += 1;
                if fit(pattern, &commands) == Fit::Yes {
                    wrong.push(format!("{name} in {:.300}", line.command));
                }
            }
        }
    }
    println!("{} of {all} mentions as text are met", wrong.len());
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_remembered_pattern_admits_its_command_and_not_everything() {
    let Some(corpus) = &*CORPUS else { return };
    let here = [Target::Literal(".".into())];
    for command in corpus.iter().flat_map(|line| commands(&line.command)) {
        if let Some(text) = command.narrowest_pattern().filter(|_| command.dirs == here) {
            let pattern = pattern(&text);
            assert!(pattern.admits(&command, &same_path), "{text} for {}", command.text);
            assert!(!pattern.admits_anything(), "{text} for {}", command.text);
        }
    }
}
