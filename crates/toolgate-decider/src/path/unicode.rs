//! `é` may be one character or two. To macOS, and to some tools anywhere, both name the same file.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::place::{Path, Segment};

/// The path with its names composed, and with them decomposed, where that changes it.
pub fn other_forms(path: &Path) -> Vec<Path> {
    if path.segments.iter().all(|segment| segment.text().is_ascii()) {
        return Vec::new();
    }
    let composed = renamed(path, |name| ComposingNormalizerBorrowed::new_nfc().normalize(name).into());
    let decomposed = renamed(path, |name| DecomposingNormalizerBorrowed::new_nfd().normalize(name).into());
    [composed, decomposed].into_iter().filter(|form| !form.is_spelt_like(path)).collect()
}

fn renamed(path: &Path, rename: fn(&str) -> String) -> Path {
    let segment = |segment: &Segment| match segment.name() {
        Some(name) => Segment::Name(rename(name).into()),
        None => segment.clone(),
    };
    Path { segments: path.segments.iter().map(segment).collect(), dots: path.dots }
}
