//! Tells a person what a policy decided on recorded runs, and what another would change.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use toolgate::protocol::{Comparison, Replay, Runs, TraceRow};

use crate::gate::places;
use crate::output::{BAD, BOLD, Safe};
use crate::table::{Table, counted, number, share};

pub fn decisions(text: &mut String, replay: &Replay) -> fmt::Result {
    let mut by_code = BTreeMap::new();
    for tally in &replay.decisions {
        *by_code.entry((tally.decision, tally.code)).or_insert(0) += tally.count;
    }
    let mut table = Table::new(&["decision", "code", ">count"]);
    for ((verdict, code), count) in by_code {
        table.row([verdict.to_string(), code.to_string(), number(count)]);
    }
    write!(text, "\n{BOLD}All decisions:{BOLD:#}\n\n{table}")?;

    let mut table = Table::new(&["decision", ">count", "rule"]);
    for tally in &replay.decisions {
        let Some(rule) = &tally.rule else { continue };
        table.row([tally.decision.to_string(), number(tally.count), rule.clone()]);
    }
    if !table.rows.is_empty() {
        write!(text, "\n{table}")?;
    }
    Ok(())
}

pub fn skipped(text: &mut String, events: u64) -> fmt::Result {
    if events == 0 {
        return Ok(());
    }
    let events = counted(events, "event");
    writeln!(text, "Not judged: {events} that did not fit, such as those of a sub-agent that would have been refused.")
}

pub fn stops(text: &mut String, replay: &Replay, runs: Runs, shown: u32) -> fmt::Result {
    let Replay { stopped, calls_saved, .. } = replay;
    if stopped.total == 0 {
        return writeln!(text, "\nNo run would have been stopped.");
    }
    let count = counted(stopped.total, "run");
    let saved = counted(*calls_saved, "call");
    writeln!(text, "\n{BOLD}{count} would have been stopped{BOLD:#}, saving {saved}.")?;
    if runs.unlabelled() < runs.total {
        let solved = share(stopped.solved, runs.solved);
        let unsolved = share(stopped.unsolved, runs.unsolved);
        writeln!(text, "Solved: {solved}. Unsolved: {unsolved}.")?;
    }
    if replay.groups.len() > 1 {
        let mut table = Table::new(&["group", ">solved", ">unsolved", ">unlabelled", ">calls saved"]);
        for group in &replay.groups {
            let of = |part: fn(Runs) -> u64| match part(group.runs) {
                0 => "-".into(),
                all => format!("{} of {}", number(part(group.stopped)), number(all)),
            };
            let saved = number(group.calls_saved);
            table.row([
                group.name.clone(),
                of(|runs| runs.solved),
                of(|runs| runs.unsolved),
                of(Runs::unlabelled),
                saved,
            ]);
        }
        write!(text, "\n{table}")?;
    }

    // Good work that is stopped matters most.
    let mut listed = Vec::from_iter(&replay.stops);
    listed.sort_by_key(|stop| (stop.solved != Some(true), std::cmp::Reverse(stop.calls_saved)));
    listed.truncate(shown as usize);
    for stop in &listed {
        let label = match stop.solved {
            Some(true) => " (solved)",
            Some(false) => " (unsolved)",
            None => "",
        };
        let TraceRow { run, code, .. } = &stop.at;
        write!(text, "\n{BAD}{code}{BAD:#} {}{label}\n  {}\n", Safe(run), RowLine(&stop.at))?;
    }
    unlisted(text, stopped.total, listed.len())
}

pub fn changes(text: &mut String, Comparison { stricter, looser, changes }: &Comparison) -> fmt::Result {
    let why =
        |code, rule: &Option<String>| rule.as_ref().map_or(format!("{code}"), |rule| format!("{code} {}", Safe(rule)));
    for row in changes {
        let Some(other) = &row.against else { continue };
        let before = why(row.code, &row.rule);
        let after = why(other.code, &other.rule);
        writeln!(text, "\n{BOLD}{} -> {}{BOLD:#}  ({before} -> {after})", row.decision, other.decision)?;
        writeln!(text, "  {}", RowLine(row))?;
    }
    unlisted(text, stricter + looser, changes.len())?;
    match stricter + looser {
        0 => writeln!(text, "\nThe other policy changes no verdict."),
        all => {
            let all = counted(all, "verdict");
            let stricter = number(*stricter);
            let looser = number(*looser);
            writeln!(text, "\nThe other policy changes {all}: {stricter} stricter, {looser} looser.")
        }
    }
}

/// Says how many were left out of a list.
pub fn unlisted(text: &mut String, all: u64, listed: usize) -> fmt::Result {
    match all.saturating_sub(listed as u64) {
        0 => Ok(()),
        rest => writeln!(text, "\n... and {} more, which a higher --limit lists.", number(rest)),
    }
}

/// A decision's file and line.
pub struct Place<'a>(pub &'a TraceRow);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TraceRow { file, line, .. } = self.0;
        match places::home().ok().and_then(|home| Path::new(file).strip_prefix(home).ok()) {
            Some(in_home) => write!(f, "{}:{line}", Safe(Path::new("~").join(in_home).display())),
            None => write!(f, "{}:{line}", Safe(file)),
        }
    }
}

/// A decision's place, and what it was about.
struct RowLine<'a>(&'a TraceRow);

impl fmt::Display for RowLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TraceRow { tool, summary, .. } = self.0;
        let tool = tool.as_ref().map(|tool| format!("{tool} ")).unwrap_or_default();
        write!(f, "{}  {}", Place(self.0), Safe(format_args!("{tool}{summary}")))
    }
}
