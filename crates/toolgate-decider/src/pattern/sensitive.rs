//! `holds`: card numbers and keys, found inside other text.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;
use toolgate_protocol::text::KEY_FORMATS;

const CARD_DIGITS: std::ops::RangeInclusive<usize> = 13..=19;

/// Something that should not leak.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Sensitive {
    /// A payment card's number, with an issuer's prefix and a right check digit.
    CardNumber,
    /// A key or token in a well-known format.
    Secret,
}

impl Sensitive {
    pub fn name(self) -> &'static str {
        match self {
            Self::CardNumber => "card_number",
            Self::Secret => "secret",
        }
    }

    /// Whether one is anywhere in a value: in a text, a number or a key, at any depth.
    pub fn is_in(self, value: &Value) -> bool {
        let is_in_text = |text: &str| !self.find(text).is_empty();
        match value {
            Value::String(text) => is_in_text(text),
            Value::Number(number) => is_in_text(&number.to_string()),
            Value::Array(items) => items.iter().any(|item| self.is_in(item)),
            Value::Object(object) => object.iter().any(|(key, value)| is_in_text(key) || self.is_in(value)),
            Value::Null | Value::Bool(_) => false,
        }
    }

    /// Where each one is in a text.
    pub fn find(self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::CardNumber => card_numbers(text),
            Self::Secret => secrets(text),
        }
    }
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    static FORMATS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&KEY_FORMATS.join("|")).ok());
    // `sk-learn-pipeline-notes` is a name, and no key is all words.
    let is_random = |key: &str| key.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let found = FORMATS.iter().flat_map(|formats| formats.find_iter(text));
    found.filter(|key| is_random(key.as_str())).map(|key| key.range()).collect()
}

/// Digits that are written together.
struct Group {
    digits: Vec<u8>,
    place: Range<usize>,
    /// Only a space, a dash or a dot parts it from the group before.
    continues: bool,
}

/// A card's number may stand beside other numbers, as it does before its expiry date. So from each group of digits,
/// this tries the longest stretch of groups that could be one.
fn card_numbers(text: &str) -> Vec<Range<usize>> {
    let groups = groups(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (index, first) in groups.iter().enumerate() {
        if is_fraction(text, first) || found.last().is_some_and(|last| last.end > first.place.start) {
            continue;
        }
        let end = end_of_card_number(groups.get(index..).unwrap_or_default());
        found.extend(end.map(|end| first.place.start..end));
    }
    found
}

/// The digits after the dot in `0.4242`, but not in `A1.4242`.
fn is_fraction(text: &str, group: &Group) -> bool {
    let Some(before) = text.get(..group.place.start).and_then(|it| it.strip_suffix('.')) else { return false };
    group.continues && !before.trim_end_matches(|c| digit_of(c).is_some()).ends_with(char::is_alphabetic)
}

fn end_of_card_number(groups: &[Group]) -> Option<usize> {
    let mut digits = Vec::new();
    let mut end = None;
    for (index, group) in groups.iter().enumerate() {
        if (index > 0 && !group.continues) || digits.len() + group.digits.len() > *CARD_DIGITS.end() {
            break;
        }
        digits.extend_from_slice(&group.digits);
        if CARD_DIGITS.contains(&digits.len()) && has_an_issuer(&digits) && has_its_check_digit(&digits) {
            end = Some(group.place.end);
        }
        // On a card only the last group is short. Dates, telephone numbers and lists have others.
        if group.digits.len() < 4 {
            break;
        }
    }
    end
}

fn groups(text: &str) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (at, c) in text.char_indices() {
        let Some(digit) = digit_of(c) else { continue };
        let end = at + c.len_utf8();
        match groups.last_mut() {
            Some(last) if last.place.end == at => {
                last.digits.push(digit);
                last.place.end = end;
            }
            last => {
                let between = last.and_then(|last| text.get(last.place.end..at));
                groups.push(Group {
                    digits: vec![digit],
                    place: at..end,
                    continues: between.is_some_and(is_separator),
                });
            }
        }
    }
    groups
}

fn digit_of(c: char) -> Option<u8> {
    match c {
        '0'..='9' => Some(c as u8 - b'0'),
        '０'..='９' => Some((c as u32 - '０' as u32) as u8),
        _ => None,
    }
}

fn is_separator(between: &str) -> bool {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, '-' | '\u{2010}'..='\u{2015}');
    between == "." || (between.chars().take(4).count() <= 3 && between.chars().all(is_gap))
}

/// One number in ten has a right check digit by chance. Few of those also begin as a card of their length does.
fn has_an_issuer(digits: &[u8]) -> bool {
    match (digits, digits.len()) {
        // Visa
        ([4, ..], 13 | 16 | 19) => true,
        // Mastercard and Mir
        ([5, 1..=5, ..] | [2, 2..=7, ..], 16) => true,
        // American Express
        ([3, 4 | 7, ..], 15) => true,
        // Diners Club
        ([3, 0 | 6 | 8 | 9, ..], 14 | 16) => true,
        // JCB, Maestro, Discover, UnionPay and RuPay
        ([3, 5, ..] | [5, 0 | 6..=8, ..] | [6, ..] | [8, 1 | 2, ..], 16..) => true,
        _ => false,
    }
}

/// Luhn's check.
fn has_its_check_digit(digits: &[u8]) -> bool {
    let mut sum = 0;
    for (place, &digit) in digits.iter().rev().enumerate() {
        let weighted = if place % 2 == 1 { digit * 2 } else { digit };
        sum += u32::from(weighted / 10 + weighted % 10);
    }
    sum % 10 == 0
}
