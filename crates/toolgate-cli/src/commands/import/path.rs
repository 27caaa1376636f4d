//! The rules about paths: `Read(...)` and `Edit(...)`.

use super::escape::literal;
use super::rule::{List, Outcome, Rule, same};

pub fn convert(tool: &str, specifier: &str, list: List, anchor: &str) -> Outcome {
    let exception = specifier.strip_prefix('!');
    let written = literal(exception.unwrap_or(specifier), "{}");
    let is_folder = written.ends_with('/');
    let glob = written.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&written);
    let is_relative = !glob.starts_with(['/', '~']);
    let relative = glob.strip_prefix("./").unwrap_or(glob);
    let floats = !relative.contains('/')
        || (list != List::Allow && relative.strip_suffix("/**").is_some_and(|folder| !folder.contains('/')));
    let glob: String = match glob.strip_prefix('/') {
        Some(rest) if rest.starts_with('/') => rest.into(),
        Some(rest) => format!("{anchor}/{rest}"),
        None if !is_relative => glob.into(),
        None if matches!(relative, "." | "**") => "./**".into(),
        None if floats => format!("**/{relative}"),
        None => relative.into(),
    };
    // A pattern that tightens covers what a folder holds by itself.
    let names_file = relative.rsplit('/').next().is_some_and(|name| name.contains(['*', '.']));
    let loosens = list == List::Allow || exception.is_some();
    let mut globs = vec![glob.clone()];
    if loosens && (is_folder || !names_file) {
        globs.push(format!("{glob}/**"));
    }
    let kinds: &[&str] = match (tool, list) {
        ("Read", List::Deny) => &["read", "write"],
        ("Read", _) => &["read"],
        _ => &["write"],
    };
    let patterns = kinds.iter().flat_map(|kind| globs.iter().map(move |glob| format!("{kind}({glob})")));
    let rule = Rule { is_relative, ..Rule::of(patterns) };
    match exception {
        None => same(rule),
        Some(_) if list != List::Allow && is_relative => Outcome::Exception(rule),
        Some(_) => Outcome::Inert("`!` makes exceptions only to relative ask and deny rules.".into()),
    }
}
