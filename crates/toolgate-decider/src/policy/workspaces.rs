//! The entries of `workspaces`.

use toolgate_shell::expand_braces;

use crate::path::Syntax;
use crate::source::{Fault, Text};
use crate::text::quote;

/// The folders that an entry stands for: the one of that very name, and those that its wildcards match.
pub fn parse(entry: &Text) -> Result<Vec<(String, Syntax)>, Fault> {
    let mut folders = vec![(entry.value.clone(), Syntax::Literal)];
    if !entry.value.contains(['*', '?', '[', '{']) {
        return Ok(folders);
    }
    for glob in expand_braces(&entry.value).unwrap_or_default() {
        let folder = glob.trim_end_matches('/').trim_end_matches("/**");
        if folder.split(['/', '\\']).any(|name| name == "**") {
            let fault = Fault::new(entry.span, format!("`{}` does not say where a workspace begins", quote(&glob)));
            return Err(fault.hint("Write a `*` for each level, as in `../*/app`."));
        }
        folders.push((folder.into(), Syntax::Glob { dots: false }));
    }
    Ok(folders)
}

/// A warning, if the entry is unlikely to name any folder.
pub fn doubt(entry: &Text) -> Option<Fault> {
    let doubt = Fault::new(entry.span, "variables are not expanded in `workspaces`").hint("`~` is the home folder.");
    entry.value.starts_with(['$', '%']).then_some(doubt)
}
