//! Reduces a call to what it does: run, read, write, fetch. Rules and risk look only at this.

mod address;
mod arguments;
mod checkouts;
mod commands;
mod critical;
mod filter;
mod globs;
mod links;
mod patch;
mod path;
mod readings;
mod reduce;
mod spelling;
mod unicode;
mod world;

use std::cell::OnceCell;

use serde_json::Value;
use toolgate_protocol::{self as protocol, Amount, Call, Context, EffectKind, Risk};
use toolgate_shell::{Command, Nature};

pub use self::address::{Address, Destination};
pub use self::critical::is_named_by as names_critical_place;
pub use self::path::{Path, Place, Segment};
pub use self::spelling::Syntax;
pub use self::world::{LinkTrust, Surroundings, World};
use crate::pattern::{Inputs, ToolName};
use crate::text::quote;

/// The fact in which a host gives another name of the tool.
pub const ALIAS_FACT: &str = "toolgate.alias";

/// A call, and what it does.
pub struct Act<'a> {
    pub call: &'a Call,
    pub context: &'a Context,
    /// The first is the use of the tool itself, whose risk is the declared one.
    pub effects: Vec<Effect>,
    /// The highest risk of any effect.
    pub risk: Risk,
    /// The tool has a risk of its own, apart from its effects.
    has_own_risk: bool,
    pub requires_approval: bool,
    /// It is not known only to read.
    pub is_write: bool,
    pub cost: Amount,
    /// What is wrong with a described argument.
    pub invalid: Option<String>,
    surroundings: Surroundings<'a>,
    commands: Vec<Command>,
    /// What those commands write, which no listing holds yet.
    written: Vec<Path>,
    /// Most calls name no path, and never need this.
    world: OnceCell<World<'a>>,
    records_paths: bool,
}

pub struct Effect {
    pub what: What,
    pub risk: Risk,
    /// The command that causes it, as an index.
    pub command: Option<usize>,
    /// It comes from the command's own words rather than a redirect, so an allow on the command covers it.
    pub is_operand: bool,
    /// A description that can only tighten gave rise to it.
    only_tightens: bool,
    pub span: Option<(u32, u32)>,
    /// The index of the first effect of the same word. Of one word's readings, only one happens.
    pub word: usize,
    /// For a path in another checkout: the same effect in the workspace.
    pub counterparts: Vec<Effect>,
}

#[derive(Clone)]
pub enum What {
    Tool,
    Run,
    Read(Place),
    Write(Place),
    Fetch(Option<Address>),
    /// A word that a program might take for a path.
    MentionPath(Place),
    MentionUrl(Address),
}

impl Effect {
    pub fn is_mention(&self) -> bool {
        matches!(self.what, What::MentionPath(_) | What::MentionUrl(_))
    }

    /// Whether it is certain enough for a match on it to count in the agent's favour.
    pub fn may_loosen(&self) -> bool {
        !self.only_tightens && !self.is_mention()
    }

    /// Only a `write` allow that names the place covers such a write.
    pub fn is_critical_write(&self) -> bool {
        matches!(self.what, What::Write(_)) && self.risk == Risk::Critical
    }
}

impl<'a> Act<'a> {
    pub fn tool(&self) -> ToolName<'a> {
        let alias = self.call.facts.get(ALIAS_FACT).and_then(Value::as_str);
        ToolName { server: self.call.server.as_deref(), name: &self.call.tool, alias }
    }

    pub fn inputs(&self) -> Inputs<'a> {
        Inputs { args: &self.call.args, facts: &self.call.facts, vars: &self.context.vars }
    }

    pub fn world(&self) -> &World<'a> {
        self.world.get_or_init(|| World::new(self.surroundings, self.call, self.records_paths))
    }

    pub fn command(&self, effect: &Effect) -> Option<&Command> {
        self.commands.get(effect.command?)
    }

    /// The effect's command, unless what it runs cannot be seen.
    pub fn readable_command(&self, effect: &Effect) -> Option<&Command> {
        self.command(effect).filter(|command| command.nature != Nature::Opaque)
    }

    pub fn runs_commands(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect.what, What::Run))
    }

    /// Whether the effect does nothing by itself, as running `grep` does nothing beyond its reads.
    pub fn is_inert(&self, effect: &Effect) -> bool {
        match effect.what {
            What::Tool => !self.has_own_risk,
            What::Run => self.command(effect).is_some_and(|command| command.nature == Nature::Transparent),
            _ => effect.is_mention(),
        }
    }

    /// Whether the effect's command does nothing but run the next, as `timeout` does.
    pub fn only_wraps(&self, effect: &Effect) -> bool {
        let next = effect.command.and_then(|index| self.commands.get(index + 1));
        self.command(effect).zip(next).is_some_and(|(outer, inner)| {
            let holds = outer.span.start <= inner.span.start && inner.span.end <= outer.span.end;
            holds && self.is_inert(effect) && outer.accesses.iter().all(|access| access.redirect)
        })
    }

    /// The effect as answers show it.
    pub fn show(&self, effect: &Effect) -> protocol::Effect {
        let path = |place: &Place| place.resolved().map(|path| self.world().show(path));
        let (kind, target) = match &effect.what {
            What::Tool => (EffectKind::Tool, Some(self.tool().to_string())),
            What::Run => (EffectKind::Run, self.command(effect).map(|it| it.text.clone()).filter(|it| !it.is_empty())),
            What::Read(place) => (EffectKind::Read, path(place)),
            What::Write(place) => (EffectKind::Write, path(place)),
            What::Fetch(address) => (EffectKind::Fetch, address.as_ref().map(Address::show)),
            What::MentionPath(place) => (EffectKind::Mention, path(place)),
            What::MentionUrl(address) => (EffectKind::Mention, Some(address.show())),
        };
        protocol::Effect { kind, target, risk: effect.risk, span: effect.span }
    }

    /// The effect as the subject of a sentence.
    pub fn phrase(&self, effect: &Effect) -> String {
        let shown = self.show(effect);
        let (verb, unknown) = match shown.kind {
            EffectKind::Tool => ("Using", ""),
            EffectKind::Run => ("Running", "a command that cannot be read"),
            EffectKind::Read => ("Reading", "a path that cannot be known"),
            EffectKind::Write => ("Writing", "a path that cannot be known"),
            EffectKind::Fetch => ("Fetching", "a URL that cannot be known"),
            EffectKind::Mention => ("Handing a program", "a word that cannot be known"),
        };
        match shown.target {
            Some(target) => format!("{verb} `{}`", quote(&target)),
            None => format!("{verb} {unknown}"),
        }
    }
}
