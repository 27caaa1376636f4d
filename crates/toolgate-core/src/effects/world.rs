//! The file system as one call sees it: the workspaces, home, the working directory and the links.

use std::cell::RefCell;

use toolgate_protocol::{Call, Context, NamedPaths, Platform};
use toolgate_shell::{Command, Fit, Target};

use super::globs::GlobLookup;
use super::links::{Followed, Links};
use super::path::{Path, Place, Segment};
use super::spelling::{self, Bases, Syntax};
use super::unicode;
use crate::policy::Policy;

/// Stand-ins for folders that the context leaves out. No real path holds a NUL.
const SOME_WORKSPACE: &str = "\0workspace";
const SOME_HOME: &str = "\0home";

/// Where a session works, whatever the call.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub context: &'a Context,
    pub policy: &'a Policy,
    /// The folders that `workspace` events have added.
    pub checkouts: &'a [String],
}

/// Which links a rule's own path is followed through.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkTrust {
    Any,
    /// A link in a workspace may have come with a clone, so it must not widen what a rule allows.
    OutsideWorkspace,
}

pub struct World<'a> {
    pub ignore_case: bool,
    pub root: Place,
    pub home: Place,
    /// The session's own comes first.
    pub workspaces: Vec<Place>,
    pub(super) checkouts: Vec<Place>,
    pub(super) links: Links,
    pub(super) call: &'a Call,
    context: &'a Context,
    windows: bool,
    cwd: Option<Path>,
    /// Every path that was looked up, if a host wants to know.
    named: Option<RefCell<NamedPaths>>,
}

impl<'a> World<'a> {
    pub fn new(Surroundings { context, policy, checkouts }: Surroundings<'a>, call: &'a Call, record: bool) -> Self {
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

        let ignore_case = !context.case_sensitive.unwrap_or(!windows);
        let mut world = Self {
            ignore_case,
            root: Place { names: vec![Path::default()], ..Place::default() },
            home: Place::default(),
            workspaces: Vec::new(),
            checkouts: Vec::new(),
            links: Links::new(&call.links, Bases { windows, cwd: cwd.as_ref(), home: Some(&home) }, ignore_case),
            call,
            context,
            windows,
            cwd,
            named: record.then(RefCell::default),
        };
        let bases = Bases { windows, cwd: Some(&workspace), home: Some(&home) };
        let further = policy.workspaces.iter().map(|(text, syntax)| spelling::absolute(text, *syntax, bases));
        world.workspaces = [Some(workspace.clone())].into_iter().chain(further).map(|path| world.place(path)).collect();
        let checkouts = checkouts.iter().map(|text| spelling::absolute(text, Syntax::Literal, bases));
        world.checkouts = checkouts.map(|path| world.place(path)).collect();
        world.home = world.place(Some(home));
        world
    }

    fn bases(&self) -> Bases<'_> {
        Bases { windows: self.windows, cwd: self.cwd.as_ref(), home: self.home.names.last() }
    }

    pub(super) fn absolute(&self, text: &str, syntax: Syntax) -> Option<Path> {
        spelling::absolute(text, syntax, self.bases())
    }

    /// The workspace as the host wrote it.
    pub(super) fn workspace_text(&self) -> &str {
        self.context.workspace.as_deref().unwrap_or_default()
    }

    /// Moves the working directory, as a tool's own argument may. If its readings differ, it is unknown.
    pub fn enter(&mut self, directory: &str) {
        let is_plain = matches!(self.readings(directory).as_slice(), [only] if only.resolved().is_some());
        self.cwd = if is_plain { self.absolute(directory, Syntax::Literal) } else { None };
    }

    /// The place that a path names.
    pub fn locate(&self, text: &str) -> Place {
        self.place(self.absolute(text, Syntax::Literal))
    }

    /// For a path with `..`: the place that it names to a program which drops those before the kernel follows links.
    pub fn locate_normalised(&self, text: &str) -> Option<Place> {
        if !text.contains("..") {
            return None;
        }
        Some(self.place(spelling::without_parents(self.absolute(text, Syntax::Literal)?, 0)))
    }

    /// The place that a glob stands for from within a folder, hidden names included.
    pub(super) fn locate_glob_in(&self, folder: &Place, glob: &str) -> Place {
        let bases = Bases { cwd: folder.resolved(), ..self.bases() };
        self.place(spelling::absolute(glob, Syntax::Glob { dots: true }, bases))
    }

    /// The place that a path from the context names, which no call's working directory moves.
    pub fn locate_from_workspace(&self, text: &str) -> Place {
        let cwd = self.workspaces.first().and_then(Place::resolved);
        self.place(spelling::absolute(text, Syntax::Literal, Bases { cwd, ..self.bases() }))
    }

    /// The place that a command's word names, from each directory that the command may run in.
    pub fn operand(&self, command: &Command, word: &str) -> impl Iterator<Item = Place> {
        command.dirs.iter().map(move |directory| {
            let cwd = if let Target::Literal(text) = directory { self.absolute(text, Syntax::Literal) } else { None };
            self.place(spelling::absolute(word, Syntax::Literal, Bases { cwd: cwd.as_ref(), ..self.bases() }))
        })
    }

    pub fn runs_in_workspace(&self, command: &Command) -> bool {
        let mut places = command.dirs.iter().flat_map(|directory| self.targets(directory, GlobLookup::Matches));
        places.all(|place| self.in_workspace(&place))
    }

    pub fn in_workspace(&self, place: &Place) -> bool {
        place.resolved().is_some_and(|path| self.lies_in_workspace(path))
    }

    /// Whether a place is the very folder of a workspace.
    pub fn is_workspace(&self, place: &Place) -> bool {
        self.in_workspace(place) && self.holds_workspace_or_home(place)
    }

    fn lies_in_workspace(&self, path: &Path) -> bool {
        let mut roots = self.workspaces.iter().filter_map(Place::resolved);
        roots.any(|root| path.below(&root.segments, self.ignore_case).is_some())
    }

    /// Whether a place may be a workspace or the home folder, or lie above one.
    pub fn holds_workspace_or_home(&self, place: &Place) -> bool {
        let holds = |path: &Path, root: &Path| match path.relation(&root.segments, self.ignore_case) {
            (Fit::No, _) => false,
            (_, rest) => rest.is_none_or(<[_]>::is_empty),
        };
        let mut roots = self.workspaces.iter().chain([&self.home]).flat_map(|root| &root.names);
        roots.any(|root| place.names.iter().any(|path| holds(path, root)))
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
        let Some(path) = path else { return Place::default() };
        let other_forms = unicode::other_forms(&path);
        let mut place = self.place_as_written(path);
        if place.resolved().is_some() {
            place.names.extend(other_forms.into_iter().flat_map(|form| self.place_as_written(form).names));
        }
        place
    }

    fn place_as_written(&self, path: Path) -> Place {
        if leads_through_process(&path) {
            return Place::default();
        }
        if let Some(named) = self.named.as_ref().filter(|_| self.is_real(&path)) {
            let segments = path.segments.iter().take_while(|segment| segment.name().is_some()).cloned().collect();
            named.borrow_mut().paths.push(self.show(&Path { segments, dots: false }));
        }
        let Some(Followed { resolved, earlier_names }) = self.links.follow(path, &|_| true) else {
            return Place::default();
        };
        if self.has_short_name(&resolved) || leads_through_process(&resolved) {
            return Place::default();
        }
        let others: Vec<_> = self.links.other_names(&resolved).chain(earlier_names.into_iter().rev()).collect();
        let mut names = vec![resolved];
        names.extend(others);
        Place { names, ..Place::default() }
    }

    pub fn has_link_named(&self, name: &str) -> bool {
        self.links.has_name(name)
    }

    /// Where a rule's own path leads.
    pub fn follow(&self, path: Path, trust: LinkTrust) -> Option<Path> {
        let may_follow = |link: &Path| trust == LinkTrust::Any || !self.lies_in_workspace(link);
        self.links.follow(path, &may_follow).map(|followed| followed.resolved)
    }

    /// Tells a host that wants to know that it should look for a glob's matches.
    pub(super) fn ask_for_glob(&self, glob: &Path, outline: &str) {
        if let Some(named) = self.named.as_ref().filter(|_| self.is_real(glob)) {
            named.borrow_mut().globs.push(outline.into());
        }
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
