//! The `{a,b}` alternatives of a policy's pattern.

use super::class;
use crate::search::Search;

/// More alternatives than a person could review are a mistake.
const MAX_ALTERNATIVES: usize = 256;

/// Spells out the `{a,b}` alternatives of a policy's pattern, nested ones too.
///
/// # Errors
/// Braces that do not balance, or more than 256 alternatives.
pub fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    if !pattern.has_byte(b'{') && !pattern.has_byte(b'}') {
        return Ok(vec![pattern.into()]);
    }
    let too_many = || format!("`{pattern}` has more than {MAX_ALTERNATIVES} alternatives");
    let unbalanced = |c| format!("in `{pattern}`, a `{c}` has no partner; write `[{c}]` for the character itself");
    // For each open brace: the texts before it, and its finished alternatives.
    let mut open: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    let mut current = vec![String::new()];
    let mut chars = pattern.chars();
    let mut reads_classes = true;
    loop {
        let rest = chars.as_str();
        let Some(c) = chars.next() else { break };
        match (c, open.last_mut()) {
            ('{', _) => {
                let before = std::mem::replace(&mut current, vec![String::new()]);
                open.push((before, Vec::new()));
            }
            (',', Some((_, done))) => {
                done.append(&mut current);
                current.push(String::new());
                if done.len() >= MAX_ALTERNATIVES {
                    return Err(too_many());
                }
            }
            ('}', _) => {
                let (before, mut done) = open.pop().ok_or_else(|| unbalanced('}'))?;
                done.append(&mut current);
                if before.len() * done.len() > MAX_ALTERNATIVES {
                    return Err(too_many());
                }
                for head in &before {
                    current.extend(done.iter().map(|tail| [head.as_str(), tail].concat()));
                }
            }
            _ => {
                if c == '[' && reads_classes {
                    let mut after = chars.clone();
                    match class(&mut after) {
                        Ok(_) => chars = after,
                        // A malformed class is for `Glob::parse` to report.
                        Err(_) => reads_classes = false,
                    }
                }
                chars = chars.as_str().trim_start_matches(|c| !matches!(c, '{' | ',' | '}' | '[')).chars();
                let piece = rest.get(..rest.len() - chars.as_str().len()).unwrap_or_default();
                for text in &mut current {
                    text.push_str(piece);
                }
            }
        }
        if open.len() > MAX_ALTERNATIVES {
            return Err(too_many());
        }
    }
    if open.is_empty() { Ok(current) } else { Err(unbalanced('{')) }
}
