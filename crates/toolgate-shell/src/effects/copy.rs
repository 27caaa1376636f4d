//! Programs that carry files from one place to another.

use super::Job;
use crate::AccessKind::{Delete, Mention, Read, Write};
use crate::command::Depth;
use crate::path::is_entry;
use crate::search::Search;
use crate::table::Reader;
use crate::text::{self, Arg, STAR};
use crate::walk::{Placed, Placement};
use crate::{AccessKind, path};

impl Job<'_, '_> {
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
        let is_file = !is_sync && call.has("-T");
        let keeps_parents = call.has("--parents") || (is_sync && call.has("--relative"));
        let is_directory = !is_file
            && (into.is_some()
                || keeps_parents
                || sources.len() > 1
                || destination.text.ends_with(['/', text::HOME, text::START])
                || matches!(text::base_name(&destination.text), "." | ".."));
        // A symbolic link to a folder brings all that the folder holds.
        let depth = if self.makes_symbolic_link(reader) { Depth::Recursive } else { self.depth() };
        let mut placements = Vec::new();
        if is_sync && !is_remote && call.flags.iter().any(|flag| flag.name.starts_with("--delete")) {
            self.touch_to_depth(Delete, destination, Depth::Recursive);
        }
        let is_alone = sources.len() == 1 && into.is_none() && !keeps_parents;
        for source in sources {
            if !(is_sync && self.remote(source)) {
                let folder = if is_directory { &destination.text } else { path::parent(&destination.text) };
                self.copy_source(reader, source, folder);
            }
            let name = match text::base_name(&source.text) {
                _ if keeps_parents => source.text.trim_start_matches('/'),
                _ if is_sync && source.text.ends_with('/') => ".",
                ".." => ".",
                name if is_sync => name.rsplit(':').next().unwrap_or(name),
                name => name,
            };
            // The name of the home or starting directory is not known.
            let name = if name.starts_with([text::HOME, text::START]) { &String::from(text::STAR) } else { name };
            if is_remote || !self.walker.spend(destination.text.len() + name.len()) {
                continue;
            }
            let name = if name == "." { name.to_owned() } else { format!("./{name}") };
            let inside = path::join(&destination.text, &name).replacen("/./", "/", 1);
            let first = self.accesses.len();
            let written = if is_directory { destination.with(&inside) } else { destination.clone() };
            self.touch_to_depth(Write, &written, depth);
            self.back_up(Write, &written);
            placements.extend(self.placements(reader, source, &written.text, 1));
            // The destination may be a folder that exists already.
            if !is_directory && !is_file && !path::is_stream(&destination.text) {
                // A mention of a glob stands only for the files that are there already.
                let kind = if text::has_wildcard(&inside) { Write } else { Mention };
                self.touch_to_depth(kind, &destination.with(&inside), depth);
                self.back_up(kind, &destination.with(&inside));
                // If it is most likely no folder, only a path that goes through it by name counts.
                let is_unlikely = self.makes_symbolic_link(reader) || !path::may_be_folder(&destination.text);
                placements.extend(self.placements(reader, source, &inside, if is_unlikely { 2 } else { 1 }));
            }
            self.keep_hidden_names(first, source);
            if is_directory && name != "." && self.may_fill(source, destination, is_alone) {
                self.touch_to_depth(Mention, destination, Depth::Recursive);
                placements.extend(self.placements(reader, source, &destination.text, 1));
            }
        }
        for placement in placements {
            self.walker.place(placement);
        }
    }

    /// Whether what `source` holds may land right in a destination that is written as a folder.
    fn may_fill(&self, source: &Arg, destination: &Arg, is_alone: bool) -> bool {
        if !self.is_recursive() || &*self.call.program == "rsync" {
            return false;
        }
        // On macOS, `cp -R a/ b` copies what is in `a`.
        if &*self.call.program == "cp" && source.text.ends_with('/') {
            return true;
        }
        // `mv a b/` renames the folder `a` if there is no `b`. Hidden folders hold what programs
        // load, so there even a name with an extension is suspect.
        let name = text::base_name(&destination.text);
        let may_be_missing = is_alone && is_entry(name) && path::parent(&destination.text) != "/";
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
        let placed = if self.makes_symbolic_link(reader) {
            Placed::Link
        } else if keeps_links {
            Placed::Tree
        } else {
            return Vec::new();
        };
        let is_relative_to_link = placed == Placed::Link && reader == Reader::Link && !call.has("-r");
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
                return Placement { placed, names: vec![STAR.into()], source: format!("{source}/{STAR}") };
            }
            Placement { placed, names, source }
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
