//! `xargs`, which makes words of its input.

use super::CommandAnalyser;
use crate::call::Flag;
use crate::command::ApprovalBreadth;
use crate::search::Search;
use crate::text::{self, SPILL, UNKNOWN};
use crate::walk::{InputSource, StreamContent};

/// A longer list may be split over several commands.
const MAX_LIST: usize = 4096;

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn xargs(&mut self) {
        let call = self.call;
        let Some((start, _)) = call.rest else { return };
        let Some(last) = call.words.last() else { return };
        let inner = call.inner();
        self.check_own_words(start);
        let replacing = call.flags.iter().rfind(|flag| matches!(&*flag.name, "-I" | "-i" | "-J"));
        let placeholder = replacing.map(|flag| flag.value.as_ref().map_or("{}", |value| &value.text));
        // In GNU's xargs a later count cancels the placeholder. BSD's appends if `-J` finds none.
        let is_count = |flag: &&Flag| match &*flag.name {
            "-n" => !flag.value.as_ref().is_some_and(|count| count.is("1")),
            name => matches!(name, "-L" | "-l"),
        };
        let count = call.flags.iter().rfind(is_count);
        let appends = replacing.is_none_or(|flag| {
            let is_unused = *flag.name == *"-J" && !inner.iter().any(|word| Some(&*word.text) == placeholder);
            is_unused || count.is_some_and(|count| count.words.start > flag.words.start)
        });
        let is_given_several = appends || call.has("-J");
        let unknown_item = if is_given_several { SPILL } else { UNKNOWN };
        let items = self.items().unwrap_or_else(|| vec![unknown_item.into()]);
        self.scope.source = InputSource::Inherited;
        self.invocation.breadth = ApprovalBreadth::Never;
        match placeholder {
            Some(placeholder) if !text::is_fixed(placeholder) || placeholder.is_empty() => self.report_opaque(last),
            Some(placeholder) => {
                for item in &items {
                    let words = self.substitute(inner, placeholder, item);
                    self.run_words(words, start);
                }
            }
            None => {}
        }
        if appends {
            let words = inner.iter().cloned().chain(items.iter().map(|item| last.with(item)));
            let output = self.run_words(words.collect(), start).output;
            if placeholder.is_none() && matches!(output, StreamContent::Lines(_)) {
                self.output = output;
            }
        }
    }

    /// The words that its input becomes, if they are known.
    fn items(&mut self) -> Option<Vec<String>> {
        let call = self.call;
        let splits_by_line = !call.has("-a") && call.value("-d").is_none_or(|d| d.is("\n") || d.is("\\n"));
        let takes_all_at_once = call.flags.iter().all(|flag| matches!(&*flag.name, "-r" | "-t"));
        let is_quoted = |text: &str| text.contains(['\'', '"', '\\']);
        match std::mem::take(&mut self.scope.input) {
            StreamContent::Lines(lines)
                if splits_by_line && !lines.iter().any(|l| l.has_byte(b' ') || is_quoted(l)) =>
            {
                Some(lines.to_vec())
            }
            StreamContent::Text(list)
                if takes_all_at_once && list.len() < MAX_LIST && text::is_fixed(&list) && !is_quoted(&list) =>
            {
                Some(list.split_ascii_whitespace().map(String::from).collect())
            }
            _ => None,
        }
    }
}
