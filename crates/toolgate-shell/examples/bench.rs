//! Times the analysis of real commands, beside shuck-parser, which only parses them.
//!
//! `cargo run -p toolgate-shell --profile module --example bench -- shell-commands.jsonl.gz`

use std::error::Error;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use toolgate_shell::{Input, Programs, analyse};

const ROUNDS: usize = 5;

#[derive(serde::Deserialize)]
struct Line {
    command: String,
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn report(name: &str, lines: &[Line], work: impl Fn(&str)) {
    let best = |line: &Line| (0..ROUNDS).map(|_| time(|| work(&line.command))).min();
    let mut times: Vec<Duration> = lines.iter().filter_map(best).collect();
    times.sort();
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or_default();
    println!("{name}: median {:.1?}, 99th percentile {:.1?}", at(50), at(99));
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a gzipped JSON Lines file of commands")?;
    let mut lines = Vec::new();
    for line in BufReader::new(flate2::read::GzDecoder::new(std::fs::File::open(path)?)).lines() {
        lines.push(serde_json::from_str(&line?)?);
    }
    let programs = Programs::default();
    let ours = |line: &str| drop(black_box(analyse(Input::Line(line), &programs)));
    println!("first use of git's entry: {:.1?}", time(|| ours("git status")));
    report("toolgate-shell", &lines, ours);
    report("shuck-parser", &lines, |line| drop(black_box(shuck_parser::parser::Parser::new(line).parse())));
    Ok(())
}
