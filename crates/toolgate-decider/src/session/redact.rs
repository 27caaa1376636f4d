//! Masks what `audit.redact` names. A value that is masked at its path is masked wherever else the event repeats it.

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Body, Resolve};

use crate::pattern::Sensitive;
use crate::policy::audit::Redaction;
use crate::sort::sort_by;

pub const MASK: &str = "[redacted]";
/// A shorter value turns up by chance in other text, so it is masked only at its path.
const MIN_REPEATED_CHARS: usize = 4;
/// Each is looked for in all of an event's text.
const MAX_REPEATED_VALUES: usize = 256;

/// Masks the parts of one event.
pub struct Redactor<'a> {
    redactions: Vec<&'a Redaction>,
    found: Found,
}

#[derive(Default)]
struct Found {
    /// What has been masked, the longest first.
    values: Vec<String>,
    has_masked: bool,
}

impl<'a> Redactor<'a> {
    /// There is none where nothing is to be redacted.
    pub fn new(redactions: impl Iterator<Item = &'a Redaction>) -> Option<Self> {
        let redactions: Vec<_> = redactions.collect();
        (!redactions.is_empty()).then(|| Self { redactions, found: Found::default() })
    }

    pub fn has_masked(&self) -> bool {
        self.found.has_masked
    }

    /// Takes note of the values in a call that an event is about, and tells whether there are any.
    pub fn learn_from(&mut self, args: &Object, facts: &Object) -> bool {
        let had_masked = std::mem::take(&mut self.found.has_masked);
        self.mask(&mut [&mut args.clone(), &mut facts.clone()]);
        std::mem::replace(&mut self.found.has_masked, had_masked)
    }

    pub fn mask_event(&mut self, body: &mut Body) {
        match body {
            Body::Start(context) => self.mask(&mut [&mut context.vars, &mut context.labels]),
            Body::Vars(change) => self.mask(&mut [&mut change.vars]),
            Body::Call(call) => {
                self.mask(&mut [&mut call.args, &mut call.facts]);
                call.cwd.iter_mut().for_each(|cwd| self.mask_text(cwd));
                // These are made of the arguments, in spellings that cannot all be foreseen.
                if self.has_masked() {
                    call.links.clear();
                    call.globs.clear();
                }
            }
            Body::Resolve(resolve) => {
                let mut unedited = Object::new();
                self.mask(&mut [resolve.args.as_mut().unwrap_or(&mut unedited), &mut resolve.facts]);
                self.mask_words(resolve);
                if self.has_masked() {
                    resolve.links.clear();
                }
            }
            _ => {}
        }
    }

    pub fn mask_words(&mut self, resolve: &mut Resolve) {
        for text in resolve.reason.iter_mut().chain(&mut resolve.by) {
            self.mask_text(text);
        }
    }

    /// Masks all that an approver wrote. It is for an answer whose request has ended, and has taken with it the
    /// values that the answer might repeat.
    pub fn mask_late_answer(&mut self, resolve: &mut Resolve) {
        self.mask_words(resolve);
        if resolve.reason.is_none() && resolve.args.is_none() && resolve.facts.is_empty() {
            return;
        }
        resolve.reason = resolve.reason.as_ref().map(|_| MASK.into());
        resolve.args = None;
        resolve.facts.clear();
        resolve.links.clear();
        self.found.has_masked = true;
    }

    pub fn mask(&mut self, objects: &mut [&mut Object]) {
        for object in objects.iter_mut() {
            for Redaction { path, holds } in &self.redactions {
                path.change_each(object, &mut |value| match holds.as_slice() {
                    [] => self.found.mask_whole(value),
                    kinds => each_text(value, &mut |text| self.found.mask_within(text, kinds)),
                });
            }
        }
        if !self.found.values.is_empty() || self.redactions.iter().any(|redaction| redaction.is_everywhere()) {
            for object in objects {
                each_text_of_object(object, &mut |text| self.mask_text(text));
            }
        }
    }

    /// Masks text that is at no path, such as an approver's reason.
    pub fn mask_text(&mut self, text: &mut String) {
        for redaction in self.redactions.iter().filter(|redaction| redaction.is_everywhere()) {
            self.found.mask_within(text, &redaction.holds);
        }
        for value in &self.found.values {
            if text.contains(value) {
                *text = text.replace(value, MASK);
                self.found.has_masked = true;
            }
        }
    }
}

impl Found {
    fn mask_whole(&mut self, value: &mut Value) {
        match std::mem::replace(value, MASK.into()) {
            Value::Null => *value = Value::Null,
            masked => {
                self.has_masked = true;
                self.note_leaves(&masked);
            }
        }
    }

    fn note_leaves(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.note(text),
            Value::Number(number) => self.note(&number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| self.note_leaves(item)),
            Value::Object(object) => object.values().for_each(|item| self.note_leaves(item)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn mask_within(&mut self, text: &mut String, kinds: &[Sensitive]) {
        for kind in kinds {
            let (mut masked, mut copied) = (String::new(), 0);
            for place in kind.find(text) {
                self.note(text.get(place.clone()).unwrap_or_default());
                masked.extend([text.get(copied..place.start).unwrap_or_default(), MASK]);
                copied = place.end;
            }
            if copied > 0 {
                text.replace_range(..copied, &masked);
                self.has_masked = true;
            }
        }
    }

    fn note(&mut self, value: &str) {
        let is_telling = value.chars().count() >= MIN_REPEATED_CHARS && !MASK.contains(value);
        if is_telling && self.values.len() < MAX_REPEATED_VALUES && !self.values.iter().any(|known| known == value) {
            self.values.push(value.into());
            sort_by(&mut self.values, |a, b| b.len().cmp(&a.len()));
        }
    }
}

/// Changes each text, number and key in a value. A number that is changed becomes a text.
fn each_text(value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Number(number) => {
            let mut text = number.to_string();
            change(&mut text);
            if text.contains(MASK) {
                *value = text.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(object) => each_text_of_object(object, change),
        Value::Null | Value::Bool(_) => {}
    }
}

fn each_text_of_object(object: &mut Object, change: &mut dyn FnMut(&mut String)) {
    for (mut key, mut value) in std::mem::take(object) {
        change(&mut key);
        each_text(&mut value, change);
        object.insert(key, value);
    }
}
