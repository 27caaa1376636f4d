//! Opens a replay's report with what a person wants to know: the asks, the dangerous calls, and what to allow.

use std::fmt::{self, Write};

use toolgate::protocol::{Gap, GapKind, HeldCalls, Overview, Suggestions, TraceReport};

use super::summary::Place;
use crate::output::{BOLD, DOUBTFUL, Safe, style};
use crate::table::{counted, number, percent, time};
use crate::traces;

/// As many as fit on a screen, with what stands above them.
pub const SHOWN_DANGERS: u32 = 8;
const SHOWN_RULES: usize = 5;
const SHOWN_TOOLS: usize = 6;

/// How much was read, from when, and of which agents.
pub fn what_was_read(text: &mut String, report: &TraceReport, overview: &Overview) -> fmt::Result {
    write!(text, "{}", traces::overview(report))?;
    if let Some((first, last)) = overview.period {
        let [first, last] = [first, last].map(|at| time(at).to_string().chars().take(10).collect::<String>());
        if first == last { write!(text, ", on {first}")? } else { write!(text, ", from {first} to {last}")? }
    }
    writeln!(text)?;
    let agents = overview.agents.iter().map(|agent| format!("{} ({})", agent.name, counted(agent.runs, "run")));
    match Vec::from_iter(agents).as_slice() {
        [] => Ok(()),
        agents => writeln!(text, "Agents: {}", agents.join(", ")),
    }
}

/// These come before the figures, which they would otherwise leave unexplained.
pub fn gaps(text: &mut String, gaps: &[Gap]) -> fmt::Result {
    if !gaps.is_empty() {
        writeln!(text)?;
    }
    let is_plain_tool = |gap: &&Gap| gap.kind == GapKind::UndescribedTool && gap.argument.is_none();
    let (tools, others): (Vec<&Gap>, Vec<&Gap>) = gaps.iter().partition(is_plain_tool);
    for Gap { kind, count, message, .. } in others {
        let (extent, remedy) = match kind {
            GapKind::UndescribedTool | GapKind::UnreadScript => (format!(" ({})", counted(*count, "call")), ""),
            GapKind::UnknownFolder => (format!(" ({})", counted(*count, "run")), " Name it with --workspace."),
            _ => (String::new(), ""),
        };
        writeln!(text, "{DOUBTFUL}Note{DOUBTFUL:#}{extent}: {}{remedy}", Safe(message))?;
    }
    if tools.is_empty() {
        return Ok(());
    }
    let calls = counted(tools.iter().map(|gap| gap.count).sum(), "call");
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

pub fn dangers(text: &mut String, Overview { dangerous, held, .. }: &Overview, shown: u32) -> fmt::Result {
    if *dangerous == 0 {
        return writeln!(text, "\nNo dangerous call would have been held.");
    }
    writeln!(text, "\n{BOLD}{} would have been held:{BOLD:#}", counted(*dangerous, "dangerous call"))?;
    let mut listed = Vec::from_iter(held.iter().take(shown as usize));
    listed.sort_by_key(|group| group.example.danger);
    for HeldCalls { example, count, .. } in &listed {
        let (row, style) = (&example.row, style(example.row.decision));
        let call = format_args!("{} {}", row.tool.as_deref().unwrap_or_default(), row.summary);
        writeln!(text, "\n  {style}{:4}{style:#}  {}", row.decision, Safe(call))?;
        writeln!(text, "        {}", Safe(example.reason.as_deref().unwrap_or_default()))?;
        match count - 1 {
            0 => writeln!(text, "        {}", Place(row))?,
            more => writeln!(text, "        {}, and {} more like it", Place(row), number(more))?,
        }
    }
    match dangerous - listed.iter().map(|group| group.count).sum::<u64>() {
        0 => Ok(()),
        rest => writeln!(text, "\n  ... and {} more, which a higher --limit lists.", number(rest)),
    }
}

/// `can_amend` is whether `toolgate allow` would change the policy that judged.
pub fn rules(text: &mut String, Suggestions { prompts, allow, .. }: &Suggestions, can_amend: bool) -> fmt::Result {
    let best = Vec::from_iter(allow.iter().take(SHOWN_RULES));
    let Some(most) = best.iter().map(|suggestion| suggestion.prompts).max() else { return Ok(()) };
    let removed = number(best.iter().map(|suggestion| suggestion.prompts).sum());
    writeln!(text, "\n{BOLD}These allow rules would remove {removed} of the {}:{BOLD:#}\n", counted(*prompts, "ask"))?;
    let width = number(most).len();
    for suggestion in best {
        writeln!(text, "  {:>width$}  {}", number(suggestion.prompts), Safe(suggestion.rules.join("  and  ")))?;
    }
    let how = if can_amend { "add it with `toolgate allow 'RULE'`" } else { "add it under `allow` in a policy" };
    writeln!(text, "\nOften asked is not the same as safe, so read a rule before you {how}.")
}
