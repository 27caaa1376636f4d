//! The file system as one call sees it: the workspaces, home, the working directory and the links.

use std::cell::RefCell;
use std::collections::BTreeMap;

use toolgate_protocol::{Call, Context, NamedPaths, Platform};
use toolgate_shell::{Command, Fit, Target};

use super::path::{Path, Place, Segment};
use super::spelling::{self, Bases, Syntax};

/// Stand-ins for folders that the context leaves out. No real path holds a NUL.
const SOME_WORKSPACE: &str = "\0workspace";
const SOME_HOME: &str = "\0home";
/// As many links as Linux follows in one path.
const MOST_HOPS: usize = 40;

pub struct World<'a> {
    pub ignore_case: bool,
    pub root: Place,
    pub home: Place,
    /// The session's own comes first.
    pub workspaces: Vec<Place>,
    windows: bool,
    cwd: Option<Path>,
    /// Each link, and the absolute path that it points to.
    links: Vec<(Path, Option<Path>)>,
    globs: &'a BTreeMap<String, Vec<String>>,
    /// Every path that was looked up, if a host wants to know.
    named: Option<RefCell<NamedPaths>>,
}

impl<'a> World<'a> {
    pub fn new(context: &Context, further: &[String], call: &'a Call, record: bool) -> Self {
        let windows = context.platform == Some(Platform::Windows);
        let stand_in = |name: &str| Path { segments: vec![Segment::Name(name.into())], dots: false };
        let (some_workspace, some_home) = (stand_in(SOME_WORKSPACE), stand_in(SOME_HOME));
        let read = |text: &str, cwd: Option<&Path>, home: Option<&Path>| {
            spelling::absolute(text, Syntax::Literal, Bases { windows, cwd, home })
        };
        let home = context.home.as_ref().and_then(|home| read(home, None, None)).unwrap_or(some_home);
        let workspace = context.workspace.as_ref().or(context.cwd.as_ref());
        let workspace = workspace.and_then(|it| read(it, Some(&some_workspace), Some(&home))).unwrap_or(some_workspace);
        let moves = context.cwd.iter().filter(|_| context.workspace.is_some()).chain(&call.cwd);
        let mut cwd = Some(workspace.clone());
        for to in moves {
            cwd = read(to, cwd.as_ref(), Some(&home));
        }

        let mut world = Self {
            ignore_case: !context.case_sensitive.unwrap_or(!windows),
            root: Place { names: vec![Path::default()], recursive: false },
            home: Place { names: vec![home.clone()], recursive: false },
            workspaces: Vec::new(),
            windows,
            cwd,
            links: Vec::new(),
            globs: &call.globs,
            named: record.then(RefCell::default),
        };
        world.learn_links(&call.links);
        let further = further.iter().map(|folder| read(folder, Some(&workspace), Some(&home))).collect::<Vec<_>>();
        world.workspaces = [Some(workspace)].into_iter().chain(further).map(|path| world.place(path)).collect();
        world.home = world.place(Some(home));
        world
    }

    /// Shorter links come first, so that one which lies behind another is filed under its real folder.
    fn learn_links(&mut self, links: &BTreeMap<String, String>) {
        for (link, target) in links {
            let Some(mut folder) = self.absolute(link, Syntax::Literal) else { continue };
            let name = folder.segments.pop();
            let Some(mut link) = self.follow(folder, &mut Vec::new()) else { continue };
            let target = spelling::absolute(target, Syntax::Literal, Bases { cwd: Some(&link), ..self.bases() });
            link.segments.extend(name);
            self.links.push((link, target));
        }
    }

    fn bases(&self) -> Bases<'_> {
        Bases { windows: self.windows, cwd: self.cwd.as_ref(), home: self.home.names.last() }
    }

    fn absolute(&self, text: &str, syntax: Syntax) -> Option<Path> {
        spelling::absolute(text, syntax, self.bases())
    }

    /// Moves the working directory, as a tool's own argument may.
    pub fn enter(&mut self, directory: &str) {
        self.cwd = self.absolute(directory, Syntax::Literal);
    }

    /// The place that a path names.
    pub fn locate(&self, text: &str) -> Place {
        self.place(self.absolute(text, Syntax::Literal))
    }

    /// The place that a path from the context names, which no call's working directory moves.
    pub fn locate_from_workspace(&self, text: &str) -> Place {
        let cwd = self.workspaces.first().and_then(Place::resolved);
        self.place(spelling::absolute(text, Syntax::Literal, Bases { cwd, ..self.bases() }))
    }

    /// The places that a command's target may name. With `expand`, a glob gives way to the matches that the host found.
    pub fn targets(&self, target: &Target, expand: bool) -> Vec<Place> {
        let glob = match target {
            Target::Literal(text) => return vec![self.locate(text)],
            Target::Glob { pattern, dots } => self.absolute(pattern, Syntax::Glob { dots: *dots }),
            Target::Unknown => None,
        };
        let Some(glob) = glob else { return vec![Place::default()] };
        let key = self.write(&glob, Segment::escaped);
        if let Some(matches) = self.globs.get(&key).filter(|matches| expand && !glob.dots && !matches.is_empty()) {
            return matches.iter().map(|path| self.locate(path)).collect();
        }
        let is_plain = !glob.dots && !glob.segments.iter().any(|segment| matches!(segment, Segment::Deep));
        if let Some(named) = self.named.as_ref().filter(|_| is_plain && self.is_real(&glob)) {
            named.borrow_mut().globs.push(key);
        }
        // A wildcard may match a link that leads elsewhere.
        let through_links =
            self.links.iter().filter_map(|(link, _)| match glob.relation(&link.segments, self.ignore_case) {
                (Fit::Maybe, Some(rest)) => Some(Path { segments: [&link.segments, rest].concat(), dots: glob.dots }),
                _ => None,
            });
        let paths: Vec<_> = through_links.collect();
        [glob].into_iter().chain(paths).map(|path| self.place(Some(path))).collect()
    }

    /// The place that a command's word names, from each directory that the command may run in.
    pub fn operand(&self, command: &Command, word: &str) -> impl Iterator<Item = Place> {
        command.dirs.iter().map(move |directory| {
            let cwd = if let Target::Literal(text) = directory { self.absolute(text, Syntax::Literal) } else { None };
            self.place(spelling::absolute(word, Syntax::Literal, Bases { cwd: cwd.as_ref(), ..self.bases() }))
        })
    }

    pub fn runs_in_workspace(&self, command: &Command) -> bool {
        command.dirs.iter().flat_map(|directory| self.targets(directory, true)).all(|place| self.in_workspace(&place))
    }

    pub fn in_workspace(&self, place: &Place) -> bool {
        let mut roots = self.workspaces.iter().filter_map(Place::resolved);
        place.resolved().is_some_and(|path| roots.any(|root| path.below(&root.segments, self.ignore_case).is_some()))
    }

    /// The part of a path that is inside the session's own workspace, by any name of that.
    pub fn in_main_workspace<'p>(&self, path: &'p Path) -> Option<&'p [Segment]> {
        self.workspaces.first()?.names.iter().find_map(|root| path.below(&root.segments, self.ignore_case))
    }

    pub fn knows_home(&self) -> bool {
        self.home.resolved().is_some_and(|home| self.is_real(home))
    }

    fn is_real(&self, path: &Path) -> bool {
        !path.segments.first().is_some_and(|first| first.text().starts_with('\0'))
    }

    /// Finds every name of a path.
    pub fn place(&self, path: Option<Path>) -> Place {
        let Some(path) = path.filter(|path| !leads_through_process(path)) else {
            return Place::default();
        };
        if let Some(named) = self.named.as_ref().filter(|_| self.is_real(&path)) {
            let segments = path.segments.iter().take_while(|segment| segment.name().is_some()).cloned().collect();
            named.borrow_mut().paths.push(self.show(&Path { segments, dots: false }));
        }
        let mut passed = Vec::new();
        let Some(resolved) =
            self.follow(path, &mut passed).filter(|path| !self.has_short_name(path) && !leads_through_process(path))
        else {
            return Place::default();
        };
        // A rule may know the place only by a link that this call went around.
        let by_links = self.links.iter().filter_map(|(link, target)| {
            let target = spelling::without_parents(target.clone()?, 0)?;
            let rest = resolved.below(&target.segments, self.ignore_case)?;
            Some(Path { segments: [&link.segments, rest].concat(), dots: resolved.dots })
        });
        let others: Vec<_> = by_links.chain(passed.into_iter().rev()).collect();
        let mut names = vec![resolved];
        names.extend(others);
        Place { names, recursive: false }
    }

    /// Follows links and `..` as the kernel does, noting the name that the path had before each link.
    fn follow(&self, mut path: Path, passed: &mut Vec<Path>) -> Option<Path> {
        if self.links.is_empty() {
            return spelling::without_parents(path, 0);
        }
        let mut ahead = std::mem::take(&mut path.segments);
        ahead.reverse();
        let mut hops = 0..MOST_HOPS;
        while let Some(segment) = ahead.pop() {
            if segment.name() == Some("..") {
                path.segments.pop().map_or(Some(()), |last| last.name().map(drop))?;
                continue;
            }
            path.segments.push(segment);
            let is_here = |link: &Path| path.below(&link.segments, self.ignore_case).is_some_and(<[_]>::is_empty);
            if let Some((_, target)) = self.links.iter().find(|(link, _)| is_here(link)) {
                hops.next()?;
                let segments = path.segments.drain(..).chain(ahead.iter().rev().cloned()).collect();
                passed.extend(spelling::without_parents(Path { segments, dots: path.dots }, 0));
                ahead.extend(target.as_ref()?.segments.iter().rev().cloned());
            }
        }
        Some(path)
    }

    /// On Windows, `PAYROL~1` may be any long name.
    fn has_short_name(&self, path: &Path) -> bool {
        let is_short = |name: &str| name.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let own = || self.in_main_workspace(path).unwrap_or(&path.segments);
        self.windows && !self.workspaces.is_empty() && own().iter().filter_map(Segment::name).any(is_short)
    }

    pub fn show(&self, path: &Path) -> String {
        self.write(path, |segment| segment.text().into())
    }

    /// Writes a path with `/` between its segments.
    pub fn write(&self, path: &Path, segment: fn(&Segment) -> String) -> String {
        let text = path.segments.iter().map(segment).collect::<Vec<_>>().join("/");
        match (text.strip_prefix(SOME_WORKSPACE), text.strip_prefix(SOME_HOME)) {
            (Some(rest), _) => format!(".{rest}"),
            (_, Some(rest)) => format!("~{rest}"),
            _ if !self.windows => format!("/{text}"),
            _ if text.get(1..2) == Some(":") => text,
            _ => format!("//{text}"),
        }
    }

    /// The paths that were looked up, each once.
    pub fn take_named(&self) -> NamedPaths {
        let mut named = self.named.as_ref().map(RefCell::take).unwrap_or_default();
        for list in [&mut named.paths, &mut named.globs] {
            list.sort_unstable();
            list.dedup();
        }
        named
    }
}

/// `/proc/self/cwd` and its kin are links whose targets depend on the process that follows them.
fn leads_through_process(path: &Path) -> bool {
    let mut names = path.segments.iter().map(Segment::text);
    names.next() == Some("proc") && names.any(|name| matches!(name, "cwd" | "root"))
}
