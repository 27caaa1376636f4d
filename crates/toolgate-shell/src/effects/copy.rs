//! Programs that carry files from one place to another.

use super::Job;
use crate::AccessKind::{Delete, Mention, Read, Write};
use crate::path;
use crate::table::Reader;
use crate::text::{self, Arg};

impl Job<'_, '_> {
    /// `cp`, `mv`, `ln`, `install`, `scp` and `rsync`.
    pub(super) fn copy(&mut self, reader: Reader) {
        let call = self.call;
        let is_sync = reader == Reader::Sync;
        let mut sources: Vec<&Arg> = call.args().collect();
        if is_sync {
            self.ssh_options();
        } else if &*call.program == "install" {
            call.values("-m").for_each(|mode| self.mode(mode));
            if call.has("-d") {
                return sources.iter().for_each(|dir| self.touch(Write, dir, false));
            }
        }
        let into = call.value("-t").filter(|_| !is_sync);
        let here = sources.first().map(|first| first.with("."));
        let destination = match into {
            Some(dir) => Some(dir),
            None if sources.len() > 1 => sources.pop(),
            None => here.as_ref().filter(|_| reader == Reader::Link),
        };
        let Some(destination) = destination else {
            // One glob may be both the sources and the destination.
            for only in sources {
                self.touch(Read, only, false);
                if text::is_many(&only.text) {
                    self.touch(if reader == Reader::Move { Delete } else { Write }, only, true);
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
            self.touch(Mention, last, false);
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
        let recursive = self.is_recursive();
        if is_sync && !is_remote && call.flags.iter().any(|flag| flag.name.starts_with("--delete")) {
            self.touch(Delete, destination, true);
        }
        for source in sources {
            if !(is_sync && self.remote(source)) {
                self.copy_source(reader, source, destination, is_directory);
            }
            let name = match text::base_name(&source.text) {
                _ if keeps_parents => source.text.trim_start_matches('/'),
                _ if is_sync && source.text.ends_with('/') => ".",
                ".." => ".",
                name => name.rsplit(':').next().filter(|_| is_sync).unwrap_or(name),
            };
            // The name of the home or starting directory is not known.
            let name = if name.starts_with([text::HOME, text::START]) { &text::STAR.to_string() } else { name };
            if is_remote || !self.walker.spend(destination.text.len() + name.len()) {
                continue;
            }
            let name = if name == "." { name.to_owned() } else { format!("./{name}") };
            let inside = path::join(&destination.text, &name).replacen("/./", "/", 1);
            let written = if is_directory { destination.with(&inside) } else { destination.clone() };
            self.touch(Write, &written, recursive);
            if !is_directory && !is_file && !path::is_stream(&destination.text) {
                self.touch(Mention, &destination.with(&inside), false);
            }
            if let Some(suffix) = call.value("-S").filter(|_| !is_sync) {
                self.touch(Write, &suffix.with(&format!("{}{}", written.text, suffix.text)), false);
            }
        }
    }

    fn copy_source(&mut self, reader: Reader, source: &Arg, destination: &Arg, is_directory: bool) {
        let call = self.call;
        let links = reader == Reader::Link || (&*call.program == "cp" && (call.has("-l") || call.has("-s")));
        if !links {
            self.touch(Read, source, self.is_recursive());
            if reader == Reader::Move || call.has("--remove-source-files") {
                self.touch(Delete, source, true);
            }
            return;
        }
        // A link lets later commands reach its source under another name. A symbolic one is
        // resolved from the directory that holds it.
        let mut target = source.clone();
        if reader == Reader::Link && call.has("-s") && !call.has("-r") {
            let holder = if is_directory { &destination.text } else { path::parent(&destination.text) };
            target = source.with(&path::join(holder, &source.text));
        }
        self.touch(Read, &target, true);
        self.touch(Write, &target, true);
    }
}
