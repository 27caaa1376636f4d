//! `find` and `fd`: which files they pick, and what they do to them.

use super::filters::in_either_case;
use super::{Job, unknown};
use crate::command::{Breadth, Depth};
use crate::search::Search;
use crate::text::{self, Arg, DEEP, STAR};
use crate::walk::Content;
use crate::{AccessKind, Glob, Nature, path};

/// More name patterns or starting points than this are not told apart.
const MAX_PATTERNS: usize = 16;

/// The names that a file must have to get this far in the expression. `None` is any name.
type Names = Option<Vec<String>>;

/// One level of parentheses.
struct Group {
    /// What held on the way in.
    outer: Names,
    /// What the finished alternatives let through.
    earlier: Names,
    is_negated: bool,
}

/// Follows an expression from left to right, knowing only about names.
struct Filter {
    names: Names,
    groups: Vec<Group>,
    is_negated: bool,
    /// Whether a `-type` keeps symbolic links from getting this far.
    stops_links: bool,
    /// Whether an alternative outside all parentheses lets a link through.
    passed_links: bool,
    /// Whether a test keeps the directories that it starts from from getting this far.
    skips_roots: bool,
}

impl Filter {
    fn new() -> Self {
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
    fn operator(&mut self, word: &str) -> bool {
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

    fn close(&mut self) {
        self.names = match self.groups.pop() {
            Some(group) if group.is_negated => group.outer,
            Some(group) => union(group.earlier, self.names.take()),
            None => None,
        };
    }

    fn test_type(&mut self, kind: &Arg) {
        self.stops_links |= (kind.is("f") || kind.is("d")) && !self.is_negated && self.groups.len() == 1;
    }

    fn test(&mut self, name: Option<String>) {
        if !std::mem::take(&mut self.is_negated) && self.names.is_none() {
            self.names = name.map(|name| vec![name]);
        }
    }
}

fn union(a: Names, b: Names) -> Names {
    Some([a?, b?].concat()).filter(|all| all.len() <= MAX_PATTERNS)
}

/// The pattern of a test on a file's name, if it can be followed.
fn name_pattern(test: &str, value: &str) -> Option<String> {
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
fn paths(roots: &[Arg], filter: &Filter) -> Vec<String> {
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

/// What a word of the expression does to the output.
enum Action {
    PrintsPaths,
    Other,
}

impl Job<'_, '_> {
    #[inline(never)]
    pub(super) fn find(&mut self) {
        let call = self.call;
        let is_option =
            |word: &&Arg| matches!(&*word.text, "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-O1" | "-O2" | "-O3" | "--");
        let start = 1 + call.tail().iter().take_while(is_option).count();
        let is_root = |word: &&Arg| !word.text.starts_with('-') && !word.is("(") && !word.is("!");
        let mut roots: Vec<Arg> = call.words.iter().skip(start).take_while(is_root).cloned().collect();
        let mut next = start + roots.len();
        let Some(name) = call.words.first() else { return };
        if roots.is_empty() {
            roots.push(name.with("."));
        }
        if let Some(word) = call.tail().iter().find(|word| text::spills(&word.text)) {
            self.opaque(word);
        }
        if roots.iter().any(|root| text::may_hide_flag(&root.text)) {
            self.raise(Nature::Program);
        }
        let mut filter = Filter::new();
        let mut printed = Some(Vec::new());
        let mut has_action = false;
        // Without alternatives, `-type f` anywhere earlier rules out a directory that it starts from.
        let has_alternatives = call.tail().iter().any(|word| matches!(&*word.text, "-o" | "-or" | "," | "("));

        while let Some(word) = call.words.get(next) {
            next += 1;
            if filter.operator(&word.text) {
                continue;
            }
            let arity = self.find_arity(word);
            let value = if arity > 0 { call.words.get(next) } else { None };
            next += arity;
            let mut action = None;
            match (&*word.text, value) {
                ("-type", Some(kind)) => {
                    filter.skips_roots |= kind.is("f") && !filter.is_negated && !has_alternatives;
                    filter.test_type(kind);
                }
                ("-mindepth", Some(depth)) => {
                    filter.skips_roots |= depth.text.parse::<u8>().is_ok_and(|depth| depth > 0)
                }
                ("-print" | "-print0", _) => action = Some(Action::PrintsPaths),
                ("-printf" | "-ls", _) => action = Some(Action::Other),
                ("-fprint" | "-fprint0" | "-fprintf" | "-fls", Some(file)) => {
                    self.touch(AccessKind::Write, file);
                    action = Some(Action::Other);
                }
                ("-files0-from", Some(file)) => {
                    self.read(file);
                    roots.push(unknown(file));
                }
                ("-delete", _) => {
                    self.find_delete(&roots, &filter, word);
                    action = Some(Action::Other);
                }
                ("-exec" | "-ok" | "-execdir" | "-okdir", _) => {
                    let paths = self.found(&roots, &filter);
                    next = self.find_exec(word, next, &paths);
                    action = Some(Action::Other);
                }
                // After an option that the table lacks, as in `find -d dir`, this is where it starts.
                _ if is_root(&word) => roots.push(word.clone()),
                _ => {}
            }
            has_action |= action.is_some();
            match action {
                Some(Action::PrintsPaths) => printed = union(printed, Some(self.found(&roots, &filter))),
                Some(Action::Other) => printed = None,
                None => {}
            }
            filter.test(value.and_then(|value| name_pattern(&word.text, &value.text)));
            if !self.walker.spend(filter.names.iter().flatten().map(String::len).sum::<usize>() + 16 * roots.len()) {
                return;
            }
        }
        for root in &roots {
            self.touch(AccessKind::Read, root);
        }
        if !has_action {
            filter.close();
            filter.stops_links &= !filter.passed_links;
            printed = Some(self.found(&roots, &filter));
        }
        self.output = printed.map_or(Content::Unknown, |lines| Content::Lines(lines.into()));
    }

    /// The paths that get as far as `filter` has come.
    fn found(&mut self, roots: &[Arg], filter: &Filter) -> Vec<String> {
        let paths = paths(roots, filter);
        if !filter.stops_links || self.call.tail().iter().any(|word| word.is("-L") || word.is("-follow")) {
            return paths;
        }
        self.without_links(paths)
    }

    /// How many words follow a test or an action.
    fn find_arity(&mut self, word: &Arg) -> usize {
        match self.leaf.flag(&word.text).map(|flag| flag.takes) {
            Some(crate::table::Takes::Two) => 2,
            Some(crate::table::Takes::One) => 1,
            Some(_) => 0,
            None if word.text.starts_with("-newer") => 1,
            None => {
                self.raise(Nature::Program);
                if text::has_unknown(&word.text) {
                    self.opaque(word);
                }
                0
            }
        }
    }

    fn find_delete(&mut self, roots: &[Arg], filter: &Filter, word: &Arg) {
        for path in self.found(roots, filter) {
            self.touch(AccessKind::Delete, &word.with(&path));
        }
        if filter.names.is_none() && !filter.skips_roots {
            for root in roots {
                self.touch_to_depth(AccessKind::Delete, root, Depth::Recursive);
            }
        }
    }

    /// Returns the place of the word after the command.
    #[inline(never)]
    fn find_exec(&mut self, action: &Arg, start: usize, paths: &[String]) -> usize {
        let rest = self.call.words_from(start);
        let ends = |(index, word): &(usize, &Arg)| {
            word.is(";") || (word.is("+") && rest.get(index.wrapping_sub(1)).is_some_and(|w| w.text.has_text("{}")))
        };
        let end = rest.iter().enumerate().find(ends).map_or(rest.len(), |(index, _)| index);
        let command = rest.get(..end).unwrap_or_default();
        // An unknown word may be the `;`, which makes an expression of the words after it.
        let mut after_unknown = command.iter().skip_while(|word| !word.text.starts_with(text::UNKNOWN)).skip(1);
        if let Some(word) =
            after_unknown.find(|word| matches!(&*word.text, "-exec" | "-execdir" | "-delete" | "-fprintf"))
        {
            self.opaque(word);
        }
        let before = self.state.clone();
        if action.text.ends_with("dir") {
            // Each file's own directory. The paths stay right as seen from where `find` began.
            self.state.doubt_dir();
        }
        self.run_for_each(command, "{}", paths, start);
        self.state = before;
        start + end + 1
    }

    fn run_for_each(&mut self, command: &[Arg], placeholder: &str, paths: &[String], own: usize) {
        let uses_path = command.iter().any(|word| word.text.contains(placeholder));
        for path in paths.iter().take(if uses_path { usize::MAX } else { 1 }) {
            let words = self.substitute(command, placeholder, path);
            self.run_words(words, own);
        }
        self.shape.breadth = Breadth::Exact;
    }

    #[inline(never)]
    pub(super) fn fd(&mut self) {
        let call = self.call;
        self.operands();
        let Some(flag) = call.flags.iter().find(|flag| matches!(&*flag.name, "-x" | "-X")) else {
            return;
        };
        let start = flag.words.start + 1;
        let rest = call.words_from(start);
        let mut command: Vec<Arg> = rest.iter().take_while(|word| !word.is(";")).cloned().collect();
        let Some(first) = call.words.get(flag.words.start) else { return };
        if command.len() < rest.len() || flag.value.is_some() {
            self.opaque(first);
        }
        for word in &mut command {
            let mut text = word.text.to_string();
            for placeholder in ["{/}", "{//}", "{.}", "{/.}"] {
                text = text.replace_text(placeholder, "{}");
            }
            *word = word.with(&text);
        }
        if !command.iter().any(|word| word.text.has_text("{}")) {
            command.push(first.with("{}"));
        }
        self.run_for_each(&command, "{}", &[format!("./{}", text::UNKNOWN)], start);
    }
}
