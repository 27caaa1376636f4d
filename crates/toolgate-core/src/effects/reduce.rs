//! From a call and the descriptions of its tool to its effects and their risk.

use std::cell::OnceCell;

use serde_json::Value;
use toolgate_protocol::{Amount, Annotations, Call, Context, Risk};
use toolgate_shell::{Access, AccessKind, Input, Nature, Target};

use super::{Act, Destination, Effect, Place, What, critical, patch};
use crate::pattern::ArgumentPath;
use crate::policy::Policy;
use crate::policy::tools::{Argument, Description, Use};

/// Past this many, the rest of a call counts as one command that cannot be read.
const MOST_EFFECTS: usize = 10_000;

/// Where the effects being added come from.
#[derive(Clone, Copy, Default)]
struct Origin {
    command: Option<usize>,
    is_transparent: bool,
    is_operand: bool,
    only_tightens: bool,
    span: Option<(u32, u32)>,
}

impl<'a> Act<'a> {
    /// Reduces a call under the session's `policy`. The sub-agents' `own` profiles can only tighten.
    pub fn new(
        call: &'a Call,
        context: &'a Context,
        policy: &'a Policy,
        own: &[&'a Policy],
        records_paths: bool,
    ) -> Self {
        let mut act = Self {
            call,
            context,
            effects: Vec::new(),
            risk: Risk::Low,
            has_own_risk: true,
            requires_approval: call.requires_approval,
            is_write: false,
            cost: Amount::ZERO,
            invalid: None,
            policy,
            commands: Vec::new(),
            world: OnceCell::new(),
            records_paths,
        };
        let (mut descriptions, mut others) = (Vec::new(), Vec::new());
        for (index, describer) in [policy].iter().chain(own).enumerate() {
            for table in &describer.tools {
                table.describe(act.tool(), act.inputs(), &mut |it, may_loosen| {
                    if may_loosen && index == 0 { descriptions.push((it, true)) } else { others.push((it, false)) }
                });
            }
        }
        descriptions.append(&mut others);
        let believed =
            || descriptions.iter().filter(|(_, may_loosen)| *may_loosen).map(|(description, _)| *description);
        let all = || descriptions.iter().map(|(description, _)| *description);
        let claims = call.annotations.as_ref().filter(|_| act.trusts_server());

        let undescribed = (!believed().any(Description::tells_risk))
            .then(|| call.risk.or(claims.map(claimed_risk)).unwrap_or(Risk::High));
        let declared = all().filter_map(|it| it.risk).chain(call.risk).chain(undescribed).max();
        act.push(What::Tool, declared.unwrap_or(Risk::Low), Origin::default());
        act.has_own_risk = declared.is_some();
        act.apply_all(&descriptions);
        act.requires_approval |= all().any(|it| it.requires_approval);
        act.cost = all().filter_map(|it| it.cost).max().unwrap_or_default();
        act.risk = act.effects.iter().map(|effect| effect.risk).max().unwrap_or(Risk::High);

        let said_to_write = call.is_write == Some(true) || all().any(|it| it.is_write == Some(true));
        let said_to_read = believed().any(|it| it.is_write == Some(false));
        let has_effects = believed().any(|it| !it.arguments.is_empty());
        let is_vouched_for = call.is_write == Some(false) || claims.is_some_and(|it| it.read_only == Some(true));
        let changes = |effect: &Effect| match effect.what {
            What::Write(_) => true,
            What::Run => !act.is_inert(effect),
            What::Fetch(_) => !said_to_read,
            _ => false,
        };
        act.is_write =
            said_to_write || act.effects.iter().any(changes) || !(said_to_read || has_effects || is_vouched_for);
        act
    }

    fn trusts_server(&self) -> bool {
        self.call.server.as_ref().is_some_and(|server| self.policy.trusted_servers.iter().any(|it| it.matches(server)))
    }

    /// Layers often describe a tool alike, and what it does must count once. Those that may loosen come first.
    fn apply_all(&mut self, descriptions: &[(&Description, bool)]) {
        let mut moves = descriptions.iter().filter_map(|&(it, may_loosen)| Some((it.cwd.as_ref()?, it, may_loosen)));
        if let Some((argument, description, may_loosen)) = moves.next() {
            self.enter(argument, description, Origin { only_tightens: !may_loosen, ..Origin::default() });
        }
        for (index, &(description, may_loosen)) in descriptions.iter().enumerate() {
            let is_new =
                |argument: &&Argument| !descriptions.iter().take(index).any(|(it, _)| it.covers(argument, description));
            for argument in description.arguments.iter().filter(is_new) {
                self.apply(argument, description, Origin { only_tightens: !may_loosen, ..Origin::default() });
            }
        }
    }

    fn enter(&mut self, argument: &ArgumentPath, description: &Description, origin: Origin) {
        match argument.get(self.inputs()) {
            None | Some(Value::Null) => {}
            // Such a description must not move a call into the workspace, so it adds a read instead.
            Some(Value::String(directory)) if origin.only_tightens => {
                self.operand(Use::Reads, directory, description, origin)
            }
            Some(Value::String(directory)) => {
                self.world();
                self.world.get_mut().into_iter().for_each(|world| world.enter(directory));
            }
            Some(_) => self.invalid = Some(format!("`{argument}` has to be a path")),
        }
    }

    fn apply(&mut self, argument: &Argument, description: &Description, origin: Origin) {
        let Argument { usage, path, optional } = argument;
        let value = path.get(self.inputs()).filter(|value| !value.is_null());
        let words: Option<Vec<&str>> = match value {
            None if *optional => Some(if *usage == Use::Reads { vec!["."] } else { Vec::new() }),
            Some(Value::String(text)) => Some(vec![text]),
            Some(Value::Array(items)) => items.iter().map(Value::as_str).collect(),
            _ => None,
        };
        let Some(words) = words else {
            let fault = if value.is_some() { "has to be a string or a list of strings" } else { "is missing" };
            self.invalid = Some(format!("`{path}` {fault}"));
            return;
        };
        match (usage, value) {
            (Use::Runs, None) => {}
            (Use::Runs, _) if !description.is_bash => self.push(What::Run, Risk::High, origin),
            (Use::Runs, Some(Value::String(line))) => self.run(Input::Line(line), origin),
            (Use::Runs, _) => self.run(Input::Words(&words), origin),
            _ => words.iter().take(MOST_EFFECTS).for_each(|word| self.operand(*usage, word, description, origin)),
        }
    }

    fn operand(&mut self, usage: Use, text: &str, description: &Description, origin: Origin) {
        let locate = |act: &Self, text: &str| {
            let place = match text
                .get(..5)
                .filter(|scheme| scheme.eq_ignore_ascii_case("file:"))
                .map(|_| Destination::of(text))
            {
                Some(Destination::File(path)) => act.world().locate(&path),
                // The tool may expand a variable or trim a space where we cannot see.
                None if !begins_with_variable(text) && text == text.trim() => act.world().locate(text),
                _ => Place::default(),
            };
            Place { recursive: description.recursive, ..place }
        };
        match usage {
            Use::Fetches => self.fetch(Destination::of(text), origin),
            Use::Reads => self.touch(AccessKind::Read, locate(self, text), origin),
            Use::Patches => {
                for file in patch::files(text).into_iter().take(MOST_EFFECTS) {
                    self.touch(AccessKind::Write, file.map(|it| locate(self, it)).unwrap_or_default(), origin);
                }
            }
            // Nothing says that a tool's recursive write is no delete.
            Use::Writes | Use::Runs => self.touch(AccessKind::Delete, locate(self, text), origin),
        }
    }

    fn run(&mut self, input: Input<'_>, origin: Origin) {
        let span =
            |range: &std::ops::Range<usize>| (!range.is_empty()).then_some((range.start as u32, range.end as u32));
        for command in toolgate_shell::analyse(input, &self.policy.programs) {
            let origin = Origin {
                command: Some(self.commands.len()),
                span: span(&command.span),
                is_transparent: command.nature == Nature::Transparent,
                ..origin
            };
            let risk = match command.nature {
                Nature::Transparent => Risk::Low,
                Nature::Program | Nature::Opaque => Risk::High,
                Nature::Critical => Risk::Critical,
            };
            self.push(What::Run, risk, origin);
            for access in &command.accesses {
                self.access(access, Origin { is_operand: !access.redirect, span: span(&access.span), ..origin });
            }
            if self.records_paths {
                self.world().runs_in_workspace(&command);
            }
            self.commands.push(command);
        }
    }

    fn access(&mut self, access: &Access, origin: Origin) {
        let destination = match (&access.target, access.kind) {
            (Target::Literal(url), AccessKind::Fetch) => Some(Destination::of(url)),
            (_, AccessKind::Fetch) => Some(Destination::Unknown),
            (Target::Literal(word), AccessKind::Mention) => mentioned_url(word),
            _ => None,
        };
        match (destination, access.kind) {
            (Some(Destination::Remote(address)), AccessKind::Mention) => {
                self.push(What::MentionUrl(address), Risk::Low, origin)
            }
            (Some(Destination::File(path)), AccessKind::Mention) => {
                self.touch(access.kind, self.world().locate(&path), origin)
            }
            (Some(destination), AccessKind::Fetch) => self.fetch(destination, origin),
            _ => {
                // A write may make files that do not exist yet, and `rm -r *` empties a folder whatever is in it.
                let expand =
                    access.kind != AccessKind::Write && !(access.kind == AccessKind::Delete && access.recursive);
                for place in self.world().targets(&access.target, expand) {
                    self.touch(access.kind, Place { recursive: access.recursive, ..place }, origin);
                }
            }
        }
    }

    fn fetch(&mut self, destination: Destination, origin: Origin) {
        match destination {
            Destination::Remote(address) => self.push(What::Fetch(Some(address)), Risk::Medium, origin),
            Destination::File(path) => self.touch(AccessKind::Read, self.world().locate(&path), origin),
            Destination::Unknown => self.push(What::Fetch(None), Risk::High, origin),
        }
    }

    fn touch(&mut self, kind: AccessKind, place: Place, origin: Origin) {
        let world = self.world();
        let risk = |inside| if world.in_workspace(&place) { inside } else { Risk::High };
        let (risk, what): (_, fn(Place) -> What) = match kind {
            // `cp .bashrc ~` mentions the file that it makes if its destination is a folder.
            AccessKind::Mention if !(origin.is_transparent && critical::is_sensitive(world, &place)) => {
                (Risk::Low, What::MentionPath)
            }
            AccessKind::Read | AccessKind::Fetch => (risk(Risk::Low), What::Read),
            AccessKind::Delete if critical::is_wipe(world, &place) => (Risk::Critical, What::Write),
            _ if critical::is_sensitive(world, &place) => (Risk::Critical, What::Write),
            _ => (risk(Risk::Medium), What::Write),
        };
        self.push(what(place), risk, origin);
    }

    fn push(&mut self, what: What, risk: Risk, origin: Origin) {
        let (what, risk, origin) = match self.effects.len() {
            ..MOST_EFFECTS => (what, risk, origin),
            MOST_EFFECTS => (What::Run, Risk::Critical, Origin::default()),
            _ => return,
        };
        let Origin { command, is_operand, only_tightens, span, .. } = origin;
        self.effects.push(Effect { what, risk, command, is_operand, only_tightens, span });
    }
}

fn begins_with_variable(path: &str) -> bool {
    path.strip_prefix(['$', '%'])
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '{') || rest.starts_with("env:"))
}

/// The URL in a word. After a `cd` the word comes joined to a directory, so the scheme may not lead.
fn mentioned_url(word: &str) -> Option<Destination> {
    let (before, _) = word.split_once("://")?;
    let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
    Some(Destination::of(word.get(before.len() - scheme.len()..)?))
}

fn claimed_risk(claims: &Annotations) -> Risk {
    match (claims.read_only, claims.destructive) {
        (Some(true), _) if claims.open_world != Some(true) => Risk::Low,
        (Some(true), _) | (_, Some(false)) => Risk::Medium,
        _ => Risk::High,
    }
}
