//! Looks up the paths that a call names. What is found goes into the event, so that a replay agrees.
//!
//! The npm package does the same within the same bounds, and the parity suite compares the two.

use std::collections::BTreeMap;
use std::path::Path;

use toolgate_protocol::{Body, NamedPaths};

use crate::globs::{self, Expander, Expansion, GaveUp};
use crate::links::{Links, UNKNOWN};

/// A glob with more matches is judged by all that it could match, and by the links among them.
const MAX_MATCHES: usize = 500;
/// An event may have 1,024 links.
const MAX_LINKS: usize = 1000;

/// Drops what an event says of paths that this machine can speak for, since a stored call brings what
/// held when it was made. The rest may be about a sandbox.
pub fn forget_local(body: &mut Body) {
    let is_elsewhere = |path: &str| Path::new(path).symlink_metadata().is_err();
    match body {
        Body::Call(call) => {
            call.links.retain(|link, _| is_elsewhere(place_of(link)));
            call.globs.retain(|glob, _| is_elsewhere(globs::split(glob).0));
        }
        Body::Resolve(resolve) => resolve.links.retain(|link, _| is_elsewhere(place_of(link))),
        _ => {}
    }
}

/// Where to look for one of an event's links, which may be a glob that was given up on.
fn place_of(link: &str) -> &str {
    if link.contains(['*', '?']) { globs::split(link).0 } else { link }
}

/// Adds the links and the matches that are there now.
pub fn fill_in(body: &mut Body, named: NamedPaths) {
    let (mut links, mut listings, mut expander) = (Links::default(), BTreeMap::new(), Expander::default());
    for path in &named.paths {
        links.follow(Path::new(path));
    }
    for glob in named.globs {
        let Some(folder) = links.follow(Path::new(globs::split(&glob).0)) else { continue };
        let expanded = expander.expand(&glob, &folder).and_then(|it| Ok((with_links_among(&links, &it)?, it)));
        match expanded {
            Ok((with_matches, expansion)) => {
                links = with_matches;
                listings.extend(listing(&glob, expansion).map(|matches| (glob, matches)));
            }
            Err(GaveUp) => _ = links.found.insert(glob, UNKNOWN.into()),
        }
    }
    match body {
        Body::Call(call) => {
            call.links.extend(links.found);
            call.globs.extend(listings);
        }
        Body::Resolve(resolve) => resolve.links.extend(links.found),
        _ => {}
    }
}

fn with_links_among(known: &Links, expansion: &Expansion) -> Result<Links, GaveUp> {
    let mut links = known.clone();
    for linked in expansion.matches.iter().filter(|it| it.is_linked) {
        links.follow(Path::new(&linked.path));
        if links.found.len() > MAX_LINKS {
            return Err(GaveUp);
        }
    }
    Ok(links)
}

/// What bash would expand the glob to, where every shell agrees and the list is short.
fn listing(glob: &str, Expansion { matches, is_complete }: Expansion) -> Option<Vec<String>> {
    let mut paths: Vec<_> = matches.into_iter().filter(|it| !it.is_hidden).map(|it| it.path).collect();
    if !is_complete || glob.contains("**") || paths.len() > MAX_MATCHES {
        return None;
    }
    paths.sort();
    Some(paths)
}
