//! Filters on names, which aim a recursive read at the files that they pick.

use super::CommandAnalyser;
use crate::call::Flag;
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg, DEEP, STAR};
use crate::{AccessKind, expand_braces, path};

/// A longer pattern is not taken apart.
const MAX_PATTERN: usize = 1024;

/// ripgrep's types that hold data, with the names that they pick besides `*.TYPE`.
const FILE_TYPES: [(&str, &str); 9] = [
    ("config", "*.cfg *.conf *.ini"),
    ("gzip", "*.gz *.tgz"),
    ("markdown", "*.md"),
    ("sh", ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile"),
    ("sql", "*.psql"),
    ("systemd", "*.conf *.service"),
    ("tf", "*.tfvars .terraformrc"),
    ("yaml", "*.yml"),
    ("zsh", ".zshrc .zshenv .zprofile"),
];

impl CommandAnalyser<'_, '_> {
    /// `grep -r --include='*.pem' KEY .` is after `**/*.pem`, as surely as if it had named them.
    pub(super) fn filters(&mut self) {
        let call = self.call;
        if !call.has_role(Role::Selects) {
            return;
        }
        let searched = [Role::Read, Role::Revision, Role::Mention];
        let operands = call.operands.iter().filter(|operand| operand.roles.has_any(&searched));
        let mut roots: Vec<&str> = operands.map(|operand| &*operand.arg.text).collect();
        if roots.is_empty() {
            roots.push(".");
        }
        for flag in call.flags.iter().filter(|flag| flag.roles.has(Role::Selects)) {
            let Some(value) = &flag.value else { continue };
            for pattern in self.patterns(flag, &value.text) {
                self.aim(&roots, &value.with(&pattern));
            }
        }
    }

    /// The globs that a flag's value comes to.
    #[inline(never)]
    fn patterns(&self, flag: &Flag, value: &str) -> Vec<String> {
        if value.len() > MAX_PATTERN {
            return vec![text::ANY.into()];
        }
        let call = self.call;
        let pattern = match (&*call.program, &*flag.name) {
            ("rg", "-t") => return names_of_type(value),
            ("rg", "--type-add") => match value.split_once_byte(b':') {
                Some((_, glob)) => format!("{{{glob}}}"),
                None => value.to_owned(),
            },
            ("ag", _) => glob_of_regex(value),
            ("rsync", "-f") => match value.split_once([' ', '_']) {
                Some((rule, glob)) if rule.starts_with('+') || rule.starts_with("include") => glob.to_owned(),
                _ => return Vec::new(),
            },
            _ => value.to_owned(),
        };
        // An exclusion aims at nothing.
        if pattern.starts_with('!') {
            return Vec::new();
        }
        let mut patterns = expand_braces(&pattern).unwrap_or_else(|_| vec![text::ANY.into()]);
        if *flag.name == *"--iglob" || call.has("--glob-case-insensitive") || &*call.program == "ag" {
            patterns = patterns.iter().map(|pattern| in_either_case(pattern)).collect();
        }
        patterns
    }

    #[inline(never)]
    fn aim(&mut self, roots: &[&str], pattern: &Arg) {
        let unescaped = pattern.text.replace_text("\\", "");
        // `keys/**` picks the folder `keys`.
        let is_name = |segment: &&str| !segment.chars().all(|c| matches!(c, '*' | STAR));
        let mut segments = unescaped.split('/').rev().skip_while(|segment| !is_name(segment));
        let Some(name) = segments.next() else { return };
        let names = match segments.next().filter(|folder| is_name(folder) && !matches!(*folder, "." | "..")) {
            Some(folder) => text::wildcards(&format!("{folder}/{name}")),
            None => text::wildcards(name),
        };
        let first = self.accesses.len();
        for root in roots {
            if !self.walker.is_spent() {
                self.touch(AccessKind::Read, &pattern.with(&path::join(root, &format!("{DEEP}/{names}"))));
            }
        }
        for access in self.accesses.iter_mut().skip(first) {
            access.is_filter = true;
        }
    }
}

fn names_of_type(name: &str) -> Vec<String> {
    let others = FILE_TYPES.iter().filter(|(known, _)| *known == name).flat_map(|(_, globs)| globs.split(' '));
    others.map(String::from).chain([format!("*.{name}")]).collect()
}

/// `[pP][eE][mM]` for `pem`. Within a class, the other case is added to it.
pub(super) fn in_either_case(pattern: &str) -> String {
    let mut both = String::new();
    let mut class: Option<String> = None;
    for c in pattern.chars() {
        match (c, &mut class) {
            (']', Some(body)) if body.starts_with(['!', '^']) => {
                both.push('?');
                class = None;
            }
            (']', Some(body)) => {
                both.push_str(&format!("[{}{}]", body.to_ascii_lowercase(), body.to_ascii_uppercase()));
                class = None;
            }
            (_, Some(body)) => body.push(c),
            ('[' | text::CLASS, None) => class = Some(String::new()),
            _ if c.is_ascii_alphabetic() => both.extend(['[', c.to_ascii_lowercase(), c.to_ascii_uppercase(), ']']),
            _ => both.push(c),
        }
    }
    if class.is_some() {
        both.push('*');
    }
    both
}

/// A glob with braces for a regular expression on paths. Whatever repeats or is optional becomes `*`.
fn glob_of_regex(regex: &str) -> String {
    // `^` and `$` stay for now, and take away the star beside them at the end.
    let mut glob = String::from("{*");
    let mut depth = 0_usize;
    let mut chars = regex.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => glob.extend(chars.next().map(|c| if c.is_ascii_alphanumeric() { '?' } else { c })),
            '.' => glob.push('?'),
            '(' => {
                chars = chars.as_str().trim_start_text("?:").chars();
                depth += 1;
                glob.push('{');
            }
            ')' => {
                depth = depth.saturating_sub(1);
                glob.push('}');
            }
            '|' => glob.push_str(if depth == 0 { "*,*" } else { "," }),
            '*' | '?' | STAR | text::ONE if !glob.ends_with(['}', ']']) => {
                glob.pop();
                glob.push('*');
            }
            '+' => glob.push('*'),
            '*' | '?' | '{' | STAR | text::ONE => return text::ANY.into(),
            c => glob.push(c),
        }
    }
    glob.push_str("*}");
    glob.replace_text("*^", "").replace_text("$*", "").replace_text("[^", "[!").replace(['^', '$'], "")
}
