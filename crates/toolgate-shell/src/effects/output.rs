//! What a program is known to print, which the next command may take for the names of files.

use super::Job;
use crate::call::Flag;
use crate::path;
use crate::table::{Prints, Role};
use crate::text::{Arg, DEEP, NUMBER, STAR};
use crate::walk::Content;

/// More extensions than this are not told apart.
const MAX_EXTENSIONS: usize = 16;

impl Job<'_, '_> {
    pub(super) fn prints(&self, files: &[&Arg], reads_here: bool) -> Content {
        let call = self.call;
        // Where it lists files, flags that only choose among them do no harm.
        let choosing = [Role::Filter, Role::Lists, Role::Recursive, Role::Selects, Role::First];
        let harmless: &[Role] = if call.has_role(Role::Lists) { &choosing } else { &[Role::Filter] };
        if !call.flags.iter().all(|flag| flag.roles.has_any(harmless)) {
            return Content::Unknown;
        }
        let filters = files.is_empty() && !reads_here;
        match (self.leaf.prints, &self.scope.input) {
            (Prints::Paths, _) => beneath(files, true, &[""]),
            _ if call.has_role(Role::Lists) && !filters => beneath(files, self.is_recursive(), &self.endings()),
            _ if call.has_role(Role::Lists) || !filters => Content::Unknown,
            (Prints::Input, input) | (Prints::Lines, input @ Content::Lines(_)) => input.clone(),
            (Prints::Number, _) => Content::Text(NUMBER.to_string().into()),
            _ => Content::Unknown,
        }
    }

    /// How the names of the files that it searches end, as far as `--include='*.py'` says.
    fn endings(&self) -> Vec<&str> {
        let selecting = self.call.flags.iter().filter(|flag| flag.roles.has(Role::Selects));
        let endings = selecting.map(extension).collect::<Option<Vec<_>>>().unwrap_or_default();
        // After an `--exclude`, grep also searches the files that no pattern names.
        if (1..=MAX_EXTENSIONS).contains(&endings.len()) && !self.call.has("--exclude") { endings } else { vec![""] }
    }
}

/// The `.py` of `*.py`. Programs disagree on what other patterns match.
fn extension(flag: &Flag) -> Option<&str> {
    let ending = flag.value.as_ref()?.text.strip_prefix(['*', STAR])?;
    let is_plain = ending.strip_prefix('.')?.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_plain && *flag.name != *"--iglob").then_some(ending)
}

/// The paths that a program prints as it goes through `files`.
fn beneath(files: &[&Arg], recursive: bool, endings: &[&str]) -> Content {
    let mut roots: Vec<&str> = files.iter().map(|file| &*file.text).collect();
    if roots.iter().any(|root| *root == "-" || root.starts_with(':') || root.contains(['*', '?', '['])) {
        return Content::Unknown;
    }
    let mut lines: Vec<String> =
        roots.iter().filter(|root| !recursive || **root != ".").map(|&root| root.into()).collect();
    if roots.is_empty() {
        roots.push(".");
    } else if !recursive {
        roots.clear();
    }
    for root in roots {
        lines.extend(endings.iter().map(|ending| path::join(root, &format!("{DEEP}/{STAR}{ending}"))));
    }
    Content::Lines(lines.into())
}
