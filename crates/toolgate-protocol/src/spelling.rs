//! "Did you mean" for keys and names.

/// The candidate that `word` most likely misspells, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    let close = |candidate: &'a str| {
        let distance = strsim::osa_distance(&word, candidate);
        let is_part = word.len() > 3 && candidate.contains(&word);
        (distance <= candidate.len().div_ceil(3) || is_part).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(close).min().map(|(_, candidate)| candidate)
}

/// A sentence that offers the nearest candidate, or else lists them all.
pub fn hint(word: &str, candidates: &[&str]) -> String {
    match nearest(word, candidates.iter().copied()) {
        Some(candidate) => format!("Did you mean `{candidate}`?"),
        None if candidates.is_empty() => "None is expected here.".into(),
        None => format!("Expected one of: {}.", candidates.join(", ")),
    }
}
