//! Simple commands: their assignments and redirects.

use std::ops::Range;
use std::sync::Arc;

use super::{Content, Fact, ITEM_COST, Outcome, Scope, Source, State, Walker};
use crate::command::{Depth, Prefix};
use crate::search::Search;
use crate::syntax::{self, Assignment, Operator, Part, Redirect, Word};
use crate::table::variables;
use crate::text::{self, ANY, Arg, PIPE};
use crate::{Access, AccessKind, Nature, Target, effects, path};

/// Whether setting a variable also puts it in the environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Export {
    Now,
    /// Only if it is there already.
    AsBefore,
}

/// What a command's redirects do.
#[derive(Default)]
pub(super) struct Redirected {
    accesses: Vec<Access>,
    input: Option<(Source, Content)>,
    alters_output: bool,
}

impl Redirected {
    pub fn scope(&self, outer: &Scope) -> Scope {
        let mut scope = outer.clone();
        if let Some((source, content)) = &self.input {
            scope.source = *source;
            scope.input = content.clone();
        }
        scope
    }
}

impl Walker<'_> {
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment<'_>],
        words: &[Word<'_>],
        redirects: &[Redirect<'_>],
        span: &Range<usize>,
        scope: &Scope,
        mut state: State,
    ) -> Outcome {
        let args = self.expand(words, scope, &mut state);
        if assignments.is_empty() && redirects.is_empty() && !args.is_empty() {
            let place = self.commands.len();
            let outcome = effects::run(self, args, scope, state);
            self.locate(place, span);
            return outcome;
        }
        let Some(program) = args.first() else {
            for assignment in assignments {
                let value = self.assigned_value(assignment, scope, &mut state);
                self.assign(assignment.name, &value.text, &value.span, scope, &mut state);
            }
            let redirected = self.redirects(redirects, scope, &mut state);
            self.attach(redirected, None, span, &state);
            return Outcome::of(state);
        };
        let redirected = self.redirects(redirects, scope, &mut state);
        let mut inner = redirected.scope(scope);

        for assignment in assignments {
            let value = self.assigned_value(assignment, scope, &mut state);
            // Only `read` takes its separators from its own prefix.
            let is_for_read = assignment.name == "IFS" && program.is("read");
            if !is_for_read {
                self.set_for_command(assignment.name, &value, &mut inner, &mut state);
            } else if !value.text.trim().is_empty() {
                inner.input = Content::Unknown;
            }
        }
        let place = self.commands.len();
        let before = state.clone();
        let mut outcome = effects::run(self, args, &inner, state);
        if redirected.alters_output {
            outcome.output = Content::Unknown;
        }
        self.attach(redirected, Some(place), span, &before);
        outcome
    }

    fn assigned_value(&mut self, assignment: &Assignment<'_>, scope: &Scope, state: &mut State) -> Arg {
        let Assignment { name, subscript, append, value: word } = assignment;
        let value = self.unsplit(word, scope, state);
        if let Some(subscript) = subscript {
            self.arithmetic(subscript, &value.span, scope, state);
        }
        if subscript.is_some() || matches!(&*word.parts, [Part::Array(_)]) {
            self.note(Fact::Array, name, state);
            return value.with(ANY);
        }
        if *append { value.with(&(state.value(name) + &value.text)) } else { value }
    }

    /// `NAME=value command`
    pub fn set_for_command(&mut self, name: &str, value: &Arg, scope: &mut Scope, state: &mut State) {
        let is_harmless = variables::is_harmless(name, &value.text);
        if !is_harmless {
            self.evaluate_value(name, &value.text, &value.span, scope, state);
        }
        // In some shells the value outlives a builtin.
        self.note(Fact::Variable, name, state);
        let words = vec![value.with(&format!("{name}={}", value.text))];
        if self.spend(value.text.len() + scope.prelude.len()) {
            scope.prelude.push(Arc::new(Prefix { words, program: None, is_harmless }));
        }
    }

    /// Sets a variable of the shell. One that programs may see is reported, since it may outlive
    /// the line.
    pub fn assign(&mut self, name: &str, value: &str, span: &Range<usize>, scope: &Scope, state: &mut State) {
        if self.store(name, value, Export::AsBefore, span, scope, state) {
            let word = Arg::new(&format!("{name}={value}"), span.clone());
            effects::report_assignment(self, word, state);
        }
    }

    /// Returns whether this may change what later programs do.
    pub fn store(
        &mut self,
        name: &str,
        value: &str,
        export: Export,
        span: &Range<usize>,
        scope: &Scope,
        state: &mut State,
    ) -> bool {
        if self.is_spent() || !self.spend(ITEM_COST + state.weight()) {
            return false;
        }
        if !syntax::is_name(name) {
            // A subscript in the name is evaluated.
            self.opaque(name, span, state);
            return false;
        }
        if state.has(Fact::ReadOnly, name) || variables::is_volatile(name) {
            state.set_unknown(Fact::Variable, name);
        } else {
            state.set(Fact::Variable, name, value);
        }
        let exports = export == Export::Now;
        let is_exported = state.has(Fact::Exported, name);
        let is_seen = exports || is_exported || state.has(Fact::Setting, "allexport");
        let matters = (is_seen || variables::is_inherited(name)) && !variables::is_harmless(name, value);
        if matters || variables::is_numeric(name) {
            self.evaluate_value(name, value, span, scope, state);
        }
        // Once exported, a variable that is harmless with one value may be given another.
        if matters || is_exported || (exports && !variables::is_harmless(name, ANY)) {
            state.set(Fact::Exported, name, value);
        }
        matters
    }

    /// Some variables hold code.
    fn evaluate_value(&mut self, name: &str, value: &str, span: &Range<usize>, scope: &Scope, state: &State) {
        let is_prompt = matches!(name, "PS0" | "PS1" | "PS2" | "PS4" | "BASH_ENV" | "ENV");
        if variables::is_command(name) {
            self.script(&Arg::new(value, span.clone()), &scope.aside(), state.clone());
        } else if (variables::is_numeric(name) && !text::is_number(value))
            || (is_prompt && (value.contains(['$', '`', '\\']) || text::has_unknown(value)))
            || (name.starts_with("BASH_") && name != "BASH_ENV")
            || name.starts_with("GIT_CONFIG_VALUE")
            || name == "GIT_CONFIG_PARAMETERS"
        {
            self.opaque(&format!("{name}={value}"), span, state);
        }
    }

    #[inline(never)]
    pub(super) fn redirects(&mut self, redirects: &[Redirect<'_>], scope: &Scope, state: &mut State) -> Redirected {
        let mut all = Redirected::default();
        for redirect in redirects {
            let Redirect { descriptor, operator, word } = redirect;
            let span = scope.locate(&word.span);
            if let Some(name) = descriptor.strip_prefix('{') {
                self.assign(name.trim_end_matches('}'), &String::from(text::NUMBER), &span, scope, state);
            }
            let input = match operator {
                Operator::Heredoc { expands, body } => {
                    let body = body.get().map_or("", |body| body);
                    let text = self.document(body, *expands, &span, scope, state);
                    Some((Source::Document, Content::Text(text)))
                }
                Operator::HereString => {
                    let text = format!("{}\n", self.unsplit(word, scope, state).text);
                    Some((Source::Document, Content::Text(text.into())))
                }
                _ => self.file_redirect(redirect, &mut all, scope, state),
            };
            if descriptor.bytes().all(|digit| digit == b'0') && input.is_some() {
                all.input = input;
            }
        }
        all
    }

    /// Returns what the descriptor then reads.
    fn file_redirect(
        &mut self,
        redirect: &Redirect<'_>,
        all: &mut Redirected,
        scope: &Scope,
        state: &mut State,
    ) -> Option<(Source, Content)> {
        use AccessKind::{Read, Write};
        let Redirect { descriptor, operator, word } = redirect;
        let kinds: &[AccessKind] = match operator {
            Operator::Read | Operator::CopyInput => &[Read],
            Operator::ReadWrite => &[Read, Write],
            _ => &[Write],
        };
        let copies = matches!(operator, Operator::CopyInput | Operator::CopyOutput);
        let mut source = Source::File;
        for mut file in self.expand(std::slice::from_ref(word), scope, state) {
            let number = file.text.trim_end_matches('-');
            let is_copy = copies && (number.is_empty() || text::is_number(number));
            let is_quiet = file.is("/dev/null") && *descriptor == "2";
            all.alters_output |= !is_quiet && (kinds != [Read] || !descriptor.is_empty());
            if is_copy || path::is_input(&file.text) || text::has_mark(&file.text, PIPE) {
                source = Source::Pipe;
            }
            let is_output = |number: &str| matches!(number.trim_start_matches('0'), "1" | "2");
            let sets_output = is_output(descriptor) || (descriptor.is_empty() && kinds == [Write]);
            let may_be_input = if is_copy { !number.is_empty() && !is_output(number) } else { kinds == [Read] };
            if sets_output && may_be_input {
                state.set(Fact::Setting, "outputs", "");
            }
            if kinds.contains(&Write) && state.may_reopen(&file.text) {
                file = file.with(ANY);
            }
            let first = all.accesses.len();
            if let Some(url) = socket(&file.text) {
                let target = if text::has_marks(&url) { Target::Unknown } else { Target::Literal(url) };
                all.accesses.push(Access::new(AccessKind::Fetch, target, file.span.clone()));
                self.report(text::display([&*file.text]), file.span, Nature::Program, state);
                source = Source::Pipe;
            } else if !is_copy && !path::is_stream(&file.text) {
                for &kind in kinds {
                    self.add_accesses(kind, &file, Depth::Shallow, &state.dirs, &mut all.accesses);
                }
            }
            for access in all.accesses.iter_mut().skip(first) {
                access.redirect = true;
            }
        }
        let may_be_read = kinds.contains(&Read) || !descriptor.is_empty();
        if may_be_read { Some((source, Content::Unknown)) } else { None }
    }

    /// Gives the redirects to the command at `place`, or to one of their own.
    pub(super) fn attach(&mut self, redirected: Redirected, place: Option<usize>, span: &Range<usize>, state: &State) {
        let mut accesses = redirected.accesses;
        let place = match (place, accesses.first()) {
            (Some(place), _) => place,
            (None, Some(first)) => {
                let symbol = if first.kind == AccessKind::Read { "<" } else { ">" };
                let file = match &first.target {
                    Target::Literal(path) | Target::Glob { pattern: path, .. } => path,
                    Target::Unknown => "…",
                };
                self.report(text::display([symbol, file]), span.clone(), Nature::Transparent, state)
            }
            (None, None) => return,
        };
        self.locate(place, span);
        if let Some(command) = self.commands.get_mut(place) {
            command.accesses.append(&mut accesses);
        }
    }

    /// Widens the span of the command at `place` from its words to all of its syntax.
    fn locate(&mut self, place: usize, span: &Range<usize>) {
        if let Some(command) = self.commands.get_mut(place) {
            command.span = span.clone();
        }
    }
}

/// Bash itself connects when it is redirected to `/dev/tcp/host/port`.
fn socket(path: &str) -> Option<String> {
    let (protocol, address) = path.strip_prefix("/dev/")?.split_once_byte(b'/')?;
    matches!(protocol, "tcp" | "udp").then(|| format!("{protocol}://{}", address.replacen('/', ":", 1)))
}
