//! Shipped rules are written for every project, so they ask only on evidence. An author's own stay wary.

use crate::effect::{Effect, EffectKind};
use crate::path::{Path, Place, Segment};
use crate::pattern::Shape;
use crate::policy::rules::Rule;

/// Credentials are kept in such files, but so is all else that a search for them is after.
const SETTINGS_FILES: [&str; 4] = ["*.json", "*.yaml", "*.yml", "*.toml"];
/// What lies in these is named to be run or loaded.
const PROGRAM_FOLDERS: [&[&str]; 7] =
    [&["bin"], &["sbin"], &["lib"], &["lib64"], &["usr", "bin"], &["usr", "sbin"], &["System"]];

/// Whether an effect that might meet a shipped rule gives no cause to think that it does.
pub fn is_coincidence(rule: &Rule, effect: &Effect) -> bool {
    match &effect.kind {
        EffectKind::Read(place) => place.is_filter && place.resolved().is_some_and(is_settings_files),
        EffectKind::MentionPath(place) => {
            matches!(rule.selector.pattern.shape, Shape::Write(_)) && is_system_program(place)
        }
        _ => false,
    }
}

fn is_settings_files(path: &Path) -> bool {
    let [.., Segment::Deep, Segment::Wild(names)] = path.segments.as_slice() else { return false };
    SETTINGS_FILES.contains(&names.text.as_str())
}

fn is_system_program(place: &Place) -> bool {
    let lies_in = |path: &Path, folder: &[&str]| {
        path.segments.len() > folder.len() && path.segments.iter().zip(folder).all(|(own, name)| own.text() == *name)
    };
    place.names.iter().any(|path| path.is_literal() && PROGRAM_FOLDERS.iter().any(|folder| lies_in(path, folder)))
}
