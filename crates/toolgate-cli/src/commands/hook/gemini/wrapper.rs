//! Gemini CLI trims a command line, takes a leading `bash -c` or the like off it, and runs all the rest.
//! So `bash -c touch a` makes the file, where a shell would run `touch` alone.

use anyhow::{Result, ensure};
use toolgate::protocol::coding_agents::is_javascript_space;

/// As many as Gemini CLI takes off.
const MAX_WRAPPERS: usize = 5;
const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];
const POWERSHELL_FLAGS: [&str; 6] = ["-nologo", "-noprofile", "-noninteractive", "-nol", "-nop", "-noni"];

struct Unwrapped {
    line: String,
    /// A shell that was given the wrapper would have run just this.
    is_faithful: bool,
}

/// What Gemini CLI runs, if that is not what a shell makes of the line.
pub fn line_that_runs(written: &str) -> Result<Option<String>> {
    let mut line = written.to_owned();
    let mut differs = false;
    for depth in 0..=MAX_WRAPPERS {
        let trimmed = line.trim_matches(is_javascript_space).to_owned();
        differs |= trimmed != line.trim_matches([' ', '\t', '\n']);
        line = trimmed;
        if depth == MAX_WRAPPERS {
            break;
        }
        let Some(inner) = unwrap(&line)? else { break };
        differs |= !inner.is_faithful;
        line = inner.line;
    }
    Ok(differs.then_some(line))
}

fn unwrap(line: &str) -> Result<Option<Unwrapped>> {
    let (program, arguments) = first_word(line);
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
    if SHELLS.contains(&name.as_str()) {
        let Some(script) = after_flag(arguments, &[], &["-c"]) else { return Ok(None) };
        if script.starts_with(['-', '+']) {
            return Ok(None);
        }
        if !script.starts_with(['"', '\'']) {
            return Ok(Some(Unwrapped { line: script.into(), is_faithful: false }));
        }
        let words = shlex::split(script).unwrap_or_default();
        ensure!(
            !is_unquoted_otherwise(script, &words),
            "Gemini CLI takes `{name} -c` off this line and reads its double quotes in a way of its own; \
             leave `{name} -c` out, or use single quotes"
        );
        let Ok([inner]) = <[String; 1]>::try_from(words) else { return Ok(None) };
        let opening = line.strip_suffix(script).unwrap_or(line);
        let is_plain = |c: char| c.is_ascii_lowercase() || matches!(c, '/' | '-' | ' ');
        return Ok(Some(Unwrapped { line: inner, is_faithful: opening.chars().all(is_plain) }));
    }
    let script = match name.trim_end_matches(".exe") {
        "cmd" => after_flag(arguments, &["/d", "/s"], &["/c"]),
        "powershell" | "pwsh" => after_flag(arguments, &POWERSHELL_FLAGS, &["-command", "-c"]),
        _ => None,
    };
    let Some(script) = script else { return Ok(None) };
    let inner = script.strip_prefix(is_quote).and_then(|rest| rest.strip_suffix(is_quote));
    ensure!(
        inner.is_none_or(|inner| !inner.contains(|c| is_quote(c) || c == '\\' || c == '`')),
        "Gemini CLI takes `{name}` off this line and runs the rest, whose quoting cannot be told; leave `{name}` out"
    );
    Ok(Some(Unwrapped { line: inner.unwrap_or(script).into(), is_faithful: false }))
}

/// Gemini CLI's parser rewrites `${A:-b}`, keeps some backslashes, and may only cut off the outer quotes.
fn is_unquoted_otherwise(script: &str, words: &[String]) -> bool {
    let Some(inside) = script.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return false };
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut expansions = inside.split("${").skip(1);
    if !expansions.all(|rest| rest.split_once('}').is_some_and(|(name, _)| is_name(name))) {
        return true;
    }
    let bare = inside.replace("\\\\", "").replace("\\\"", "");
    words.len() == 1 && ["\"", "\\\n", "\\`"].iter().any(|odd| bare.contains(odd))
}

/// PowerShell takes typographic quotes too.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '\u{2018}'..='\u{201e}')
}

/// All that follows one of `flags`, if only `skipped` ones come before it.
fn after_flag<'a>(mut arguments: &'a str, skipped: &[&str], flags: &[&str]) -> Option<&'a str> {
    loop {
        let (word, rest) = first_word(arguments);
        let word = word.to_lowercase();
        if flags.contains(&word.as_str()) && !rest.is_empty() {
            return Some(rest);
        }
        if !skipped.contains(&word.as_str()) {
            return None;
        }
        arguments = rest;
    }
}

/// Quotes count only around a whole word.
fn first_word(text: &str) -> (&str, &str) {
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    let (word, rest) = quoted.or_else(|| text.split_once(is_javascript_space)).unwrap_or((text, ""));
    (word, rest.trim_start_matches(is_javascript_space))
}
