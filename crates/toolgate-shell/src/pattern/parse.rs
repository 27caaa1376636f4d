//! From a pattern's text to its alternatives.

use super::Alternative;
use super::meet::WantedCall;
use super::word::PatternWord;
use crate::Programs;
use crate::call::Call;
use crate::search::Search;
use crate::syntax::{self, MAX_NODES, Parser, Part};
use crate::table::{Kind, ProgramSpec, Reader, Role};
use crate::text::{self, Arg, CLOSE, HOME, OPEN, QUOTES, STAR};
use crate::walk::{self, braces};

const MAX_ALTERNATIVES: usize = 256;

const MAX_WORDS: usize = 256;

/// The words of each choice among the pattern's braces.
pub(super) fn word_lists(text: &str) -> Result<Vec<Vec<Arg>>, String> {
    let text = text.trim();
    let words = Parser::new(text, 0, MAX_NODES).words().map_err(|_| unreadable(text))?;
    if words.is_empty() {
        return Err("name a program, as in `run(cargo test *)`".into());
    }
    if words.len() > MAX_WORDS || text::has_marks(text) {
        return Err(format!("a pattern is plain text of at most {MAX_WORDS} words"));
    }
    let mut alternatives: Vec<Vec<Arg>> = vec![Vec::new()];
    for word in &words {
        if let Some(plain) = word.as_plain().filter(|word| !word.is_empty()) {
            for alternative in &mut alternatives {
                alternative.push(Arg::new(plain, 0..0));
            }
            continue;
        }
        let written = text.get(word.span.clone()).unwrap_or_default();
        let choices = choices(&word.parts, written)?;
        if alternatives.len() * choices.len() > MAX_ALTERNATIVES {
            return Err(format!("`{text}` has more than {MAX_ALTERNATIVES} alternatives"));
        }
        let mut extended = Vec::new();
        for alternative in &alternatives {
            for choice in &choices {
                let mut longer = alternative.clone();
                if let Some(word) = choice {
                    longer.push(word.clone());
                }
                extended.push(longer);
            }
        }
        alternatives = extended;
    }
    Ok(alternatives)
}

impl Alternative {
    pub(super) fn new(mut args: Vec<Arg>, programs: &Programs) -> Result<Self, String> {
        let is_open = args.pop_if(|last| is_star(last)).is_some();
        let is_variable = |arg: &&Arg| arg.text.split_once_byte(b'=').is_some_and(|(name, _)| syntax::is_name(name));
        let variables = args.iter().take_while(is_variable).count();
        let mut words = Vec::with_capacity(args.len());
        for arg in &args {
            words.push(PatternWord::new(&arg.text)?);
        }
        if args.is_empty() && !is_open {
            return Err("one choice among the braces leaves the pattern empty".into());
        }
        let mut rest = args.split_off(variables);
        let mut chain = Vec::new();
        let mut admits_anything = is_open;
        while !rest.is_empty() {
            let (call, specs) = Call::read(rest, programs);
            rest = call.inner().to_vec();
            admits_anything = match free_code(&call, specs.leaf) {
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
                chain.push(WantedCall::new(&call)?);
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

fn free_code(call: &Call, leaf: &ProgramSpec) -> FreeCode {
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
        if word.is_empty() { None } else { Some(Arg::new(&braces::restore(&word), 0..0)) }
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
