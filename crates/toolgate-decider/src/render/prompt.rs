//! The question that a terminal approver shows, and what the line typed in answer means.

use std::fmt::Write;

use serde_json::Value;
use toolgate_protocol::json::Strict;
use toolgate_protocol::{Prompt, Remember, Resolve, Typed};

use crate::text::{quote, visible};

/// Whoever approves should see it all, but a terminal holds only so much.
const MAX_VALUE_CHARS: usize = 8000;
const MAX_ARGUMENTS: usize = 100;

pub fn question(Prompt { tool, args, risk, ask }: &Prompt) -> String {
    let mut text = format!("\ntoolgate: `{}` needs approval (risk: {risk})\n", quote(tool));
    let mut line = |label: &str, value: &str| {
        _ = writeln!(text, "  {}: {}", quote(label), visible(value, MAX_VALUE_CHARS));
    };
    for (name, value) in args.iter().take(MAX_ARGUMENTS) {
        line(name, &value.as_str().map_or_else(|| value.to_string(), String::from));
    }
    if args.len() > MAX_ARGUMENTS {
        line("not shown", &format!("{} more arguments", args.len() - MAX_ARGUMENTS));
    }
    let Some(ask) = ask else { return text + "Approve? [y/N] " };

    // The gate's own words stand at the margin, where no argument can appear.
    for reason in [&ask.reason].into_iter().chain(ask.also.iter().map(|concern| &concern.reason)) {
        _ = writeln!(text, "{}", visible(reason, MAX_VALUE_CHARS));
    }
    if let Some(role) = &ask.role {
        _ = writeln!(text, "Only the role `{}` can approve it.", quote(role));
    }
    text += "[y] once\n";
    if !ask.remember.is_empty() {
        _ = writeln!(text, "[s] for the session: {}", visible(&ask.remember.join(", "), MAX_VALUE_CHARS));
    }
    text + "[e {\"name\": \"value\"}] edit: run it with these arguments instead\n[n REASON] refuse\nApprove? [y/N] "
}

pub fn confirms(line: &str) -> bool {
    matches!(line.trim().to_lowercase().as_str(), "y" | "yes")
}

pub fn typed(line: &str, can_remember: bool) -> Typed {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let answer = |resolve| Typed { resolve: Some(resolve), again: None };
    let approval = Resolve { approve: true, ..Resolve::default() };
    match (word.to_lowercase().as_str(), rest.trim()) {
        _ if confirms(line) => answer(approval),
        ("s" | "session", "") if can_remember => answer(Resolve { remember: Some(Remember::Session), ..approval }),
        ("e" | "edit", args) => match serde_json::from_str(args) {
            Ok(Strict(Value::Object(args))) => answer(Resolve { args: Some(args), ..approval }),
            _ => Typed {
                resolve: None,
                again: Some("Type `e`, then all the arguments as a JSON object. Approve? [y/N] ".into()),
            },
        },
        ("n" | "no", reason) if !reason.is_empty() => {
            answer(Resolve { reason: Some(reason.into()), ..Resolve::default() })
        }
        _ => answer(Resolve::default()),
    }
}
