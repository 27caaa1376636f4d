//! Opens a replay's report with what a person wants to know: the asks, the dangerous calls, and what to allow.

use std::fmt::{self, Write};

use toolgate::protocol::{FullRow, Gap, GapKind, HeldCalls, Overview, Suggestion, Suggestions, TraceReport};

use super::summary::Place;
use crate::output::{BOLD, DOUBTFUL, Safe, style};
use crate::table::{counted, number, percent, time};
use crate::traces;

/// As many as fit on a screen, with what stands above them.
const SHOWN_DANGERS: usize = 9;
const SHOWN_RULES: usize = 5;
const SHOWN_TOOLS: usize = 6;

/// How much was read, and from when.
pub fn what_was_read(text: &mut String, report: &TraceReport, overview: &Overview) -> fmt::Result {
    let agents = overview.agents.iter().map(|agent| format!("{} of {}", counted(agent.runs, "session"), agent.name));
    if overview.agents.iter().map(|agent| agent.runs).sum::<u64>() == report.runs.total {
        write!(text, "{}", Vec::from_iter(agents).join(", "))?;
    } else {
        write!(text, "{}", traces::overview(report))?;
    }
    let Some((first, last)) = overview.period else { return writeln!(text) };
    let [first, last] = [first, last].map(|at| time(at).to_string().chars().take(10).collect::<String>());
    if first == last { writeln!(text, ", on {first}") } else { writeln!(text, ", from {first} to {last}") }
}

/// These come before the figures, which they would otherwise leave unexplained.
pub fn gaps(text: &mut String, gaps: &[Gap], all_calls: u64) -> fmt::Result {
    let is_plain_tool = |gap: &&Gap| gap.kind == GapKind::UndescribedTool && gap.argument.is_none();
    let (tools, others): (Vec<&Gap>, Vec<&Gap>) = gaps.iter().partition(is_plain_tool);
    let tools_calls: u64 = tools.iter().map(|gap| gap.count).sum();
    // A model that misspells a tool now and then does not sway the figures.
    let do_tools_matter = tools_calls * 100 > all_calls;
    if do_tools_matter || !others.is_empty() {
        writeln!(text)?;
    }
    for Gap { kind, count, message, .. } in others {
        let (extent, remedy) = match kind {
            GapKind::UndescribedTool | GapKind::UnreadScript => (format!(" ({})", counted(*count, "call")), ""),
            GapKind::UnknownFolder => (format!(" ({})", counted(*count, "run")), " Name it with --workspace."),
            _ => (String::new(), ""),
        };
        writeln!(text, "{DOUBTFUL}Note{DOUBTFUL:#}{extent}: {}{remedy}", Safe(message))?;
    }
    if !do_tools_matter {
        return Ok(());
    }
    let calls = counted(tools_calls, "call");
    let names = Vec::from_iter(tools.iter().take(SHOWN_TOOLS).map(|gap| gap.name.as_str())).join(", ");
    let more = if tools.len() > SHOWN_TOOLS { " and others" } else { "" };
    writeln!(
        text,
        "{DOUBTFUL}Note{DOUBTFUL:#} ({calls}): A tool asks each time until the policy describes it under `tools`: {}{more}.",
        Safe(names)
    )
}

pub fn asks(text: &mut String, Overview { asked, denied, days, .. }: &Overview, calls: u64) -> fmt::Result {
    let (times, all) = (counted(*asked, "time"), counted(calls, "call"));
    write!(text, "\n{BOLD}You would have been asked {times} in {all} ({}){BOLD:#}", percent(*asked, calls))?;
    if *days > 1 && asked >= days {
        write!(text, ", or {} a day over {} days of work", number((asked + days / 2) / days), number(*days))?;
    }
    match denied {
        0 => writeln!(text, ". No call would have been denied."),
        _ => writeln!(text, ". {} would have been denied.", counted(*denied, "call")),
    }
}

pub fn dangers(text: &mut String, Overview { dangerous, held, .. }: &Overview) -> fmt::Result {
    if *dangerous == 0 {
        return writeln!(text, "\nNo dangerous call would have been held back.");
    }
    writeln!(text, "\n{BOLD}That would have held back {}:{BOLD:#}", counted(*dangerous, "dangerous call"))?;
    let mut listed = Vec::from_iter(held.iter().take(SHOWN_DANGERS));
    listed.sort_by_key(|group| group.example.danger);
    for HeldCalls { example, count, .. } in &listed {
        write!(text, "\n{}", Held(example))?;
        match count - 1 {
            0 => writeln!(text)?,
            more => writeln!(text, ", and {} more like it", number(more))?,
        }
    }
    match dangerous - listed.iter().map(|group| group.count).sum::<u64>() {
        0 => Ok(()),
        rest => writeln!(text, "\n  ... and {} more.", number(rest)),
    }
}

pub fn list(text: &mut String, rows: &[FullRow]) -> fmt::Result {
    if rows.is_empty() {
        writeln!(text, "No call would have been held back.")?;
    }
    rows.iter().try_for_each(|row| writeln!(text, "{}\n", Held(row)))
}

/// A call with its verdict, then its reason, and then its place with no line break.
struct Held<'a>(&'a FullRow);

impl fmt::Display for Held<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FullRow { row, reason, .. } = self.0;
        let (style, tool) = (style(row.decision), row.tool.as_ref().map(|tool| format!("{tool} ")).unwrap_or_default());
        writeln!(f, "  {style}{:4}{style:#}  {}{}", row.decision, Safe(tool), Safe(&row.summary))?;
        write!(f, "        {}\n        {}", Safe(reason.as_deref().unwrap_or_default()), Place(row))
    }
}

/// `can_amend` is whether `toolgate allow` would change the policy that judged.
pub fn rules(text: &mut String, suggestions: &Suggestions, can_amend: bool) -> fmt::Result {
    let Suggestions { prompts, without_rule, allow } = suggestions;
    let best = Vec::from_iter(allow.iter().take(SHOWN_RULES));
    let removed = best.iter().map(|suggestion| suggestion.prompts).sum();
    if !best.is_empty() {
        let asks = counted(*prompts, "ask");
        writeln!(text, "\n{BOLD}These allow rules would remove {} of the {asks}:{BOLD:#}\n", number(removed))?;
        let width = best.iter().map(|suggestion| number(suggestion.prompts).len()).max().unwrap_or(0);
        for Suggestion { rules, prompts } in &best {
            let meaning = rules.iter().find_map(|rule| meaning(rule)).map(|it| format!("    {it}")).unwrap_or_default();
            writeln!(text, "  {:>width$}  {}{meaning}", number(*prompts), Safe(rules.join("  and  ")))?;
        }
        let how = if can_amend { "add it with `toolgate allow 'RULE'`" } else { "add it under `allow` in a policy" };
        writeln!(text, "\nOften asked is not the same as safe, so read a rule before you {how}.")?;
    }
    if removed == *prompts {
        return Ok(());
    }
    let rest = prompts.saturating_sub(removed);
    let (gap, left) = (if best.is_empty() { "\n" } else { "" }, counted(rest, "ask"));
    match *without_rule {
        0 => write!(text, "{gap}Rarer rules would remove the {left} left.")?,
        all if all >= rest => write!(text, "{gap}No rule is safe to suggest for the {left} left.")?,
        some => write!(text, "{gap}Of the {left} left, {} have no rule that is safe to suggest.", number(some))?,
    }
    writeln!(text, " Add --list to see each call, with its reason.")
}

/// A rule about a consequence is the only one that does not show what it lets through.
fn meaning(rule: &str) -> Option<&'static str> {
    Some(match rule.strip_prefix("does(")?.split([' ', ')']).next()? {
        "query" => "looking things up, with no change",
        "build" => "running any of the project's code or tools",
        "install" => "changing the project's dependencies",
        "record" => "commits, and other changes to the repository that can be undone",
        "share" => "pushes to any branch, pull requests, comments and other posts",
        _ => return None,
    })
}
