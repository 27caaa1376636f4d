//! The ways in which a tool may take the text of a path. Nothing says which it does, so each is judged.

use percent_encoding::percent_decode_str;

use super::place::Place;
use super::url::Destination;
use super::world::World;

/// The paths that `text` may stand for, beginning with itself. None where that cannot be known.
fn spellings(text: &str, workspace: &str) -> Option<Vec<String>> {
    // The tool may expand a variable or trim a space where we cannot see.
    if begins_with_variable(text) || text != text.trim() {
        return None;
    }
    let mut all = vec![text.to_owned()];
    let unquoted = |text: &str| Some(text.trim_matches(['"', '\'']).into());
    add(&mut all, unquoted);
    add(&mut all, |text| Some(text.strip_prefix('@')?.into()));
    add(&mut all, unquoted);
    if all.iter().any(|text| has_file_scheme(text) && path_of_url(text).is_none()) {
        return None;
    }
    add(&mut all, path_of_url);
    add(&mut all, |text| after_file_scheme(text).map(String::from));
    add(&mut all, |text| Some(decoded(text, workspace)));
    add(&mut all, |text| Some(text.replace('\\', "/")));
    // To a tool that does not expand it, `~` is a folder like any other.
    add(&mut all, |text| (text.starts_with('~') && text.contains("..")).then(|| format!("./{text}")));
    Some(all)
}

/// Adds what a step makes of each spelling so far, since a tool may take any of the steps.
fn add(all: &mut Vec<String>, step: impl Fn(&str) -> Option<String>) {
    let made: Vec<String> = all.iter().filter_map(|text| step(text)).collect();
    for text in made {
        if !all.contains(&text) {
            all.push(text);
        }
    }
}

fn begins_with_variable(path: &str) -> bool {
    let Some(rest) = path.strip_prefix(['$', '%']) else { return false };
    rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '{') || rest.starts_with("env:")
}

fn after_file_scheme(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_at_checked("file:".len())?;
    scheme.eq_ignore_ascii_case("file:").then(|| rest.strip_prefix("//").unwrap_or(rest))
}

/// Whether it begins with `file:`, perhaps inside another scheme as in `view-source:file:`.
fn has_file_scheme(text: &str) -> bool {
    let before_path = text.split('/').next().unwrap_or(text);
    after_file_scheme(text).is_some() || before_path.to_ascii_lowercase().ends_with(":file:")
}

fn path_of_url(text: &str) -> Option<String> {
    after_file_scheme(text)?;
    if let Destination::File(path) = Destination::of(text) { Some(path) } else { None }
}

/// A workspace may really be called `My%20Project`, and a tool that decoded that would find nothing.
fn decoded(text: &str, workspace: &str) -> String {
    let (start, rest) = text.strip_prefix(workspace).map_or(("", text), |rest| (workspace, rest));
    format!("{start}{}", percent_decode_str(rest).decode_utf8_lossy())
}

/// Whether a resource's URI may lead to a file on this machine.
pub fn is_local_resource(uri: &str) -> bool {
    // A URL's parser drops these wherever they stand.
    let uri = uri.trim_start_matches(|c| c <= ' ').replace(['\t', '\n', '\r'], "");
    has_file_scheme(&uri) || uri.starts_with(['/', '\\', '~']) || uri.get(1..2) == Some(":")
}

impl World {
    /// Each place that a tool may take its argument to name.
    pub fn readings(&self, text: &str) -> Vec<Place> {
        let Some(spellings) = spellings(text, &self.roots.workspace_text) else {
            return vec![Place::default()];
        };
        let mut places: Vec<Place> = Vec::new();
        for text in &spellings {
            for place in [Some(self.locate(text)), self.locate_normalised(text)].into_iter().flatten() {
                if !places.iter().any(|known| known.has_names_of(&place)) {
                    places.push(place);
                }
            }
        }
        places
    }
}
