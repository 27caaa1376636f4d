//! Reads what can be read of a faulty document, so that its author hears of every fault at once.
//!
//! Serde stops at the first. So each rule, test and setting is read alone, and those that fail are left out.

use serde::Deserialize;

use super::document::Document;
use super::node::{Kind, Node};
use crate::source::{Fault, or_note};

/// The document, less each part whose fault has been kept aside.
pub fn document(tree: &Node, faults: &mut Vec<Fault>) -> Result<Document, Fault> {
    match (Document::deserialize(tree), &tree.kind) {
        (Err(first), Kind::Map(sections)) => {
            faults.push(first);
            let sound = sections.iter().filter_map(|(key, value)| sound_section(key, value, faults));
            Document::deserialize(&Node { span: tree.span, kind: Kind::Map(sound.collect()) })
        }
        (read, _) => read,
    }
}

fn sound_section(key: &Node, value: &Node, faults: &mut Vec<Fault>) -> Option<(Node, Node)> {
    let section = |kind| (key.clone(), Node { span: value.span, kind });
    let mut reads = |kind| {
        let alone = Node { span: key.span, kind: Kind::Map(vec![section(kind)]) };
        or_note(Document::deserialize(&alone), faults).is_some()
    };
    let mut sound = value.kind.clone();
    match &mut sound {
        Kind::List(items) => items.retain(|item| reads(Kind::List(vec![item.clone()]))),
        Kind::Map(entries) => entries.retain(|entry| reads(Kind::Map(vec![entry.clone()]))),
        _ => {}
    }
    reads(sound.clone()).then(|| section(sound))
}
