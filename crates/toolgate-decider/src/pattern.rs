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
use std::rc::Rc;

use toolgate_protocol::{self as protocol, spelling};
use toolgate_shell::{Fit, Programs, RunPattern};

pub use self::argument::{ArgumentPath, Found};
pub use self::condition::{Comparison, Conditions, Operand, Test, number};
pub use self::path::PathPattern;
pub use self::segments::Segments;
pub use self::tool::{ToolPattern, Wildcard};
use self::url::UrlPattern;
use crate::digest::Hasher;
use crate::effect::{AnalysedCall, Effect, EffectKind};
use crate::path::fit;
use crate::source::{Fault, Span, Text};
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

    pub fn kind(&self) -> protocol::EffectKind {
        match self.shape {
            Shape::Tool(_) => protocol::EffectKind::Tool,
            Shape::Run(_) => protocol::EffectKind::Run,
            Shape::Read(_) => protocol::EffectKind::Read,
            Shape::Write(_) => protocol::EffectKind::Write,
            Shape::Fetch(_) => protocol::EffectKind::Fetch,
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

    /// For a path that begins at the workspace: what an effect in another checkout would be there.
    fn counterparts<'e>(&self, effect: &'e Effect) -> &'e [Effect] {
        let is_relative = !effect.counterparts.is_empty() && self.path().is_some_and(PathPattern::is_relative);
        if is_relative { &effect.counterparts } else { &[] }
    }

    /// Matches as a rule that loosens.
    pub fn admits(&self, call: &AnalysedCall<'_>, effect: &Effect) -> bool {
        match (&self.shape, &effect.kind) {
            (Shape::Tool(tool), EffectKind::Tool) => tool.admits(call.tool),
            (Shape::Run(run), EffectKind::Run) => call.effects.readable_command(effect).is_some_and(|command| {
                let same_path =
                    |pattern: &str, word: &str| operand::is_only(call.effects.world(), command, pattern, word);
                run.admits(command, &same_path) && call.effects.world().runs_in_workspace(command)
            }),
            (Shape::Read(path), EffectKind::Read(place) | EffectKind::MentionPath(place))
            | (Shape::Write(path), EffectKind::Write(place) | EffectKind::MentionPath(place)) => {
                path.admits(call.effects.world(), place)
            }
            (Shape::Fetch(url), EffectKind::Fetch(Some(address)) | EffectKind::MentionUrl(address)) => {
                url.admits(address)
            }
            _ => false,
        }
    }

    /// Matches as a rule that tightens.
    pub fn meets(&self, call: &AnalysedCall<'_>, effect: &Effect) -> Fit {
        match (&self.shape, &effect.kind) {
            (Shape::Tool(tool), EffectKind::Tool) => fit(tool.meets(call.tool)),
            (Shape::Tool(_), _) => Fit::No,
            (shape, EffectKind::Run) => match (shape, call.effects.readable_command(effect)) {
                (_, None) => Fit::Maybe,
                (Shape::Run(run), Some(command)) => {
                    run.meets(command, &|pattern, word| operand::may_be(call.effects.world(), command, pattern, word))
                }
                _ => Fit::No,
            },
            (Shape::Read(path), EffectKind::Read(place)) | (Shape::Write(path), EffectKind::Write(place)) => {
                path.meets(call.effects.world(), place)
            }
            (Shape::Read(path) | Shape::Write(path), EffectKind::MentionPath(place)) => {
                path.meets(call.effects.world(), place).min(Fit::Maybe)
            }
            (Shape::Fetch(url), EffectKind::Fetch(Some(address))) => url.meets(address),
            (Shape::Fetch(url), EffectKind::Fetch(None)) => Fit::Maybe.max(fit(url.is_everything())),
            (Shape::Fetch(url), EffectKind::MentionUrl(address)) => url.meets(address).min(Fit::Maybe),
            _ => Fit::No,
        }
    }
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

    /// Adds what tells it from other selectors, apart from its exceptions.
    pub fn identify(&self, hasher: &mut Hasher) {
        hasher.text(&self.pattern.text);
        self.when.identify(hasher);
    }

    /// Matches as a rule that loosens. Its exceptions tighten.
    pub fn admits(&self, call: &AnalysedCall<'_>, effect: &Effect) -> bool {
        let is_met = |exception: &Pattern| {
            let meets = |effect| exception.meets(call, effect) != Fit::No;
            meets(effect) || exception.counterparts(effect).iter().any(meets)
        };
        !effect.is_mention()
            && self.pattern.admits(call, effect)
            && !self.unless.iter().any(is_met)
            && self.when.admits(call.inputs)
    }

    /// Matches as a rule that tightens. Its exceptions loosen.
    pub fn meets(&self, call: &AnalysedCall<'_>, effect: &Effect) -> Fit {
        match self.meets_apart_from_conditions(call, effect) {
            Fit::No => Fit::No,
            fit => fit.min(self.when.meets(call.inputs)),
        }
    }

    pub fn meets_apart_from_conditions(&self, call: &AnalysedCall<'_>, effect: &Effect) -> Fit {
        let meets = |effect| match self.pattern.meets(call, effect) {
            Fit::No => Fit::No,
            _ if self.unless.iter().any(|exception| self.excuses(exception, call, effect)) => Fit::No,
            fit => fit,
        };
        self.pattern.counterparts(effect).iter().map(meets).fold(meets(effect), Fit::max)
    }

    fn excuses(&self, exception: &Pattern, call: &AnalysedCall<'_>, effect: &Effect) -> bool {
        let is_alike = exception.kind() == self.pattern.kind();
        match (self.pattern.path().zip(exception.path()), &effect.kind) {
            // Where the rule finds a name at any depth, so does its exception, within the workspace.
            (
                Some((rule, exception)),
                EffectKind::Read(place) | EffectKind::Write(place) | EffectKind::MentionPath(place),
            ) if is_alike && rule.floats() && exception.admits_at_any_depth(call.effects.world(), place) => true,
            // Under `run(*)`, a harmless wrapper stands or falls with what it runs.
            (_, EffectKind::Run)
                if is_alike && matches!(self.pattern.key(), Key::Program(None)) && call.effects.only_wraps(effect) =>
            {
                true
            }
            _ => exception.admits(call, effect),
        }
    }
}
