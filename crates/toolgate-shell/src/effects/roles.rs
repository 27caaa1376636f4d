//! The accesses that follow from an entry's roles alone.

use super::output::Reads;
use super::{CommandAnalyser, unknown};
use crate::command::Depth;
use crate::search::Search;
use crate::table::{Kind, Otherwise, Role, Roles};
use crate::text::{self, Arg};
use crate::walk::InputSource;
use crate::{AccessKind, Nature, path};

/// Roles in which an operand names a file.
pub(super) const FILES: [Role; 6] = [Role::Read, Role::Write, Role::Edit, Role::Delete, Role::Revision, Role::Script];

/// A word with more parts than this is data, not a list of paths.
const MAX_PIECES: usize = 8;

impl CommandAnalyser<'_, '_> {
    pub(super) fn by_roles(&mut self) {
        self.operands();
        self.late_values();
        if self.leaf.kind == Kind::Interpreter {
            self.interpreter();
        }
        self.wrapped();
    }

    pub(super) fn is_recursive(&self) -> bool {
        self.leaf.recursive || self.call.has_role(Role::Recursive)
    }

    pub(super) fn depth(&self) -> Depth {
        if self.is_recursive() { Depth::Recursive } else { Depth::Shallow }
    }

    pub(super) fn flags(&mut self) {
        let call = self.call;
        for flag in call.flags.iter().filter(|flag| flag.roles.has(Role::Cd)) {
            if let Some(dir) = &flag.value {
                self.state.change_dir(&dir.text, path::join);
            }
        }
        for flag in &call.flags {
            let asks_for_help = matches!(&*flag.name, "--help" | "--version") && !self.program.has_commands();
            if (!flag.is_known && !asks_for_help) || flag.roles.has(Role::Unsafe) {
                self.raise_nature(Nature::Program);
            }
            match &flag.value {
                Some(value) if flag.roles != Roles::default() => self.apply(flag.roles, value, Depth::Shallow),
                // Letters after an unknown letter are most likely more flags.
                Some(value) if flag.name.len() > 2 || !value.text.chars().all(char::is_alphanumeric) => {
                    self.mention(value)
                }
                _ => {}
            }
        }
        // In `git stash -- list`, the word is a path.
        if let Some(dashes) = call.dashes
            && call.last_subcommand().is_some_and(|subcommand| dashes < subcommand.index)
        {
            self.raise_nature(Nature::Program);
        }
        if call.may_hide_flags {
            self.raise_nature(Nature::Program);
            let may_write = self.leaf.flag_roles.has_any(&[Role::Write, Role::InPlace]);
            if may_write && self.leaf.kind == Kind::Transparent {
                self.touch_implied(AccessKind::Mention, text::ANY, Depth::Shallow);
            }
        }
    }

    pub(super) fn operands(&mut self) {
        let call = self.call;
        let depth = self.depth();
        let only_looks = call.has_role(Role::Query);
        let mut has_file = false;
        for operand in call.operands.iter().filter(|operand| !operand.is_subcommand) {
            let names_file = operand.roles.has_any(&FILES);
            has_file |= names_file;
            if !only_looks {
                self.apply(operand.roles, &operand.arg, depth);
            } else if names_file {
                self.read_to_depth(&operand.arg, depth);
            }
        }
        let reads_here = match self.leaf.otherwise {
            Otherwise::Input => false,
            Otherwise::Here => true,
            Otherwise::HereIfRecursive => depth == Depth::Recursive,
            Otherwise::HereUnlessFed => self.scope.source == InputSource::Inherited,
        };
        if reads_here && !has_file {
            self.touch_implied(AccessKind::Read, ".", depth);
        }
        self.output = self.prints(if has_file || reads_here { Reads::Files } else { Reads::Input });
    }

    /// BSD's programs take no flag after an operand, so `head a -n .env` reads `.env` there.
    /// Those that search a directory by default, as `grep` does, are the exception.
    fn late_values(&mut self) {
        let call = self.call;
        let role = self.leaf.operand(usize::MAX);
        let stops_early = self.leaf.otherwise == Otherwise::Input && !self.program.has_commands();
        let applies = stops_early && self.leaf.kind == Kind::Transparent && FILES.contains(&role);
        if !applies {
            return;
        }
        let Some(first) = call.operands.first() else { return };
        for flag in call.flags.iter().filter(|flag| flag.words.start > first.index && flag.words.len() > 1) {
            // A count or a separator is no file.
            let may_be_file =
                |value: &&Arg| value.text.len() > 1 && !text::is_number(value.text.trim_start_matches('+'));
            if let Some(value) = flag.value.as_ref().filter(may_be_file) {
                self.apply(Roles::of(role), value, Depth::Shallow);
            }
        }
    }

    fn apply(&mut self, roles: Roles, arg: &Arg, depth: Depth) {
        if roles.has_any(&[Role::Read, Role::Edit, Role::Script, Role::Names]) {
            self.read_to_depth(arg, depth);
        }
        let edits = roles.has(Role::Edit) || (self.in_place && roles.has(Role::Read) && self.is_operand(arg));
        if edits || (roles.has(Role::Write) && !arg.is("-")) {
            self.touch_to_depth(AccessKind::Write, arg, depth);
        }
        if roles.has(Role::Delete) {
            self.touch_to_depth(AccessKind::Delete, arg, depth);
        }
        if roles.has(Role::Names) {
            self.touch(AccessKind::Read, &unknown(arg));
        }
        if roles.has(Role::Mention) {
            self.mention(arg);
        }
        if roles.has(Role::Fetch) {
            self.fetch(arg);
        }
        if roles.has(Role::Host) {
            self.host(arg);
        }
        if roles.has(Role::Remote) && !self.remote(arg) {
            self.mention(arg);
        }
        if roles.has(Role::Revision) {
            self.revision(arg, depth);
        }
        if roles.has(Role::Data) {
            self.data(arg);
        }
        if roles.has(Role::Run) {
            self.run_helper(arg);
        }
        if roles.has_any(&[Role::Unsafe, Role::Script, Role::Code, Role::Run]) {
            self.raise_nature(Nature::Program);
        }
    }

    fn is_operand(&self, arg: &Arg) -> bool {
        !self.call.flags.iter().any(|flag| flag.value.as_ref().is_some_and(|value| std::ptr::eq(value, arg)))
    }

    /// Records a read of `arg` alone, unless that is the `-` of standard input.
    pub(super) fn read(&mut self, arg: &Arg) {
        self.read_to_depth(arg, Depth::Shallow);
    }

    pub(super) fn read_to_depth(&mut self, arg: &Arg, depth: Depth) {
        if !arg.is("-") {
            self.touch_to_depth(AccessKind::Read, arg, depth);
        }
    }

    /// Also looks inside `key=path`, `@path` and `path:path`.
    pub(super) fn mention(&mut self, arg: &Arg) {
        let is_prose = arg.text.len() > path::MAX_PATH || arg.text.has_byte(b'\n');
        if arg.text.has_text("://") && !is_prose && !text::spills(&arg.text) {
            return self.url(AccessKind::Mention, arg);
        }
        if (is_prose && !text::spills(&arg.text)) || arg.is("-") {
            return;
        }
        self.touch(AccessKind::Mention, arg);
        let separators = ['=', '@', ':', ','];
        if arg.text.bytes().any(|byte| matches!(byte, b'=' | b'@' | b':' | b',')) {
            let pieces =
                arg.text.split(separators).take(MAX_PIECES).filter(|piece| piece.contains(['/', '.', text::HOME]));
            let last = arg.text.rsplit_once(['=', '@']).map(|pair| pair.1);
            for piece in pieces.filter(|piece| Some(*piece) != last).chain(last) {
                self.touch(AccessKind::Mention, &arg.with(piece));
            }
        }
    }
}
