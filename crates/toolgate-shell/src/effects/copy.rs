//! Programs that carry files from one place to another.

use super::{Job, unknown};
use crate::AccessKind::{Delete, Mention, Read, Write};
use crate::table::Reader;
use crate::text::{self, Arg};
use crate::{Nature, path};

impl Job<'_, '_> {
    /// `cp`, `mv`, `ln`, `install`, `scp` and `rsync`.
    pub(super) fn copy(&mut self, reader: Reader) {
        let call = self.call;
        let is_sync = reader == Reader::Sync;
        let mut sources: Vec<&Arg> = call.args().collect();
        if &*call.program == "install" && call.has("-d") {
            return sources.iter().for_each(|dir| self.touch(Write, dir, false));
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
        // A list that `xargs` adds may be empty, which makes a destination of the word before it.
        if let [_, .., last] = sources.as_slice()
            && into.is_none()
            && text::is_many(&destination.text)
        {
            self.touch(Mention, last, false);
        }
        let is_remote = is_sync && self.remote(destination);
        let is_directory = !call.has("-T")
            && (into.is_some()
                || sources.len() > 1
                || destination.text.ends_with(['/', text::HOME, text::START])
                || matches!(text::base_name(&destination.text), "." | ".."));
        let recursive = self.is_recursive();
        if is_sync && !is_remote && call.flags.iter().any(|flag| flag.name.starts_with("--del")) {
            self.touch(Delete, destination, true);
        }
        for source in sources {
            if !(is_sync && self.remote(source)) {
                self.copy_source(reader, source, destination, is_directory);
            }
            let name = match text::base_name(&source.text) {
                _ if call.has("--parents") => source.text.trim_start_matches('/'),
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
            if !is_directory && !call.has("-T") && !path::is_stream(&destination.text) {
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

    pub(super) fn dd(&mut self) {
        for arg in self.call.args() {
            match arg.text.split_once('=').filter(|_| !text::is_many(&arg.text)) {
                Some(("if", file)) => self.touch(Read, &arg.with(file), false),
                Some(("of", file)) => self.touch(Write, &arg.with(file), false),
                Some((key, _)) if text::is_fixed(key) => {}
                _ => self.touch(Write, &unknown(arg), false),
            }
        }
    }

    pub(super) fn tar(&mut self) {
        if let Some(words) = self.tar_with_dashes() {
            let (call, _) = crate::call::Call::read(words, self.walker.programs);
            let entries = crate::call::Entries { program: self.program, leaf: self.leaf, is_certain: true };
            let mut dashed = Job::new(self.walker, &call, &entries, &self.scope, &self.state);
            dashed.flags();
            dashed.tar_operands();
            let Job { nature, accesses, .. } = dashed;
            self.raise(nature);
            self.accesses = accesses;
            self.shape.stands_for.push(call.into());
        } else {
            self.tar_operands();
        }
    }

    /// Rewrites `tar czf a.tgz src` as `tar -c -z -f a.tgz src`.
    fn tar_with_dashes(&self) -> Option<Vec<Arg>> {
        let [name, letters, rest @ ..] = self.call.words.as_slice() else { return None };
        if letters.text.len() > 16 || !letters.text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let (mut words, mut rest) = (vec![name.clone()], rest.iter().cloned());
        for letter in letters.text.chars() {
            let flag = format!("-{letter}");
            words.push(letters.with(&flag));
            if self.leaf.flag(&flag).is_some_and(|flag| flag.takes == crate::table::Takes::One) {
                words.extend(rest.next());
            }
        }
        Some(words.into_iter().chain(rest).collect())
    }

    fn tar_operands(&mut self) {
        let call = self.call;
        let creates = ["-c", "-r", "-u"].iter().any(|mode| call.has(mode));
        let extracts = call.has("-x") && !call.has("-O");
        if !creates && !call.has("-t") && !call.has("-x") {
            self.raise(Nature::Program);
            call.args().for_each(|arg| self.mention(arg));
        }
        for archive in call.values("-f").filter(|archive| !archive.is("-")) {
            if self.remote(archive) {
                self.raise(Nature::Program);
            } else {
                self.touch(if creates { Write } else { Read }, archive, false);
            }
        }
        for action in call.values("--checkpoint-action") {
            if let Some(line) = action.text.strip_prefix("exec=") {
                self.helper(&action.with(line));
            }
        }
        // Each `-C` moves the operands after it.
        let before = self.state.clone();
        let mut moves = call.flags.iter().filter(|flag| *flag.name == *"-C").peekable();
        for operand in call.operands.iter().map(Some).chain([None]) {
            while let Some(flag) = moves.next_if(|flag| operand.is_none_or(|o| flag.words.start < o.index)) {
                self.state.change_dir(flag.value.as_ref().map_or(".", |dir| &dir.text), path::join);
            }
            if let Some(operand) = operand.filter(|_| creates) {
                self.touch(Read, &operand.arg, true);
                if call.has("--remove-files") {
                    self.touch(Delete, &operand.arg, true);
                }
            }
        }
        // Only the archive knows which files it will write.
        if extracts {
            self.raise(Nature::Program);
            self.touch_implied(Write, ".", false);
            self.touch_implied(Mention, &text::UNKNOWN.to_string(), false);
        }
        self.state = before;
    }
}
