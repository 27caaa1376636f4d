//! `tar`, whose mode decides what its operands are.

use super::{CommandAnalyser, unknown};
use crate::AccessKind::{Delete, Mention, Read, Write};
use crate::call::{Call, CallSpecs};
use crate::command::Depth;
use crate::search::Search;
use crate::table::Takes;
use crate::text::{self, Arg};
use crate::{Nature, path};

/// A longer first word is no cluster of flags.
const MAX_LETTERS: usize = 16;

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn tar(&mut self) {
        if let Some(words) = self.tar_with_dashes() {
            let (call, _) = Call::read(words, self.walker.programs);
            let specs = CallSpecs { program: self.program, leaf: self.leaf, is_certain: true };
            let mut dashed = CommandAnalyser::new(self.walker, &call, &specs, &self.scope, &self.state);
            dashed.flags();
            dashed.filters();
            dashed.tar_operands();
            let CommandAnalyser { nature, accesses, .. } = dashed;
            self.raise_nature(nature);
            self.accesses = accesses;
            self.invocation.stands_for.push(call.into());
        } else {
            // Any first word without a dash is a cluster of flags, which may name a program.
            if let Some(letters) = self.call.tail().first().filter(|word| !word.text.starts_with('-')) {
                self.report_opaque(letters);
            }
            self.tar_operands();
        }
    }

    /// Rewrites `tar czf a.tgz src` as `tar -c -z -f a.tgz src`.
    fn tar_with_dashes(&self) -> Option<Vec<Arg>> {
        let [name, letters, rest @ ..] = self.call.words.as_slice() else { return None };
        if letters.text.len() > MAX_LETTERS || !letters.text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let mut words = vec![name.clone()];
        let mut rest = rest.iter().cloned();
        for letter in letters.text.chars() {
            let flag = format!("-{letter}");
            words.push(letters.with(&flag));
            if self.leaf.flag(&flag).is_some_and(|flag| flag.takes == Takes::One) {
                words.extend(rest.next());
            }
        }
        Some(words.into_iter().chain(rest).collect())
    }

    fn tar_operands(&mut self) {
        let call = self.call;
        let creates = ["-c", "-r", "-u", "-A", "--delete"].iter().any(|mode| call.has(mode));
        let removes = call.has("--remove-files");
        let extracts = call.has("-x") && !call.has("-O");
        if !creates && !call.has("-t") && !call.has("-x") {
            self.raise_nature(Nature::Program);
            for arg in call.args() {
                self.mention(arg);
            }
        }
        for archive in call.values("-f").filter(|archive| !archive.is("-")) {
            // With a colon before any slash, it is reached through a remote shell.
            if archive.text.split('/').next().is_some_and(|first| first.has_byte(b':')) {
                self.raise_nature(Nature::Program);
            }
            if !self.remote(archive) {
                self.touch(if creates { Write } else { Read }, archive);
            }
        }
        for action in call.values("--checkpoint-action") {
            if let Some(line) = action.text.strip_prefix("exec=") {
                self.run_helper(&action.with(line));
            }
        }
        // Each `-C` moves the operands after it.
        let before = self.state.clone();
        let mut moves = call.flags.iter().filter(|flag| *flag.name == *"-C").peekable();
        for operand in call.operands.iter().map(Some).chain([None]) {
            while let Some(flag) = moves.next_if(|flag| operand.is_none_or(|o| flag.words.start < o.index)) {
                self.state.change_dir(flag.value.as_ref().map_or(".", |dir| &dir.text), path::join);
            }
            if creates && let Some(operand) = operand {
                // GNU's tar decodes escapes in a name. To BSD's, `@a` is an archive and `-C` still a flag.
                let name = &operand.arg;
                let is_plain = !name.text.has_byte(b'\\') && !name.text.starts_with(['@', '-']);
                let file = if is_plain { name.clone() } else { unknown(name) };
                self.touch_to_depth(Read, &file, Depth::Recursive);
                if removes {
                    self.touch_to_depth(Delete, &file, Depth::Recursive);
                }
            }
        }
        // Only the archive knows which files it will write.
        if extracts {
            self.raise_nature(Nature::Program);
            let depth = if self.state.dirs == before.dirs { Depth::Shallow } else { Depth::Recursive };
            self.touch_implied(Write, ".", depth);
            self.touch_implied(Mention, text::ANY, Depth::Shallow);
        }
        self.state = before;
    }
}
