//! The symbolic links that a host found on a call's paths.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::path::{Path, Segment};
use super::spelling::{self, Bases, Syntax};

/// As many links as Linux follows in one path.
const MAX_HOPS: usize = 40;

#[derive(Default)]
pub struct Links {
    all: Vec<Link>,
    /// Indices into `all`, by the link's own name.
    by_name: HashMap<String, Vec<usize>>,
    ignore_case: bool,
}

struct Link {
    /// Where it lies, with the links before it followed.
    path: Path,
    /// The absolute path that it points to, unless that cannot be known.
    target: Option<Path>,
    /// Where it leads in the end.
    destination: Option<Path>,
}

/// A path with its links followed.
pub struct Followed {
    pub resolved: Path,
    /// The name that it had before each link.
    pub earlier_names: Vec<Path>,
}

impl Links {
    /// Shorter links come first, so that one which lies behind another is filed under its real folder.
    pub fn new(given: &BTreeMap<String, String>, bases: Bases<'_>, ignore_case: bool) -> Self {
        let mut links = Self { ignore_case, ..Self::default() };
        for (link, target) in given {
            let Some(mut folder) = spelling::absolute(link, Syntax::Literal, bases) else { continue };
            let Some(name) = folder.segments.pop() else { continue };
            let Some(mut path) = links.resolve(folder) else { continue };
            let target = match target.as_str() {
                "" => None,
                target => spelling::absolute(target, Syntax::Literal, Bases { cwd: Some(&path), ..bases }),
            };
            let key = links.key(name.text()).into_owned();
            links.by_name.entry(key).or_default().push(links.all.len());
            path.segments.push(name);
            links.all.push(Link { path, target, destination: None });
        }
        let destinations: Vec<_> = links.all.iter().map(|link| links.resolve(link.path.clone())).collect();
        for (link, destination) in links.all.iter_mut().zip(destinations) {
            link.destination = destination;
        }
        links
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.all.iter().map(|link| &link.path)
    }

    /// Whether some link has this name, in any folder.
    pub fn has_name(&self, name: &str) -> bool {
        !self.all.is_empty() && self.by_name.contains_key(&*self.key(name))
    }

    /// Whether a path is itself a link, wherever its folder leads.
    pub fn is_link(&self, mut path: Path) -> bool {
        let name = path.segments.pop();
        self.resolve(path).is_none_or(|mut folder| {
            folder.segments.extend(name);
            self.link_at(&folder).is_some()
        })
    }

    /// The names that a resolved path has through links that a call went around. A rule may know it only so.
    pub fn other_names<'a>(&'a self, resolved: &'a Path) -> impl Iterator<Item = Path> {
        self.all.iter().filter_map(|link| {
            let rest = resolved.below(&link.destination.as_ref()?.segments, self.ignore_case)?;
            Some(Path { segments: [&link.path.segments, rest].concat(), dots: resolved.dots })
        })
    }

    pub fn resolve(&self, path: Path) -> Option<Path> {
        self.follow(path, &|_| true).map(|followed| followed.resolved)
    }

    /// Follows links and `..` as the kernel does. It gives up at a link that `may_follow` turns down.
    pub fn follow(&self, mut path: Path, may_follow: &dyn Fn(&Path) -> bool) -> Option<Followed> {
        let mut earlier_names = Vec::new();
        if self.all.is_empty() {
            return Some(Followed { resolved: spelling::without_parents(path, 0)?, earlier_names });
        }
        let mut ahead = std::mem::take(&mut path.segments);
        ahead.reverse();
        let mut hops = 0;
        while let Some(segment) = ahead.pop() {
            if segment.name() == Some("..") {
                // After a wildcard, there is no telling where a step up arrives.
                if path.segments.pop().is_some_and(|last| last.name().is_none()) {
                    return None;
                }
                continue;
            }
            path.segments.push(segment);
            let Some(link) = self.link_at(&path) else { continue };
            hops += 1;
            if hops > MAX_HOPS || !may_follow(&link.path) {
                return None;
            }
            let segments = path.segments.drain(..).chain(ahead.iter().rev().cloned()).collect();
            earlier_names.extend(spelling::without_parents(Path { segments, dots: path.dots }, 0));
            ahead.extend(link.target.as_ref()?.segments.iter().rev().cloned());
        }
        Some(Followed { resolved: path, earlier_names })
    }

    fn link_at(&self, path: &Path) -> Option<&Link> {
        let name = path.segments.last().and_then(Segment::name)?;
        let mut namesakes = self.by_name.get(&*self.key(name))?.iter().filter_map(|&index| self.all.get(index));
        namesakes.find(|link| path.below(&link.path.segments, self.ignore_case).is_some_and(<[_]>::is_empty))
    }

    fn key<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignore_case { name.chars().flat_map(char::to_lowercase).collect() } else { name.into() }
    }
}
