//! Patterns over effects.
//!
//! Each is matched in one of two ways. A rule that loosens `admits` only what is proven to fit. One
//! that tightens `meets` whatever fits, under any name, and answers `Maybe` where that cannot be known.

mod argument;
mod condition;
mod operand;
mod path;
mod segments;
mod tool;
mod url;

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use toolgate_protocol::{EffectKind, spelling};
use toolgate_shell::{Fit, Programs, RunPattern};

pub use self::argument::{ArgumentPath, Found, Inputs};
pub use self::condition::{Conditions, number};
pub use self::path::PathPattern;
pub use self::tool::{ToolName, ToolPattern, Wildcard};
use self::url::UrlPattern;
use crate::effects::{Act, Effect, What};
use crate::policy::document::Text;
use crate::policy::files::{Fault, Span};
use crate::text::quote;

/// `tool(...)`, `run(...)`, `read(...)`, `write(...)` or `fetch(...)`.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    pub span: Span,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Tool(ToolPattern),
    Run(RunPattern),
    Read(PathPattern),
    Write(PathPattern),
    Fetch(UrlPattern),
}

/// Where a pattern is filed in an index: under a name, or among those that any name might match.
pub enum Key<'a> {
    Tool(Option<Cow<'a, str>>),
    Program(Option<&'a str>),
    Target,
}

impl Pattern {
    pub fn parse(written: &Text, programs: &Programs) -> Result<Self, Fault> {
        const KINDS: [&str; 5] = ["tool", "run", "read", "write", "fetch"];
        let (text, span) = (written.value.trim(), written.span);
        let fault = |message: &str| Fault::new(span, format!("`{}` is not a pattern: {message}", quote(text)));
        let Some((kind, rest)) = text.split_once('(') else {
            let hint = format!("For a tool, write `tool({0})`; for a command, `run({0})`.", quote(text));
            return Err(fault("it does not say what it matches").hint(hint));
        };
        let Some(inner) = rest.strip_suffix(')').map(str::trim) else {
            return Err(fault("the `)` is missing").hint("In YAML, quote a pattern that holds a comma or a `#`."));
        };
        let shape = match kind {
            _ if inner.is_empty() => Err("it is empty; `*` matches anything".into()),
            "tool" => ToolPattern::new(inner).map(Shape::Tool),
            "run" => RunPattern::parse(inner, programs).map(Shape::Run),
            "read" => PathPattern::parse(inner).map(Shape::Read),
            "write" => PathPattern::parse(inner).map(Shape::Write),
            "fetch" => UrlPattern::parse(inner).map(Shape::Fetch),
            _ => return Err(fault("its kind is unknown").hint(spelling::hint(kind, &KINDS))),
        };
        Ok(Self { text: text.into(), span, shape: shape.map_err(|why| fault(&why))? })
    }

    /// A pattern that comes from an event, and so has no place in a file.
    pub fn from_text(text: &str, programs: &Programs) -> Result<Self, Fault> {
        Self::parse(&Text { value: text.into(), span: Span::default() }, programs)
    }

    pub fn kind(&self) -> EffectKind {
        match self.shape {
            Shape::Tool(_) => EffectKind::Tool,
            Shape::Run(_) => EffectKind::Run,
            Shape::Read(_) => EffectKind::Read,
            Shape::Write(_) => EffectKind::Write,
            Shape::Fetch(_) => EffectKind::Fetch,
        }
    }

    pub fn key(&self) -> Key<'_> {
        match &self.shape {
            Shape::Tool(tool) => Key::Tool(tool.index_key()),
            Shape::Run(run) => Key::Program(run.program()),
            _ => Key::Target,
        }
    }

    pub fn tool(&self) -> Option<&ToolPattern> {
        if let Shape::Tool(tool) = &self.shape { Some(tool) } else { None }
    }

    pub fn path(&self) -> Option<&PathPattern> {
        if let Shape::Read(path) | Shape::Write(path) = &self.shape { Some(path) } else { None }
    }

    /// The effect, and for a path that begins at the workspace, what it would be there if it is in another checkout.
    fn subjects<'e>(&self, effect: &'e Effect) -> impl Iterator<Item = &'e Effect> + use<'e> {
        let is_relative = !effect.counterparts.is_empty() && self.path().is_some_and(PathPattern::is_relative);
        let counterparts = if is_relative { effect.counterparts.as_slice() } else { &[] };
        [effect].into_iter().chain(counterparts)
    }

    /// Matches as a rule that loosens.
    pub fn admits(&self, act: &Act<'_>, effect: &Effect) -> bool {
        match (&self.shape, &effect.what) {
            (Shape::Tool(tool), What::Tool) => tool.admits(act.tool()),
            (Shape::Run(run), What::Run) => act.readable_command(effect).is_some_and(|command| {
                let same_path = |pattern: &str, word: &str| operand::is_only(act.world(), command, pattern, word);
                run.admits(command, &same_path) && act.world().runs_in_workspace(command)
            }),
            (Shape::Read(path), What::Read(place) | What::MentionPath(place))
            | (Shape::Write(path), What::Write(place) | What::MentionPath(place)) => path.admits(act.world(), place),
            (Shape::Fetch(url), What::Fetch(Some(address)) | What::MentionUrl(address)) => url.admits(address),
            _ => false,
        }
    }

    /// Matches as a rule that tightens.
    pub fn meets(&self, act: &Act<'_>, effect: &Effect) -> Fit {
        match (&self.shape, &effect.what) {
            (Shape::Tool(tool), What::Tool) => fit(tool.meets(act.tool())),
            (Shape::Tool(_), _) => Fit::No,
            (shape, What::Run) => match (shape, act.readable_command(effect)) {
                (_, None) => Fit::Maybe,
                (Shape::Run(run), Some(command)) => {
                    run.meets(command, &|pattern, word| operand::may_be(act.world(), command, pattern, word))
                }
                _ => Fit::No,
            },
            (Shape::Read(path), What::Read(place)) | (Shape::Write(path), What::Write(place)) => {
                path.meets(act.world(), place)
            }
            (Shape::Read(path) | Shape::Write(path), What::MentionPath(place)) => {
                path.meets(act.world(), place).min(Fit::Maybe)
            }
            (Shape::Fetch(url), What::Fetch(Some(address))) => url.meets(address),
            (Shape::Fetch(url), What::Fetch(None)) => Fit::Maybe.max(fit(url.is_everything())),
            (Shape::Fetch(url), What::MentionUrl(address)) => url.meets(address).min(Fit::Maybe),
            _ => Fit::No,
        }
    }
}

pub fn fit(matches: bool) -> Fit {
    if matches { Fit::Yes } else { Fit::No }
}

/// A pattern with its exceptions and conditions.
#[derive(Clone, Debug)]
pub struct Selector {
    pub pattern: Pattern,
    pub unless: Rc<[Pattern]>,
    pub when: Conditions,
}

impl Selector {
    pub fn is_bare(&self) -> bool {
        self.unless.is_empty() && self.when.is_empty()
    }

    /// Matches as a rule that loosens. Its exceptions tighten.
    pub fn admits(&self, act: &Act<'_>, effect: &Effect) -> bool {
        let is_met = |exception: &Pattern| exception.subjects(effect).any(|it| exception.meets(act, it) != Fit::No);
        !effect.is_mention()
            && self.pattern.admits(act, effect)
            && !self.unless.iter().any(is_met)
            && self.when.admits(act.inputs())
    }

    /// Matches as a rule that tightens. Its exceptions loosen.
    pub fn meets(&self, act: &Act<'_>, effect: &Effect) -> Fit {
        match self.meets_apart_from_conditions(act, effect) {
            Fit::No => Fit::No,
            fit => fit.min(self.when.meets(act.inputs())),
        }
    }

    pub fn meets_apart_from_conditions(&self, act: &Act<'_>, effect: &Effect) -> Fit {
        let meets = |effect| match self.pattern.meets(act, effect) {
            Fit::No => Fit::No,
            _ if self.unless.iter().any(|exception| self.excuses(exception, act, effect)) => Fit::No,
            fit => fit,
        };
        self.pattern.subjects(effect).map(meets).max().unwrap_or(Fit::No)
    }

    fn excuses(&self, exception: &Pattern, act: &Act<'_>, effect: &Effect) -> bool {
        let is_alike = exception.kind() == self.pattern.kind();
        match (self.pattern.path().zip(exception.path()), &effect.what) {
            // Where the rule finds a name at any depth, so does its exception, within the workspace.
            (Some((rule, exception)), What::Read(place) | What::Write(place) | What::MentionPath(place))
                if is_alike && rule.floats() && exception.admits_at_any_depth(act.world(), place) =>
            {
                true
            }
            // Under `run(*)`, a harmless wrapper stands or falls with what it runs.
            (_, What::Run)
                if is_alike && matches!(self.pattern.key(), Key::Program(None)) && act.only_wraps(effect) =>
            {
                true
            }
            _ => exception.admits(act, effect),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pattern.text)?;
        if !self.when.is_empty() {
            write!(f, " when {}", self.when)?;
        }
        Ok(())
    }
}
