//! Patterns over effects.
//!
//! Each is matched in one of two ways. A rule that loosens `admits` only what is proven to fit. One
//! that tightens `meets` whatever fits, under any name, and answers `Maybe` where that cannot be known.

mod argument;
mod condition;
mod kind;
mod operand;
mod path;
mod segments;
mod selector;
mod sensitive;
mod tool;
mod url;

use std::borrow::Cow;

use toolgate_protocol::{self as protocol, spelling};
use toolgate_shell::{Consequence, Consequences, Fit, Programs, RunPattern};

pub use self::argument::{ArgumentPath, Found};
pub use self::condition::{Comparison, Conditions, Operand, Test, number};
pub use self::kind::KindPattern;
pub use self::path::PathPattern;
pub use self::segments::Segments;
pub use self::selector::Selector;
pub use self::sensitive::Sensitive;
pub use self::tool::{ToolPattern, Wildcard};
use self::url::UrlPattern;
use crate::effect::{AnalysedCall, Effect, EffectKind};
use crate::path::fit;
use crate::source::{Fault, Span, Text};
use crate::text::quote;

/// `tool(...)`, `run(...)`, `read(...)`, `write(...)`, `fetch(...)` or `does(...)`.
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
    Does(KindPattern),
    /// `write($whole_home)`: deleting all of the home folder.
    WholeHome,
}

/// Where a pattern is filed in an index: under a name, or among those that any name might match.
pub enum Key<'a> {
    Tool(Option<Cow<'a, str>>),
    Program(Option<&'a str>),
    Target,
    /// Any effect that has a kind.
    Kind,
}

impl Pattern {
    pub fn parse(written: &Text, programs: &Programs) -> Result<Self, Fault> {
        const KINDS: [&str; 6] = ["tool", "run", "read", "write", "fetch", "does"];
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
            "write" if inner == "$whole_home" => Ok(Shape::WholeHome),
            "write" => PathPattern::parse(inner).map(Shape::Write),
            "fetch" => UrlPattern::parse(inner).map(Shape::Fetch),
            "does" => KindPattern::parse(inner).map(Shape::Does),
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
            Shape::Run(_) | Shape::Does(_) => protocol::EffectKind::Run,
            Shape::Read(_) => protocol::EffectKind::Read,
            Shape::Write(_) | Shape::WholeHome => protocol::EffectKind::Write,
            Shape::Fetch(_) => protocol::EffectKind::Fetch,
        }
    }

    pub fn key(&self) -> Key<'_> {
        match &self.shape {
            Shape::Tool(tool) => Key::Tool(tool.index_key()),
            Shape::Run(run) => Key::Program(run.program()),
            Shape::Does(_) => Key::Kind,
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
            (Shape::Run(_), EffectKind::Run) => self.admits_command_of(call, effect),
            (Shape::Does(_), _) => !effect.kinds().is_empty() && self.vouches_for(call, effect).covers(effect.kinds()),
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

    /// Whether it is a `run` pattern that admits the command which causes an effect.
    fn admits_command_of(&self, call: &AnalysedCall<'_>, effect: &Effect) -> bool {
        let (Shape::Run(run), Some(command)) = (&self.shape, call.effects.readable_command(effect)) else {
            return false;
        };
        let world = call.effects.world();
        let same_path = |pattern: &str, word: &str| operand::is_only(world, command, pattern, word);
        run.admits(command, &same_path) && world.folders_of(command).iter().all(|folder| world.in_project(folder))
    }

    /// Whether it admits the command that causes an effect, or the one that runs the script which does.
    fn admits_cause_of(&self, call: &AnalysedCall<'_>, effect: &Effect) -> bool {
        let outer = effect.outer.and_then(|outer| call.effects.list.get(outer));
        (effect.is_operand && self.admits_command_of(call, effect))
            || outer.is_some_and(|it| self.admits_command_of(call, it))
    }

    /// The kind that it allows of an effect. Several `does` patterns may admit together what none does alone.
    pub fn vouches_for(&self, call: &AnalysedCall<'_>, effect: &Effect) -> Consequences {
        if let Shape::Does(does) = &self.shape { does.vouches_for(call.effects, effect) } else { Consequences::NONE }
    }

    /// Matches as a rule that tightens.
    pub fn meets(&self, call: &AnalysedCall<'_>, effect: &Effect) -> Fit {
        match (&self.shape, &effect.kind) {
            (Shape::Does(does), _) => does.meets(call.effects, effect),
            (Shape::WholeHome, EffectKind::Write(place)) => {
                fit(effect.does.has(Consequence::Destroy) && call.effects.world().is_whole_home(place))
            }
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
