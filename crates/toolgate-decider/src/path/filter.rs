//! Globs that aim a search at some names, as a search tool's `glob` does.

use toolgate_shell::expand_braces;

use super::place::Place;
use super::world::World;
use crate::sort::sort_and_dedup;

impl World {
    /// What a filter picks out beneath the folder that is searched.
    pub fn filtered(&self, folder: &Place, filter: &str) -> Vec<Place> {
        let Some(globs) = globs_in(filter) else {
            return vec![Place::default()];
        };
        let place = |glob: &String| {
            // As in `.gitignore`, only a glob with no slash in it matches at any depth.
            let glob = glob.trim_end_matches('/');
            let anchored = if glob.contains('/') { glob.to_owned() } else { format!("**/{glob}") };
            Place { is_filter: true, ..self.locate_glob_in(folder, &anchored) }
        };
        globs.iter().map(place).collect()
    }
}

/// Tools take several globs in one text, apart by commas or spaces. One that begins with `!` picks nothing.
fn globs_in(filter: &str) -> Option<Vec<String>> {
    let mut globs = Vec::new();
    for alternative in expand_braces(filter).ok()? {
        let pieces = alternative.split([',', ' ', '\t', '\n']).chain([alternative.as_str()]);
        for piece in pieces.filter(|piece| !piece.is_empty() && !piece.starts_with('!')) {
            // A backslash escapes, or on Windows separates.
            globs.extend([piece.replace('\\', ""), piece.replace('\\', "/")]);
        }
    }
    sort_and_dedup(&mut globs);
    Some(globs)
}
