//! `marks`: facts about a session's history, which rules depend on.

use hashbrown::HashMap;
use toolgate_protocol::spelling;
use toolgate_shell::Programs;

use super::document::{Document, SelectorDoc};
use super::selectors;
use crate::pattern::Selector;
use crate::source::{Fault, Text};
use crate::text::quote;

/// One side of a mark, as a flag that is raised when the cautious reading holds.
///
/// For a rule that tightens `after` a mark, raised means "it may have been set". For one that
/// tightens `unless_after` it, raised means "it is not proven set". Either way, a call that might
/// raise the flag does so as soon as it is let run, and only a proven success lowers it.
#[derive(Debug)]
pub struct Watch {
    /// Its name in a session's state.
    pub key: String,
    pub mark: String,
    pub side: Side,
    pub raised_by: Vec<Selector>,
    pub lowered_by: Vec<Selector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Raised when the mark may be set. It begins lowered.
    Seen,
    /// Raised unless the mark is proven set. It begins raised.
    Unproven,
}

impl Side {
    /// The name of this side of a layer's mark, in a session's state.
    pub fn key(self, layer: &str, mark: &str) -> String {
        format!("{layer}\n{}{mark}", self.prefix())
    }

    /// The mark that a key is this side of, in whatever layer.
    pub fn mark_of(self, key: &str) -> Option<&str> {
        key.split_once('\n')?.1.strip_prefix(self.prefix())
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Seen => "seen ",
            Self::Unproven => "unproven ",
        }
    }
}

/// What sets a mark, and what clears it.
#[derive(Clone, Default)]
struct Mark {
    set_by: Vec<Selector>,
    cleared_by: Vec<Selector>,
}

/// The marks of one layer, while its rules are compiled.
pub struct LayerMarks<'a> {
    scope: &'a str,
    defined: HashMap<String, Mark>,
    /// The index among the policy's watches of each side that a rule has asked for, by its key.
    watched: HashMap<String, usize>,
}

impl<'a> LayerMarks<'a> {
    /// `scope` keeps the layer's marks apart from those of other layers.
    pub fn compile(scope: &'a str, documents: &[Document], programs: &Programs, faults: &mut Vec<Fault>) -> Self {
        let mut compile = |docs: &[SelectorDoc], into: &mut Vec<Selector>| {
            for doc in docs {
                into.append(&mut selectors::compile(&doc.patterns, &doc.unless.0, &doc.when, programs, faults));
            }
        };
        let mut defined = HashMap::<String, Mark>::new();
        for (name, doc) in documents.iter().flat_map(|document| &document.marks.0) {
            let mark = defined.entry(name.value.clone()).or_default();
            compile(&doc.set_by.0, &mut mark.set_by);
            compile(&doc.cleared_by.0, &mut mark.cleared_by);
        }
        Self { scope, defined, watched: HashMap::new() }
    }

    /// The index in `watches` of this side of a mark. It is added if it is new.
    pub fn watch(&mut self, name: &Text, side: Side, watches: &mut Vec<Watch>, doubts: &mut Vec<Fault>) -> usize {
        let key = side.key(self.scope, &name.value);
        if let Some(&index) = self.watched.get(&key) {
            return index;
        }
        let Mark { set_by, cleared_by } = self.defined.get(&name.value).cloned().unwrap_or_default();
        if set_by.is_empty() {
            doubts.push(self.never_set(name));
        }
        let (raised_by, lowered_by) = match side {
            Side::Seen => (set_by, cleared_by),
            Side::Unproven => (cleared_by, set_by),
        };
        self.watched.insert(key.clone(), watches.len());
        watches.push(Watch { key, mark: name.value.clone(), side, raised_by, lowered_by });
        watches.len() - 1
    }

    fn never_set(&self, name: &Text) -> Fault {
        let others = self.defined.keys().map(String::as_str).filter(|other| *other != name.value);
        let hint = match spelling::nearest(&name.value, others) {
            Some(near) => spelling::hint(near, &[near]),
            None => "Give it a `set_by` under this layer's `marks`.".into(),
        };
        Fault::new(name.span, format!("the mark `{}` is never set", quote(&name.value))).hint(hint)
    }
}
