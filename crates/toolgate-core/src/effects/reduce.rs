//! From a call and the descriptions of its tool to its effects and their risk.

use std::cell::OnceCell;

use toolgate_protocol::{Amount, Annotations, Call, Risk};
use toolgate_shell::AccessKind;

use super::{Act, Destination, Effect, Place, Surroundings, What, critical};
use crate::policy::Policy;
use crate::policy::tools::Description;

/// Past this many, the rest of a call counts as one command that cannot be read.
const MAX_EFFECTS: usize = 10_000;

/// Where the effects being added come from.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub command: Option<usize>,
    pub is_transparent: bool,
    pub is_operand: bool,
    pub only_tightens: bool,
    /// The effect is another reading of the word that gave rise to the one before it.
    pub is_alternative: bool,
    pub span: Option<(u32, u32)>,
}

impl Origin {
    pub fn alternative(self) -> Self {
        Self { is_alternative: true, ..self }
    }
}

impl<'a> Act<'a> {
    /// Reduces a call under the session's policy. The sub-agents' `own` profiles can only tighten.
    pub fn new(call: &'a Call, surroundings: Surroundings<'a>, own: &[&'a Policy], records_paths: bool) -> Self {
        let Surroundings { context, policy, .. } = surroundings;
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
            surroundings,
            commands: Vec::new(),
            written: Vec::new(),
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
        let has_effects = believed().any(Description::tells_effects);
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
        let trusted = &self.surroundings.policy.trusted_servers;
        self.call.server.as_ref().is_some_and(|server| trusted.iter().any(|it| it.matches(server)))
    }

    pub(super) fn fetch(&mut self, destination: Destination, origin: Origin) {
        match destination {
            Destination::Remote(address) => self.push(What::Fetch(Some(address)), Risk::Medium, origin),
            Destination::File(path) => self.touch(AccessKind::Read, self.world().locate(&path), origin),
            Destination::Unknown => self.push(What::Fetch(None), Risk::High, origin),
        }
    }

    /// Touches one of these places, and there is no telling which.
    pub(super) fn touch_one_of(&mut self, kind: AccessKind, places: Vec<Place>, mut origin: Origin) {
        for place in places {
            self.touch(kind, place, origin);
            origin = origin.alternative();
        }
    }

    pub(super) fn touch(&mut self, kind: AccessKind, place: Place, origin: Origin) {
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
        let counterparts = world.counterparts(&place).into_iter().map(|place| self.effect(what(place), risk, origin));
        let effect = Effect { counterparts: counterparts.collect(), ..self.effect(what(place), risk, origin) };
        self.add(effect);
    }

    pub(super) fn push(&mut self, what: What, risk: Risk, origin: Origin) {
        self.add(self.effect(what, risk, origin));
    }

    /// Whether the call has more effects than are kept, so that the rest need not be read.
    pub(super) fn is_overfull(&self) -> bool {
        self.effects.len() > MAX_EFFECTS
    }

    fn add(&mut self, effect: Effect) {
        match self.effects.len() {
            ..MAX_EFFECTS => self.effects.push(effect),
            MAX_EFFECTS => self.effects.push(self.effect(What::Run, Risk::Critical, Origin::default())),
            _ => {}
        }
    }

    fn effect(&self, what: What, risk: Risk, origin: Origin) -> Effect {
        let Origin { command, is_operand, only_tightens, span, .. } = origin;
        let word = match self.effects.last() {
            Some(previous) if origin.is_alternative => previous.word,
            _ => self.effects.len(),
        };
        Effect { what, risk, command, is_operand, only_tightens, span, word, counterparts: Vec::new() }
    }
}

fn claimed_risk(claims: &Annotations) -> Risk {
    match (claims.read_only, claims.destructive) {
        (Some(true), _) if claims.open_world != Some(true) => Risk::Low,
        (Some(true), _) | (_, Some(false)) => Risk::Medium,
        _ => Risk::High,
    }
}
