//! `find`: what it does to the files that it picks.

mod filter;

use super::{CommandAnalyser, unknown};
use crate::command::{ApprovalBreadth, Depth};
use crate::search::Search;
use crate::text::{self, Arg};
use crate::walk::StreamContent;
use crate::{AccessKind, Nature};
use filter::{NameFilter, name_pattern, paths, union};

/// What a word of the expression does to the output.
enum Action {
    PrintsPaths,
    Other,
}

impl CommandAnalyser<'_, '_> {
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
            self.report_opaque(word);
        }
        if roots.iter().any(|root| text::may_hide_flag(&root.text)) {
            self.raise_nature(Nature::Program);
        }
        let mut filter = NameFilter::new();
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
        self.output = printed.map_or(StreamContent::Unknown, |lines| StreamContent::Lines(lines.into()));
    }

    /// The paths that get as far as `filter` has come.
    fn found(&mut self, roots: &[Arg], filter: &NameFilter) -> Vec<String> {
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
                self.raise_nature(Nature::Program);
                if text::has_unknown(&word.text) {
                    self.report_opaque(word);
                }
                0
            }
        }
    }

    fn find_delete(&mut self, roots: &[Arg], filter: &NameFilter, word: &Arg) {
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
            self.report_opaque(word);
        }
        let before = self.state.clone();
        if action.text.ends_with("dir") {
            // Each file's own directory. The paths stay right as seen from where `find` began.
            self.state.doubt_dir();
        }
        self.run_for_each(command, paths, start);
        self.state = before;
        start + end + 1
    }

    pub(super) fn run_for_each(&mut self, command: &[Arg], paths: &[String], own: usize) {
        let uses_path = command.iter().any(|word| word.text.has_text("{}"));
        for path in paths.iter().take(if uses_path { usize::MAX } else { 1 }) {
            let words = self.substitute(command, "{}", path);
            self.run_words(words, own);
        }
        self.invocation.breadth = ApprovalBreadth::Exact;
    }
}
