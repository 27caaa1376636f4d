//! `sed`, whose scripts can read, write and run things.

mod script;

use std::borrow::Cow;

use super::{CommandAnalyser, is_scannable, unknown};
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg};
use crate::{AccessKind, Nature, path};
use script::{Effect, ScriptReader};

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn sed(&mut self) {
        let call = self.call;
        let mut operand_script = None;
        let mut operands = call.args();
        if !call.has_role(Role::First) {
            // BSD's `-i` takes its suffix as a separate word.
            let first = operands.next();
            let is_suffix = self.in_place && first.is_some_and(|first| first.is(""));
            operand_script = if is_suffix { operands.next() } else { first };
        }
        let mut scripts = call.values("-e").chain(operand_script);
        if let Some(first) = scripts.next() {
            let mut text = Cow::Borrowed(&*first.text);
            for script in scripts {
                text += "\n";
                text += &*script.text;
            }
            self.sed_script(&text, first);
        }
        self.bsd_script();
        let suffix = call.value("-i").map(|suffix| &*suffix.text);
        for file in operands {
            self.read(file);
            if self.in_place {
                self.touch(AccessKind::Write, file);
            }
            match suffix {
                Some(suffix) if suffix.contains(['*', '/', text::STAR]) => {
                    self.touch(AccessKind::Write, &unknown(file))
                }
                Some(suffix) if suffix.len() <= path::MAX_NAME => {
                    self.touch(AccessKind::Write, &file.with(&format!("{}{suffix}", file.text)))
                }
                _ => {}
            }
        }
    }

    /// `text` is all its scripts together, of which `first` is the first.
    fn sed_script(&mut self, text: &str, first: &Arg) {
        if is_scannable(text)
            && let Some(effects) = (ScriptReader { rest: text }).effects()
        {
            for effect in &effects {
                self.sed_effect(effect, first);
            }
            return;
        }
        self.raise_nature(Nature::Program);
        if text::is_many(&first.text) {
            self.mention(first);
        }
    }

    /// To BSD's `sed`, the word after a bare `-i` is a suffix, and the next one the script.
    fn bsd_script(&mut self) {
        let call = self.call;
        let is_bare = call.flag("-i").is_some_and(|flag| flag.value.is_none()) && !call.has_role(Role::First);
        let mut args = call.args();
        let (Some(suffix), Some(script), Some(_)) = (args.next(), args.next(), args.next()) else { return };
        // The name `web/a.js` reads as a `w` command too.
        let is_meant = |file: &str| {
            !file.starts_with(char::is_alphanumeric) || file.has_text("..") || script.text.contains([' ', '\t'])
        };
        if is_bare && !suffix.is("") && is_scannable(&script.text) {
            for effect in (ScriptReader { rest: &script.text }).effects().iter().flatten() {
                if matches!(effect, Effect::Write(file) if is_meant(file)) {
                    self.sed_effect(effect, script);
                }
            }
        }
    }

    fn sed_effect(&mut self, effect: &Effect<'_>, script: &Arg) {
        match *effect {
            Effect::Read(file) => self.touch(AccessKind::Read, &script.with(file)),
            Effect::Write(file) => self.touch(AccessKind::Write, &script.with(file)),
            // With no command of its own, `e` runs the text being edited.
            Effect::Run("") => self.run_helper(&unknown(script)),
            Effect::Run(line) => self.run_helper(&script.with(line)),
        }
    }
}
