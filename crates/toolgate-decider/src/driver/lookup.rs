//! Looks up the paths that a call names. What is found goes into the event, so that a replay agrees.

use std::collections::BTreeMap;

use toolgate_protocol::{Body, FileKind, NamedPaths, System};

use super::disk::{Disk, End, GaveUp, Walk};
use super::globs::{self, Expansion, Kind};
use super::host::Host;
use crate::path::UNKNOWN_TARGET;
use crate::sort::sort_and_dedup;

/// A glob with more matches is judged by all that it could match, and by the links among them.
const MAX_MATCHES: usize = 500;
/// A glob that would bring an event past this many links is given up on.
const MAX_LINKS: usize = 8000;
/// What is found has to leave room in an event for the call itself.
const MAX_FOUND_BYTES: usize = 4 << 20;

type Links = BTreeMap<String, String>;

/// Drops what an event says of paths that this machine can speak for, since a stored call brings what
/// held when it was made. The rest may be about a sandbox.
pub async fn forget_stale(body: &mut Body, host: &Host, system: System) {
    let mut disk = Disk::new(host, system);
    let links = match body {
        Body::Call(call) => {
            for glob in Vec::from_iter(call.globs.keys().cloned()) {
                if exists(globs::split(&glob).0, &mut disk).await {
                    call.globs.remove(&glob);
                }
            }
            &mut call.links
        }
        Body::Resolve(resolve) => &mut resolve.links,
        _ => return,
    };
    for link in Vec::from_iter(links.keys().cloned()) {
        // One of the links may be a glob that was given up on.
        let place = if link.contains(['*', '?']) { globs::split(&link).0 } else { &link };
        if exists(place, &mut disk).await {
            links.remove(&link);
        }
    }
}

/// Whether anything lies at a path, be it a link that leads nowhere.
async fn exists(path: &str, disk: &mut Disk<'_>) -> bool {
    let Some((folder, name)) = path.rsplit_once('/') else { return false };
    let folder = disk.follow_one(&format!("{folder}/")).await;
    if folder.end != End::Folder {
        return false;
    }
    let real = format!("{}/{name}", folder.reached);
    disk.look_at(vec![real.clone()]).await;
    matches!(disk.kind_of(&real), FileKind::File | FileKind::Folder | FileKind::Link(_))
}

/// Adds the links and the matches that are there now, and tells whether there were any.
pub async fn fill_in(body: &mut Body, named: NamedPaths, host: &Host, system: System) -> bool {
    let mut disk = Disk::new(host, system);
    let mut links = Links::new();
    let mut listings = Vec::new();
    for walk in disk.follow(named.paths.iter().map(String::as_str)).await {
        add(&mut links, walk.links);
    }
    for glob in &named.globs {
        let fixed = disk.follow_one(globs::split(glob).0).await;
        add(&mut links, fixed.links.clone());
        if fixed.destination().is_none() {
            continue;
        }
        match search(glob, &fixed, &mut links, &mut disk).await {
            Ok(expansion) => listings.extend(listing(glob, expansion).map(|matches| (glob.clone(), matches))),
            Err(GaveUp) => add(&mut links, vec![(glob.clone(), UNKNOWN_TARGET.into())]),
        }
    }
    keep_within_size(&mut links, &mut listings, &named);

    let has_news = !links.is_empty() || !listings.is_empty();
    match body {
        Body::Call(call) => {
            add(&mut call.links, links.into_iter().collect());
            for (glob, matches) in listings {
                call.globs.insert(glob, matches);
            }
        }
        Body::Resolve(resolve) => add(&mut resolve.links, links.into_iter().collect()),
        _ => {}
    }
    has_news
}

fn add(links: &mut Links, found: Vec<(String, String)>) {
    for (link, target) in found {
        links.insert(link, target);
    }
}

/// Expands a glob, and adds each link that it matches or leads through.
async fn search(glob: &str, fixed: &Walk, links: &mut Links, disk: &mut Disk<'_>) -> Result<Expansion, GaveUp> {
    let expansion = globs::expand(glob, fixed, disk).await?;
    let mut linked = Vec::new();
    for found in &expansion.matches {
        match found.kind {
            Kind::File if found.is_behind_link => linked.extend(found.path.rsplit_once('/').map(|(folder, _)| folder)),
            Kind::Folder if found.is_behind_link => linked.push(found.path.as_str()),
            Kind::Link => linked.push(&found.path),
            Kind::File | Kind::Folder => {}
        }
    }
    linked.dedup();

    let mut new = Links::new();
    for batch in linked.chunks(MAX_LINKS) {
        for mut walk in disk.follow(batch.iter().copied()).await {
            walk.links.retain(|(link, _)| !links.contains_key(link));
            add(&mut new, walk.links);
        }
        if links.len() + new.len() > MAX_LINKS {
            return Err(GaveUp);
        }
    }
    add(links, new.into_iter().collect());
    Ok(expansion)
}

/// What bash would expand the glob to, where every shell agrees and the list is short.
fn listing(glob: &str, Expansion { matches, is_complete }: Expansion) -> Option<Vec<String>> {
    let mut paths: Vec<_> = matches.into_iter().filter(|found| !found.is_hidden).map(|found| found.path).collect();
    if !is_complete || glob.contains("**") || paths.len() > MAX_MATCHES {
        return None;
    }
    sort_and_dedup(&mut paths);
    Some(paths)
}

/// Listings may be left out. Links may not, so if they are too many, all that the call names is unknown.
fn keep_within_size(links: &mut Links, listings: &mut Vec<(String, Vec<String>)>, named: &NamedPaths) {
    let link_bytes: usize = links.iter().map(|(link, target)| link.len() + target.len()).sum();
    let listed_bytes: usize = listings.iter().flat_map(|(_, matches)| matches).map(String::len).sum();
    if link_bytes + listed_bytes > MAX_FOUND_BYTES {
        listings.clear();
    }
    if link_bytes <= MAX_FOUND_BYTES {
        return;
    }
    links.clear();
    for path in &named.paths {
        let top = path.match_indices('/').nth(1).and_then(|(slash, _)| path.get(..slash));
        links.insert(top.unwrap_or(path).into(), UNKNOWN_TARGET.into());
    }
    for glob in &named.globs {
        links.insert(glob.clone(), UNKNOWN_TARGET.into());
    }
}
