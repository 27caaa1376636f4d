//! Against shuck-parser, an independent bash parser: any command that it sees, we see too or
//! report something opaque. The generated lines are only parsed, never run.

use fastrand::Rng;
use shuck_parser::parser::{ParseStatus, Parser};
use toolgate_shell::{Fit, Nature};

use crate::corpus::CORPUS;
use crate::{commands, fit, pattern};

/// In a template, `C` is a command, `L` a list, `W` a word and `P` a program with a new name.
const COMMANDS: &[&str] = &[
    "P",
    "P W",
    "P W W",
    "v=W P",
    "v=W",
    "v=(W W)",
    "v[1]=W",
    "P >W",
    "P 2>&1 <W",
    ">W P",
    "P <<<W",
    "(L)",
    "{ L; }",
    "{ L\n} >W",
    "if L; then L; fi",
    "if L; then L; elif L; then L; else L; fi",
    "while L; do L; done",
    "until L\ndo L\ndone",
    "for v in W W; do L; done",
    "select v in W; do L; done",
    "for ((;;)); do L; done",
    "case W in W) L;; (a|W) L;& *) L;; esac",
    "[[ W == W && -n W ]]",
    "[[ a =~ (b|W) ]]",
    "f() { L; }",
    "function f { L; }",
    "coproc P W",
    "export v=W",
    "((1 + $(L)))",
    "{ P <<E\na $(P) `P`\nE\n}",
    "{ P <<'E'\n$(P)\nE\n}",
    "{ P <<-E; P\n\tP\n\tE\n}",
    "{ P # P\n}",
];
const LISTS: &[&str] =
    &["C", "C", "C; C", "C && C", "C || C", "C | C", "C |& C", "C & C", "C\nC", "! C", "time C", "C &&\nC"];
const WORDS: &[&str] = &[
    "a",
    "a",
    "'a; P'",
    "\"a; P\"",
    "\\;",
    "a#b",
    "$v",
    "\"$v\"",
    "$'a\\'; P'",
    "$\"a\"",
    "*.a",
    "{a,b}",
    "~/a",
    "$(L)",
    "\"$(L)\"",
    "\"a'$(L)'\"",
    "'$(P)'",
    "\"\\$(P)\"",
    "`P a`",
    "\"`P`\"",
    "`P \\`P\\``",
    "<(L)",
    ">(L)",
    "${v:-W}",
    "\"${v:+$(L)}\"",
    "${v/a/W}",
    "${v#W}",
    "${#v}",
    "$((1 + 2))",
    "$( (L) )",
    "WW",
    "a\\\nb",
];
const NOISE: &[&str] = &[
    "'", "\"", "`", "\\", "\n", "\\\n", " ", "#", ";", "&", "|", "(", ")", "{", "}", "$", "$(", "${", "<", ">", "<<",
    "[", "]", "=", "!", "é",
];

fn generate(rng: &mut Rng, template: &str, depth: usize, line: &mut String) {
    for c in template.chars() {
        let choices = match c {
            'C' => COMMANDS,
            'L' => LISTS,
            'W' => WORDS,
            'P' => {
                line.push_str(&format!("p{}x", line.len()));
                continue;
            }
            c => {
                line.push(c);
                continue;
            }
        };
        let choice = if depth == 0 { choices[0] } else { choices[rng.usize(..choices.len())] };
        generate(rng, choice, depth.saturating_sub(1), line);
    }
}

/// A well-formed line, and with `noise` one that is damaged in a few places.
pub fn random_line(seed: u64, noise: usize) -> String {
    let (mut rng, mut line) = (Rng::with_seed(seed), String::new());
    let depth = rng.usize(2..6);
    generate(&mut rng, "L", depth, &mut line);
    for _ in 0..noise {
        let at = line.floor_char_boundary(rng.usize(..=line.len()));
        if at < line.len() && rng.bool() {
            line.remove(at);
        } else {
            line.insert_str(at, NOISE[rng.usize(..NOISE.len())]);
        }
    }
    line
}

/// The plainly named programs that shuck finds, or `None` if it rejects the line. They are taken
/// from the tree's debug form, so that no kind of node can be overlooked.
fn seen_by_shuck(line: &str) -> Option<Vec<&str>> {
    let parsed = std::panic::catch_unwind(|| Parser::new(line).parse()).ok()?;
    if parsed.status != ParseStatus::Clean {
        return None;
    }
    let tree = format!("{:?}", parsed.file);
    let names = tree.split("SimpleCommand { name: Word { parts: [").skip(1).filter_map(|command| {
        let (parts, _) = command.split_once("], span: ")?;
        let is_plain =
            parts.starts_with("WordPartNode { kind: Literal(Source)") && parts.matches("WordPartNode").count() == 1;
        let mut offsets = parts.split("offset: ").skip(1).filter_map(|rest| rest.split(' ').next()?.parse().ok());
        let (start, end) = (offsets.next()?, offsets.next()?);
        let name = line.get(start..end)?;
        // shuck also cuts words such as `!1` in two, and takes the `0` of `0<<E` for a program.
        let is_whole = line.get(..start)?.chars().next_back().is_none_or(|c| " \t\n;&|()`".contains(c));
        let is_plain = is_plain && is_whole && name.starts_with(char::is_alphabetic);
        (is_plain && name.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(name)
    });
    Some(names.collect())
}

#[derive(Debug, Default)]
struct Tally {
    lines: usize,
    seen: usize,
    opaque: usize,
    missed: Vec<String>,
}

fn compare(lines: impl Iterator<Item = String>) -> Tally {
    let mut tally = Tally::default();
    for line in lines {
        let ours = commands(&line);
        let Some(names) = seen_by_shuck(&line) else { continue };
        tally.lines += 1;
        for name in names {
            match fit(&pattern(name), &ours) {
                Fit::Yes => tally.seen += 1,
                _ if ours.iter().any(|command| command.nature == Nature::Opaque) => tally.opaque += 1,
                _ => tally.missed.push(format!("{name} in {line:?}")),
            }
        }
    }
    tally.missed.sort_by_key(String::len);
    let Tally { lines, seen, opaque, missed } = &tally;
    println!("{lines} lines: {seen} commands seen, {opaque} opaque, {} missed", missed.len());
    assert!(missed.is_empty(), "{}", missed[..missed.len().min(30)].join("\n"));
    tally
}

#[test]
fn well_formed_lines_hide_no_command() {
    let tally = compare((0..5_000).map(|seed| random_line(seed, 0)));
    // Calling everything opaque would pass too.
    assert!(tally.seen > 10_000 && tally.opaque * 100 < tally.seen);
}

#[test]
fn damaged_lines_hide_no_command() {
    let tally = compare((0..20_000).map(|seed| random_line(seed, 1 + seed as usize % 3)));
    assert!(tally.seen > 5_000);
}

#[test]
fn real_lines_hide_no_command() {
    let Some(corpus) = &*CORPUS else { return };
    assert!(compare(corpus.iter().map(|line| line.command.clone())).seen > 10_000);
}
