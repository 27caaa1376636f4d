//! `run(...)` patterns.

mod admit;
mod meet;
mod remember;
mod word;

use crate::call::Call;
use crate::search::Search;
use crate::syntax::{self, MAX_NODES, Parser, Part};
use crate::table::{Kind, Reader, Role, Spec};
use crate::text::{self, Arg, CLOSE, HOME, OPEN, QUOTES, STAR};
use crate::walk::{self, braces};
use crate::{Command, Nature, Programs};
use meet::Wanted;
use word::{SamePath, Word};

const MAX_FORMS: usize = 256;
const MAX_WORDS: usize = 256;

/// Whether a command meets a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It cannot.
    No,
    /// That depends on something that is known only when the line runs.
    Maybe,
    /// It does.
    Yes,
}

/// The text between `run(` and `)`.
///
/// Both ways of matching take `same_path(pattern_word, actual_word)`, the caller's comparison for
/// pattern words that hold a `/`. The first is in [`Glob`](crate::Glob) syntax, and the second is
/// a path to be resolved against [`Command::dirs`].
#[derive(Clone, Debug)]
pub struct RunPattern {
    /// One for each choice among its braces.
    forms: Vec<Form>,
}

#[derive(Clone, Debug)]
struct Form {
    /// The words as written, without a final `*`.
    words: Vec<Word>,
    /// Whether a final `*` admits more.
    is_open: bool,
    /// How many of the words are leading `NAME=value`.
    variables: usize,
    /// The program, and after a wrapper what that runs.
    chain: Vec<Wanted>,
    admits_anything: bool,
}

impl RunPattern {
    /// Reads a pattern. Quotes work as in a shell, and make a wildcard an ordinary character.
    ///
    /// # Errors
    /// An empty pattern, a malformed glob, or shell syntax beyond words and quotes.
    pub fn parse(text: &str, programs: &Programs) -> Result<Self, String> {
        let text = text.trim();
        let words = Parser::new(text, 0, MAX_NODES).words().map_err(|_| unreadable(text))?;
        if words.is_empty() {
            return Err("name a program, as in `run(cargo test *)`".into());
        }
        if words.len() > MAX_WORDS || text::has_marks(text) {
            return Err(format!("a pattern is plain text of at most {MAX_WORDS} words"));
        }
        let mut forms: Vec<Vec<Arg>> = vec![Vec::new()];
        for word in &words {
            if let Some(plain) = word.as_plain().filter(|word| !word.is_empty()) {
                for form in &mut forms {
                    form.push(Arg::new(plain, 0..0));
                }
                continue;
            }
            let written = text.get(word.span.clone()).unwrap_or_default();
            let choices = choices(&word.parts, written)?;
            if forms.len() * choices.len() > MAX_FORMS {
                return Err(format!("`{text}` has more than {MAX_FORMS} alternatives"));
            }
            let mut longer_forms = Vec::new();
            for form in &forms {
                for choice in &choices {
                    let mut longer = form.clone();
                    if let Some(word) = choice {
                        longer.push(word.clone());
                    }
                    longer_forms.push(longer);
                }
            }
            forms = longer_forms;
        }
        let mut pattern = Self { forms: Vec::with_capacity(forms.len()) };
        for words in forms {
            pattern.forms.push(Form::new(words, programs)?);
        }
        Ok(pattern)
    }

    /// Matches as a rule that loosens: just these words, under nothing harmful that the pattern
    /// does not spell. The caller checks that [`Command::dirs`] are in a workspace.
    pub fn admits(&self, command: &Command, same_path: &dyn Fn(&str, &str) -> bool) -> bool {
        command.nature != Nature::Opaque && self.forms.iter().any(|form| form.admits(command, same_path))
    }

    /// Matches as a rule that tightens: with any further words, in any spelling.
    pub fn meets(&self, command: &Command, same_path: &dyn Fn(&str, &str) -> bool) -> Fit {
        let mut best = if command.nature == Nature::Opaque { Fit::Maybe } else { Fit::No };
        for form in &self.forms {
            best = best.max(form.meets(command, same_path));
        }
        best
    }

    /// The key under which to index this pattern; see [`Command::programs`]. `None` if it may
    /// match more than one program.
    pub fn program(&self) -> Option<&str> {
        let (first, others) = self.forms.split_first()?;
        let key = first.key()?;
        if others.iter().all(|form| form.key() == Some(key)) { Some(key) } else { None }
    }

    /// Whether this admits arbitrary code, as `bash *`, `python *`, `xargs *` and `*` do.
    pub fn admits_anything(&self) -> bool {
        self.forms.iter().any(|form| form.admits_anything)
    }
}

impl Command {
    /// Every [`RunPattern::program`] under which a pattern may match this. `None` if any may.
    pub fn programs(&self) -> Option<Vec<&str>> {
        if self.nature == Nature::Opaque || self.shape.stands_for_unknown {
            return None;
        }
        let mut programs = Vec::with_capacity(1);
        for call in self.shape.own_calls() {
            programs.push(&*call.program);
        }
        for prefix in &self.shape.prelude {
            if let Some(wrapper) = &prefix.program {
                programs.push(wrapper);
            }
        }
        Some(programs)
    }
}

impl Form {
    /// The one program that this is about.
    fn key(&self) -> Option<&str> {
        if self.variables > 0 {
            return None;
        }
        self.chain.first()?.key()
    }

    fn new(mut args: Vec<Arg>, programs: &Programs) -> Result<Self, String> {
        let is_open = args.pop_if(|last| is_star(last)).is_some();
        let is_variable = |arg: &&Arg| arg.text.split_once_byte(b'=').is_some_and(|(name, _)| syntax::is_name(name));
        let variables = args.iter().take_while(is_variable).count();
        let mut words = Vec::with_capacity(args.len());
        for arg in &args {
            words.push(Word::new(&arg.text)?);
        }
        if args.is_empty() && !is_open {
            return Err("one choice among the braces leaves the pattern empty".into());
        }
        let mut rest = args.split_off(variables);
        let mut chain = Vec::new();
        let mut admits_anything = is_open;
        while !rest.is_empty() {
            let (call, entries) = Call::read(rest, programs);
            rest = call.inner().to_vec();
            admits_anything = match free_code(&call, entries.leaf) {
                FreeCode::Never => false,
                FreeCode::InFurtherWords => is_open,
                FreeCode::Always => true,
            };
            // `python -m pip` is `pip`.
            if let Some(module) = call.flags.last().filter(|flag| flag.roles.has(Role::Module))
                && let (Some(name), Some(first)) = (&module.value, rest.first_mut())
            {
                *first = name.clone();
            } else {
                if call.rest.is_some_and(|(_, role)| role == Role::Module) {
                    rest.clear();
                }
                chain.push(Wanted::new(&call)?);
            }
        }
        Ok(Self { words, is_open, variables, chain, admits_anything })
    }
}

/// When a pattern leaves it to the command which code is run.
enum FreeCode {
    Never,
    /// If a final `*` admits more words, as in `python *`.
    InFurtherWords,
    Always,
}

fn free_code(call: &Call, leaf: &Spec) -> FreeCode {
    if call.program.chars().eq([STAR]) {
        return if call.words.len() == 1 { FreeCode::Always } else { FreeCode::InFurtherWords };
    }
    if let Some(flag) = call.flags.iter().find(|flag| flag.roles.has(Role::Code)) {
        return match &flag.value {
            None => FreeCode::InFurtherWords,
            Some(code) if is_star(code) => FreeCode::Always,
            Some(_) => FreeCode::Never,
        };
    }
    if call.has_role(Role::Query) {
        return FreeCode::Never;
    }
    if leaf.operands.iter().any(|role| matches!(role, Role::Command | Role::Line)) {
        return FreeCode::InFurtherWords;
    }
    let runs_code = leaf.kind == Kind::Interpreter
        || matches!(leaf.reader, Some(Reader::Shell | Reader::ForeignShell | Reader::Awk))
        || matches!(&*call.program, "eval" | "source");
    if !runs_code {
        return FreeCode::Never;
    }
    match call.args().next() {
        None => FreeCode::InFurtherWords,
        Some(script) if is_star(script) || script.is("-") => FreeCode::Always,
        Some(_) => FreeCode::Never,
    }
}

fn is_star(arg: &Arg) -> bool {
    !arg.is("") && arg.text.chars().all(|c| c == STAR)
}

fn unreadable(text: &str) -> String {
    match text.chars().find(|c| ";&|<>()\n".contains(*c)) {
        Some(operator) if !text.contains(['\'', '"']) => format!(
            "`{}` is shell syntax, but a pattern names one command: each command in a line is \
             judged by itself. Write a rule for each, or quote the character",
            operator.escape_default()
        ),
        _ => format!("`{text}` has an unclosed quote, or shell syntax outside its quotes"),
    }
}

/// What one written word may be, after its braces. `None` is no word at all, as in `{,-f}`.
fn choices(parts: &[Part<'_>], written: &str) -> Result<Vec<Option<Arg>>, String> {
    let mut marked = String::new();
    flatten(parts, &mut marked).ok_or_else(|| {
        format!("`{written}` would be expanded by a shell; write `*` for any word, or put it in single quotes")
    })?;
    if marked.matches(OPEN).count() != marked.matches(CLOSE).count() {
        return Err(format!("the braces in `{written}` do not balance; quote one that is meant as text"));
    }
    let choices = braces::expand(&marked).filter(|all| !all.iter().any(|word| text::has_mark(word, text::NUMBER)));
    let choices = choices.ok_or_else(|| format!("`{written}` has too many alternatives"))?;
    let finish = |word: &String| {
        let word = match word.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{HOME}{rest}"),
            // The name of the `test` builtin.
            _ if word.chars().eq([text::CLASS]) => "[".to_owned(),
            _ => word.clone(),
        };
        (!word.is_empty()).then(|| Arg::new(&braces::restore(&word), 0..0))
    };
    Ok(choices.iter().map(finish).collect())
}

fn flatten(parts: &[Part<'_>], marked: &mut String) -> Option<()> {
    for part in parts {
        match part {
            Part::Bare(text) => marked.extend(walk::bare(text)),
            Part::Quoted(text) => {
                marked.push(QUOTES);
                marked.push_str(text);
            }
            Part::DoubleQuoted(parts) => {
                marked.push(QUOTES);
                flatten(parts, marked)?;
            }
            Part::Variable("HOME") => marked.push(HOME),
            _ => return None,
        }
    }
    Some(())
}
