//! Programs that carry files from one place to another.

use super::CommandAnalyser;
use crate::AccessKind::{Delete, Mention, Read, Write};
use crate::command::Depth;
use crate::path::is_entry;
use crate::search::Search;
use crate::table::Reader;
use crate::text::{self, Arg, STAR};
use crate::walk::{Placement, PlacementKind};
use crate::{AccessKind, path};

/// Where the sources go.
struct Destination<'a> {
    path: &'a Arg,
    kind: DestinationKind,
    is_remote: bool,
    /// Whether each source keeps all of its path beneath it, as under `cp --parents`.
    keeps_parents: bool,
    /// Whether it is written as in `mv a b`, which may rename its only source.
    may_be_new_name: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DestinationKind {
    File,
    Folder,
    /// Only the disk knows.
    Either,
}

impl CommandAnalyser<'_, '_> {
    /// `cp`, `mv`, `ln`, `install`, `scp` and `rsync`.
    #[inline(never)]
    pub(super) fn copy(&mut self, reader: Reader) {
        let call = self.call;
        let is_sync = reader == Reader::Sync;
        let mut sources: Vec<&Arg> = call.args().collect();
        if is_sync {
            self.ssh_options();
        } else if &*call.program == "install" {
            for mode in call.values("-m") {
                self.mode(mode);
            }
            if call.has("-d") || call.has("-D") {
                for path in call.values("-t").chain(call.args()) {
                    self.make_parents(path);
                }
            }
            if call.has("-d") {
                for dir in sources {
                    self.touch(Write, dir);
                }
                return;
            }
        }
        let into = if is_sync { None } else { call.value("-t") };
        let here = sources.first().map(|first| first.with("."));
        let destination = match into {
            Some(dir) => Some(dir),
            None if sources.len() > 1 => sources.pop(),
            None if reader == Reader::Link => here.as_ref(),
            None => None,
        };
        let Some(destination) = destination else {
            // One glob may be both the sources and the destination.
            for only in sources {
                self.touch(Read, only);
                if text::is_many(&only.text) {
                    self.touch_to_depth(if reader == Reader::Move { Delete } else { Write }, only, Depth::Recursive);
                }
            }
            return;
        };
        // The last word may be a list that `xargs` leaves empty, or the value of an unknown flag.
        // Either makes a destination of the word before it.
        if let [_, .., last] = sources.as_slice()
            && into.is_none()
            && (text::is_many(&destination.text) || call.operands.last().is_some_and(|last| last.is_doubtful))
        {
            self.touch(Mention, last);
        }
        let is_remote = is_sync && self.remote(destination);
        if is_sync && !is_remote && call.flags.iter().any(|flag| flag.name.starts_with("--delete")) {
            self.touch_to_depth(Delete, destination, Depth::Recursive);
        }
        let keeps_parents = call.has("--parents") || (is_sync && call.has("--relative"));
        let needs_folder = into.is_some() || keeps_parents || sources.len() > 1;
        let kind = if !is_sync && call.has("-T") {
            DestinationKind::File
        } else if needs_folder || is_written_as_folder(&destination.text) {
            DestinationKind::Folder
        } else {
            DestinationKind::Either
        };
        let destination =
            Destination { path: destination, kind, is_remote, keeps_parents, may_be_new_name: !needs_folder };
        let mut placements = Vec::new();
        for source in sources {
            self.carry(reader, source, &destination, &mut placements);
        }
        for placement in placements {
            self.walker.place(placement);
        }
    }

    /// What carrying one source touches, and where later commands may find it.
    fn carry(&mut self, reader: Reader, source: &Arg, destination: &Destination<'_>, placements: &mut Vec<Placement>) {
        let to = destination.path;
        let is_folder = destination.kind == DestinationKind::Folder;
        let is_remote_source = reader == Reader::Sync && self.remote(source);
        if !is_remote_source {
            let folder = if is_folder { &to.text } else { path::parent(&to.text) };
            self.copy_source(reader, source, folder);
        }
        let name = name_on_arrival(reader, &source.text, destination);
        if destination.is_remote || !self.walker.spend(to.text.len() + name.len()) {
            return;
        }
        let name = if name == "." { name } else { format!("./{name}") };
        let mut inside = path::join(&to.text, &name);
        if let Some((before, after)) = inside.split_once_text("/./") {
            inside = format!("{before}/{after}");
        }
        let inside = to.with(&inside);
        // A symbolic link to a folder brings all that the folder holds.
        let depth = if self.makes_symbolic_link(reader) { Depth::Recursive } else { self.depth() };
        let first = self.accesses.len();
        let written = if is_folder { &inside } else { to };
        self.touch_to_depth(Write, written, depth);
        self.back_up(Write, written);
        placements.append(&mut self.placements(reader, source, &written.text, 1));
        // The destination may be a folder that exists already.
        if destination.kind == DestinationKind::Either && !path::is_stream(&to.text) {
            // A mention of a glob stands only for the files that are there already.
            let kind = if text::has_wildcard(&inside.text) { Write } else { Mention };
            self.touch_to_depth(kind, &inside, depth);
            self.back_up(kind, &inside);
            // If it is most likely no folder, only a path that goes through it by name counts.
            let is_unlikely = self.makes_symbolic_link(reader) || !path::may_be_folder(&to.text);
            placements.append(&mut self.placements(reader, source, &inside.text, if is_unlikely { 2 } else { 1 }));
        }
        self.keep_hidden_names(first, source);
        if is_folder && name != "." && self.may_fill(source, destination) {
            self.touch_to_depth(Mention, to, Depth::Recursive);
            placements.append(&mut self.placements(reader, source, &to.text, 1));
        }
    }

    /// Whether what `source` holds may land right in a destination that is written as a folder.
    fn may_fill(&self, source: &Arg, destination: &Destination<'_>) -> bool {
        if !self.is_recursive() || &*self.call.program == "rsync" {
            return false;
        }
        // On macOS, `cp -R a/ b` copies what is in `a`.
        if &*self.call.program == "cp" && source.text.ends_with('/') {
            return true;
        }
        // `mv a b/` renames the folder `a` if there is no `b`. Hidden folders hold what programs
        // load, so there even a name with an extension is suspect.
        let to = &*destination.path.text;
        let name = text::base_name(to);
        let may_be_missing = destination.may_be_new_name && is_entry(name) && path::parent(to) != "/";
        may_be_missing && (path::may_be_folder(&source.text) || name.starts_with('.'))
    }

    fn makes_symbolic_link(&self, reader: Reader) -> bool {
        (reader == Reader::Link || &*self.call.program == "cp") && self.call.has("-s")
    }

    /// What is about to be replaced may be kept under another name.
    fn back_up(&mut self, kind: AccessKind, file: &Arg) {
        let call = self.call;
        if self.program.reader == Some(Reader::Sync) || !["-b", "--backup", "-S"].iter().any(|flag| call.has(flag)) {
            return;
        }
        let name = file.text.trim_end_matches('/');
        let suffix = call.value("-S").map_or("~", |suffix| &suffix.text);
        self.touch_to_depth(kind, &file.with(&format!("{name}{suffix}")), self.depth());
        if call.value("--backup").is_some() {
            self.touch_to_depth(kind, &file.with(&format!("{name}.~{}~", text::NUMBER)), self.depth());
        }
    }

    /// How later commands find `source` at `written`, which is known by its last `count` names.
    fn placements(&self, reader: Reader, source: &Arg, written: &str, count: usize) -> Vec<Placement> {
        let call = self.call;
        let keeps_links =
            self.is_recursive() || reader == Reader::Link || ["-P", "-d", "-l"].iter().any(|f| call.has(f));
        let kind = if self.makes_symbolic_link(reader) {
            PlacementKind::Link
        } else if keeps_links {
            PlacementKind::Tree
        } else {
            return Vec::new();
        };
        let is_relative_to_link = kind == PlacementKind::Link && reader == Reader::Link && !call.has("-r");
        let source =
            if is_relative_to_link { path::join(path::parent(written), &source.text) } else { source.text.to_string() };
        let from = |dir: &str| {
            let written = path::join(dir, written);
            let source = path::join(dir, &source);
            let segments = written.rsplit('/').filter(|segment| !matches!(*segment, "" | "."));
            let mut names: Vec<String> =
                segments.take(count).take_while(|name| is_entry(name)).map(String::from).collect();
            names.reverse();
            let source = source.trim_end_matches("/.").replace_text("/./", "/");
            // `cp -r a/. .` puts each entry of `a` here.
            if names.is_empty() {
                return Placement { kind, names: vec![STAR.into()], source: format!("{source}/{STAR}") };
            }
            Placement { kind, names, source }
        };
        self.state.dirs.iter().map(|dir| from(dir)).filter(|placement| !text::has_unknown(&placement.source)).collect()
    }

    /// What happens to `source` as it is carried into `folder`.
    fn copy_source(&mut self, reader: Reader, source: &Arg, folder: &str) {
        let call = self.call;
        let links = reader == Reader::Link || (&*call.program == "cp" && (call.has("-l") || call.has("-s")));
        if !links {
            self.touch_to_depth(Read, source, self.depth());
            if reader == Reader::Move || call.has("--remove-source-files") {
                self.touch_to_depth(Delete, source, Depth::Recursive);
            }
            return;
        }
        // A link lets later commands reach its source under another name. A symbolic one is
        // resolved from the directory that holds it.
        let mut target = source.clone();
        if reader == Reader::Link && call.has("-s") && !call.has("-r") {
            target = source.with(&path::join(folder, &source.text));
        }
        self.touch_to_depth(Read, &target, Depth::Recursive);
        self.touch_to_depth(Write, &target, Depth::Recursive);
    }
}

fn is_written_as_folder(path: &str) -> bool {
    path.ends_with(['/', text::HOME, text::START]) || matches!(text::base_name(path), "." | "..")
}

/// What `source` is called within a folder that it is carried into. `.` is the folder itself.
fn name_on_arrival(reader: Reader, source: &str, destination: &Destination<'_>) -> String {
    let is_sync = reader == Reader::Sync;
    let name = match text::base_name(source) {
        _ if destination.keeps_parents => source.trim_start_matches('/'),
        _ if is_sync && source.ends_with('/') => ".",
        ".." => ".",
        name if is_sync => name.rsplit_once_byte(b':').map_or(name, |(_, path)| path),
        name => name,
    };
    // The name of the home or starting directory is not known.
    if name.starts_with([text::HOME, text::START]) { STAR.into() } else { name.into() }
}
