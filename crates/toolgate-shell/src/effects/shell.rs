//! Shells and interpreters.

use std::sync::Arc;

use super::CommandAnalyser;
use super::wrappers::joined;
use crate::call::{Call, Flag};
use crate::command::ApprovalBreadth;
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg};
use crate::walk::{Dialect, InputSource, Namespace, StreamContent};
use crate::{AccessKind, Nature, path};

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn shell(&mut self) {
        let call = self.call;
        let mut operands = call.operands.iter().skip_while(|operand| operand.arg.is("-"));
        let first = operands.next();
        let dialect = if matches!(&*call.program, "bash" | "zsh") { Dialect::Bash } else { Dialect::Posix };
        self.invocation.breadth = ApprovalBreadth::Never;
        for option in call.values("-o").chain(call.values("-O")) {
            if !super::options::is_harmless_option(&option.text) {
                self.raise_nature(Nature::Program);
                self.state.set(Namespace::Setting, "globs", "");
            }
        }
        // Shells disagree on which word is the value in `-oc`, and on whether `-O` has one.
        let is_disputed = |flag: &&Flag| {
            (*flag.name == *"-o" && flag.attached().is_some())
                || (*flag.name == *"-O" && (flag.attached().is_some() || &*call.program != "bash"))
        };
        if let Some(value) = call.flags.iter().find(is_disputed).and_then(|flag| flag.value.as_ref()) {
            self.report_opaque(value);
        }
        match first {
            // `+x` turns an option off, which moves the script along.
            Some(first) if first.arg.text.starts_with('+') => self.report_opaque(&first.arg),
            Some(script) if call.has("-c") => {
                self.check_own_words(script.index);
                self.scope.proves_success &= !call.has("-n");
                let parameters = call.words_from(script.index + 1);
                self.run_script(&script.arg, script.index, dialect, parameters);
            }
            Some(file) if !call.has("-s") && !path::is_input(&file.arg.text) => {
                if call.has("-n") {
                    return self.read(&file.arg);
                }
                self.invocation.breadth = ApprovalBreadth::Stem(file.index + 1);
                self.script_file(call.words_from(file.index));
                if text::may_hide_flag(&file.arg.text) {
                    self.report_opaque(&file.arg);
                }
            }
            Some(pipe) if !call.has("-s") && !pipe.arg.is("/dev/stdin") => self.code_from_pipe(&pipe.arg),
            _ if call.has("--version") || call.has("--help") => {}
            _ => self.code_from_input(),
        }
    }

    /// `bash file args` is `file args` by another name.
    pub(super) fn script_file(&mut self, words: &[Arg]) {
        let Some((file, args)) = words.split_first() else { return };
        self.raise_nature(Nature::Program);
        self.touch(AccessKind::Read, file);
        for arg in args {
            if !arg.text.starts_with('-') || arg.text.has_byte(b'=') {
                self.mention(arg);
            }
        }
        let (call, _) = Call::read(words.to_vec(), self.walker.programs);
        self.invocation.stands_for.push(Arc::new(call));
    }

    pub(super) fn code_from_pipe(&mut self, pipe: &Arg) {
        self.raise_nature(Nature::Critical);
        self.invocation.breadth = ApprovalBreadth::Never;
        self.report_opaque(pipe);
    }

    /// A shell that takes its commands from standard input.
    pub(super) fn code_from_input(&mut self) {
        let Some(name) = self.call.words.first() else { return };
        let source = std::mem::take(&mut self.scope.source);
        let content = std::mem::take(&mut self.scope.input);
        self.invocation.breadth = ApprovalBreadth::Never;
        if let StreamContent::Text(script) = &content {
            self.scope.source = InputSource::Document;
            let dialect =
                if matches!(&*self.call.program, "bash" | "zsh" | "source") { Dialect::Bash } else { Dialect::Posix };
            let own = self.call.words.len();
            self.run_script(&name.with(script), own, dialect, &[]);
        }
        match (source, content) {
            (InputSource::Pipe, _) => self.code_from_pipe(name),
            // A command in a document may read part of it away, which changes what the rest means.
            (InputSource::Document, StreamContent::Text(_)) | (InputSource::File, _) => {
                self.raise_nature(Nature::Program)
            }
            _ => self.report_opaque(name),
        }
    }

    /// Other dialects are never read as bash.
    #[inline(never)]
    pub(super) fn foreign_shell(&mut self) {
        if self.scope.source == InputSource::Pipe {
            self.raise_nature(Nature::Critical);
        }
        if let Some(last) = self.call.words.last() {
            self.report_opaque(last);
        }
        self.wrapped();
        // A plain command reads the same in all of them, which is enough for a deny to meet it.
        let words = self.call.tail();
        let takes_line = |word: &Arg| {
            let flag = word.text.trim_start_matches(['/', '-']).to_ascii_lowercase();
            flag.len() < word.text.len() && matches!(flag.as_str(), "c" | "k" | "command")
        };
        let line = words.iter().position(takes_line).and_then(|at| words.get(at + 1..)).unwrap_or_default();
        if !line.is_empty() && self.call.rest.is_none() {
            self.run_elsewhere(&joined(line));
        }
        self.invocation.breadth = ApprovalBreadth::Never;
    }

    #[inline(never)]
    pub(super) fn interpreter(&mut self) {
        let call = self.call;
        let code = call.flags.iter().filter(|flag| flag.roles.has(Role::Code));
        let is_fetched = code.filter_map(|flag| flag.value.as_ref()).any(|code| self.was_downloaded(code));
        let has_code = [Role::Code, Role::Module, Role::Query].iter().any(|&role| call.has_role(role));
        let runs_pipe = match call.args().next().filter(|script| !script.is("-") && !script.is("/dev/stdin")) {
            _ if has_code => false,
            Some(script) => path::is_input(&script.text),
            None => self.scope.source == InputSource::Pipe,
        };
        if !has_code {
            self.guess_installed_script();
        }
        if runs_pipe || is_fetched {
            self.raise_nature(Nature::Critical);
            self.invocation.breadth = ApprovalBreadth::Never;
        }
    }
}
