//! Which files get how far in an expression of `find`.

use crate::effects::filters::in_either_case;
use crate::search::Search;
use crate::text::{self, Arg, DEEP, STAR};
use crate::{Glob, path};

/// More name patterns or starting points than this are not told apart.
const MAX_PATTERNS: usize = 16;

/// The names that a file must have to get this far in the expression. `None` is any name.
pub(super) type Names = Option<Vec<String>>;

/// One level of parentheses.
struct Group {
    /// What held on the way in.
    outer: Names,
    /// What the finished alternatives let through.
    earlier: Names,
    is_negated: bool,
}

/// Follows an expression from left to right, knowing only about names.
pub(super) struct NameFilter {
    pub names: Names,
    groups: Vec<Group>,
    pub is_negated: bool,
    /// Whether a `-type` keeps symbolic links from getting this far.
    pub stops_links: bool,
    /// Whether an alternative outside all parentheses lets a link through.
    pub passed_links: bool,
    /// Whether a test keeps the directories that it starts from from getting this far.
    pub skips_roots: bool,
}

impl NameFilter {
    pub(super) fn new() -> Self {
        let whole = Group { outer: None, earlier: Some(Vec::new()), is_negated: false };
        Self {
            names: None,
            groups: vec![whole],
            is_negated: false,
            stops_links: false,
            passed_links: false,
            skips_roots: false,
        }
    }

    /// Returns false if `word` is not an operator.
    pub(super) fn operator(&mut self, word: &str) -> bool {
        match word {
            "!" | "-not" => self.is_negated = !self.is_negated,
            "-a" | "-and" => {}
            "(" => {
                let is_negated = std::mem::take(&mut self.is_negated);
                self.groups.push(Group { outer: self.names.clone(), earlier: Some(Vec::new()), is_negated });
            }
            "-o" | "-or" | "," => {
                if self.groups.len() == 1 {
                    self.passed_links |= !std::mem::take(&mut self.stops_links);
                }
                if let Some(group) = self.groups.last_mut() {
                    let names = std::mem::replace(&mut self.names, group.outer.clone());
                    group.earlier = union(group.earlier.take(), names);
                }
            }
            ")" => self.close(),
            _ => return false,
        }
        true
    }

    pub(super) fn close(&mut self) {
        self.names = match self.groups.pop() {
            Some(group) if group.is_negated => group.outer,
            Some(group) => union(group.earlier, self.names.take()),
            None => None,
        };
    }

    pub(super) fn test_type(&mut self, kind: &Arg) {
        self.stops_links |= (kind.is("f") || kind.is("d")) && !self.is_negated && self.groups.len() == 1;
    }

    pub(super) fn test(&mut self, name: Option<String>) {
        if !std::mem::take(&mut self.is_negated) && self.names.is_none() {
            self.names = name.map(|name| vec![name]);
        }
    }
}

pub(super) fn union(a: Names, b: Names) -> Names {
    Some([a?, b?].concat()).filter(|all| all.len() <= MAX_PATTERNS)
}

/// The pattern of a test on a file's name, if it can be followed.
pub(super) fn name_pattern(test: &str, value: &str) -> Option<String> {
    let value = match test {
        "-name" | "-iname" => value,
        "-path" | "-wholename" => {
            value.rsplit_once_byte(b'/').filter(|(_, last)| !last.contains(['*', '?', '[', ']']))?.1
        }
        _ => return None,
    };
    // An unquoted pattern is replaced by the names that it matches, which it still describes.
    if text::has_unknown(value) || value.contains(['\\', '/']) || value.is_empty() || value.len() > path::MAX_NAME {
        return None;
    }
    if test != "-iname" {
        return Some(text::wildcards(value));
    }
    let is_simple = !value.contains(['[', text::CLASS]) && value.chars().all(|c| c.is_ascii() || text::is_mark(c));
    is_simple.then(|| text::wildcards(&in_either_case(value)))
}

/// The paths beneath `roots` that get as far as `filter` has come.
pub(super) fn paths(roots: &[Arg], filter: &NameFilter) -> Vec<String> {
    if roots.len() > MAX_PATTERNS {
        return vec![text::ANY.into()];
    }
    let any = [String::from(STAR)];
    let mut paths = Vec::new();
    for root in roots {
        let names = filter.names.as_deref().unwrap_or(&any);
        let own = text::base_name(&root.text);
        let fits = |name: &String| Glob::parse(&text::to_glob(name)).is_ok_and(|glob| glob.matches_same_case(own));
        let is_directory = matches!(own, "" | "." | "..") || root.text.ends_with(['/', text::START, text::HOME]);
        if !(filter.skips_roots && is_directory) && (text::has_wildcard(own) || names.iter().any(fits)) {
            paths.push(root.text.to_string());
        }
        paths.extend(names.iter().map(|name| path::join(&root.text, &format!("{DEEP}/{name}"))));
    }
    paths
}
