//! The symbolic links that a host found on a call's paths.
//!
//! They are kept in a tree of folders, so the work for a path does not grow with the number of links.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::place::{Path, Segment};
use super::spelling::{self, Bases, Syntax};
use crate::sort::sort_and_dedup;

/// As many links as Linux follows in one path.
pub const MAX_HOPS: usize = 40;
/// The target of a link that cannot be read, and of a glob that was given up on.
pub const UNKNOWN_TARGET: &str = "";

#[derive(Default)]
pub struct Links {
    all: Vec<Link>,
    /// The root comes first. There is none while there is no link.
    nodes: Vec<Node>,
    /// The links' own names, whatever their folders.
    names: HashSet<String>,
    ignore_case: bool,
}

struct Link {
    /// Where it lies, with the links before it followed.
    path: Path,
    /// The absolute path that it points to, unless that cannot be known.
    target: Option<Path>,
}

/// A path that is a link, or that one leads to, or that lies on the way to either.
#[derive(Default)]
struct Node {
    children: HashMap<String, usize>,
    /// The link that lies here.
    link: Option<usize>,
    /// The links that lead here in the end.
    arrivals: Vec<usize>,
    /// The links that lie anywhere beneath.
    beneath: Vec<usize>,
}

/// A path with its links followed.
pub struct Followed {
    pub resolved: Path,
    /// The name that it had before each link.
    pub earlier_names: Vec<Path>,
}

#[expect(clippy::indexing_slicing, reason = "indices of links and nodes are made here, and neither is ever removed")]
impl Links {
    /// Shorter links come first, so that one which lies behind another is filed under its real folder.
    pub fn new(given: &BTreeMap<String, String>, bases: Bases<'_>, ignore_case: bool) -> Self {
        let mut links = Self { ignore_case, ..Self::default() };
        for (link, target) in given {
            let Some(mut folder) = spelling::absolute(link, Syntax::Literal, bases) else { continue };
            let Some(name) = folder.segments.pop() else { continue };
            let Some(mut path) = links.resolve(folder) else { continue };
            let target = match target.as_str() {
                UNKNOWN_TARGET => None,
                target => spelling::absolute(target, Syntax::Literal, Bases { cwd: Some(&path), ..bases }),
            };
            path.segments.push(name);
            links.add(Link { path, target });
        }
        for index in 0..links.all.len() {
            if let Some(destination) = links.resolve(links.all[index].path.clone()) {
                let node = links.make_way_to(&destination, None);
                links.nodes[node].arrivals.push(index);
            }
        }
        links
    }

    fn add(&mut self, link: Link) {
        let index = self.all.len();
        let node = self.make_way_to(&link.path, Some(index));
        self.nodes[node].link.get_or_insert(index);
        let name = self.key(link.path.segments.last().map_or("", Segment::text)).into_owned();
        self.names.insert(name);
        self.all.push(link);
    }

    /// The node of a path, which is made if need be. `link` is noted in each folder on the way.
    fn make_way_to(&mut self, path: &Path, link: Option<usize>) -> usize {
        if self.nodes.is_empty() {
            self.nodes.push(Node::default());
        }
        let mut node = 0;
        for segment in &path.segments {
            let name = self.key(segment.text()).into_owned();
            let fresh = self.nodes.len();
            self.nodes[node].beneath.extend(link);
            node = *self.nodes[node].children.entry(name).or_insert(fresh);
            if node == fresh {
                self.nodes.push(Node::default());
            }
        }
        node
    }

    fn child(&self, node: usize, segment: &Segment) -> Option<usize> {
        self.nodes.get(node)?.children.get(&*self.key(segment.name()?)).copied()
    }

    fn node_at(&self, segments: &[Segment]) -> Option<&Node> {
        let mut node = 0;
        for segment in segments {
            node = self.child(node, segment)?;
        }
        self.nodes.get(node)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The links that lie beneath the names with which a glob begins.
    pub fn within_reach_of(&self, glob: &Path) -> impl Iterator<Item = &Path> {
        let beneath = self.node_at(glob.leading_names()).map_or(&[][..], |folder| &folder.beneath);
        beneath.iter().map(|&index| &self.all[index].path)
    }

    /// Whether some link has this name, in any folder.
    pub fn has_name(&self, name: &str) -> bool {
        !self.is_empty() && self.names.contains(&*self.key(name))
    }

    /// Whether a path is itself a link, wherever its folder leads.
    pub fn is_link(&self, mut path: Path) -> bool {
        let name = path.segments.pop();
        let Some(mut resolved) = self.resolve(path) else { return true };
        resolved.segments.extend(name);
        self.node_at(&resolved.segments).is_some_and(|node| node.link.is_some())
    }

    /// The names that a resolved path has through links that a call went around. A rule may know it only so.
    pub fn other_names(&self, resolved: &Path) -> Vec<Path> {
        // Each link that leads to the path or to a folder above it, and the depth of that.
        let mut arrivals = Vec::new();
        let mut node = if self.is_empty() { None } else { Some(0) };
        let mut depth = 0;
        while let Some(here) = node {
            arrivals.extend(self.nodes[here].arrivals.iter().map(|&link| (link, depth)));
            node = resolved.segments.get(depth).and_then(|segment| self.child(here, segment));
            depth += 1;
        }
        sort_and_dedup(&mut arrivals);
        let through = |(link, depth): (usize, usize)| Path {
            segments: [&self.all[link].path.segments, &resolved.segments[depth..]].concat(),
            dots: resolved.dots,
        };
        arrivals.into_iter().map(through).collect()
    }

    pub fn resolve(&self, path: Path) -> Option<Path> {
        Some(self.follow(path, &|_| true)?.resolved)
    }

    /// Follows links and `..` as the kernel does. It gives up at a link that `may_follow` turns down.
    pub fn follow(&self, mut path: Path, may_follow: &dyn Fn(&Path) -> bool) -> Option<Followed> {
        let mut earlier_names = Vec::new();
        if self.is_empty() {
            return Some(Followed { resolved: spelling::without_parents(path, 0)?, earlier_names });
        }
        let mut ahead = std::mem::take(&mut path.segments);
        ahead.reverse();
        // The node of each segment so far, for as long as the path stays in the tree.
        let mut way = vec![0];
        let mut hops = 0;
        while let Some(segment) = ahead.pop() {
            if segment.name() == Some("..") {
                // After a wildcard, there is no telling where a step up arrives.
                if path.segments.pop().is_some_and(|last| last.name().is_none()) {
                    return None;
                }
                way.truncate(path.segments.len() + 1);
                continue;
            }
            let node = way.get(path.segments.len()).and_then(|&folder| self.child(folder, &segment));
            path.segments.push(segment);
            way.extend(node);
            let Some(link) = node.and_then(|node| self.nodes[node].link) else { continue };
            let link = &self.all[link];
            hops += 1;
            if hops > MAX_HOPS || !may_follow(&link.path) {
                return None;
            }
            let segments = path.segments.drain(..).chain(ahead.iter().rev().cloned()).collect();
            earlier_names.extend(spelling::without_parents(Path { segments, dots: path.dots }, 0));
            ahead.extend(link.target.as_ref()?.segments.iter().rev().cloned());
            way.truncate(1);
        }
        Some(Followed { resolved: path, earlier_names })
    }

    fn key<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignore_case { name.chars().flat_map(char::to_lowercase).collect() } else { name.into() }
    }
}
