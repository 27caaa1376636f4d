//! The approval gate: the only stage that can allow, and the only one where allow rules and grants act.

use toolgate_protocol::{ROOT, Risk, Verdict};
use toolgate_shell::{Consequence, Consequences, Fit};

use super::case::Case;
use super::finding::{Cause, Finding};
use super::marks;
use crate::analyse::names_critical_place;
use crate::effect::{Effect, EffectKind, Effects, ToolName};
use crate::path::{Place, Zone};
use crate::pattern::{Pattern, Shape};
use crate::policy::Policy;
use crate::policy::gate::Gate;
use crate::state::Agent;

/// `offered` are patterns to try as if they were granted.
pub fn judge<'a>(case: &Case<'a>, offered: &'a [Pattern], found: &mut Vec<Finding<'a>>) {
    for (owner, policy) in case.lineage.policies() {
        // A sub-agent's profile that only adds a rule or a limit leaves the gate to its ancestors.
        let has_gate = policy.stated.auto_approve.is_some() || policy.stated.risk_threshold.is_some();
        if !has_gate && !owner.is_root() {
            continue;
        }
        found.push(match by_settings(&policy.gate, case.call.tool) {
            Some((verdict, cause)) => Finding::new(verdict, cause, &owner.id),
            None => by_effects(case, owner, policy, offered),
        });
    }
}

/// What a gate alone says of a tool, outside any session.
pub fn query(gate: &Gate, tool: ToolName<'_>, risk: Risk, is_flagged: bool) -> Finding<'static> {
    let (verdict, cause) = match by_settings(gate, tool) {
        Some(settled) => settled,
        None if is_flagged => (Verdict::Ask, Cause::Flagged),
        None => by_risk(gate, risk, None),
    };
    Finding::new(verdict, cause, ROOT)
}

/// The answer that the settings give for a tool, whatever the call does.
fn by_settings(gate: &Gate, tool: ToolName<'_>) -> Option<(Verdict, Cause<'static>)> {
    if gate.auto_approve {
        Some((Verdict::Allow, Cause::AutoApproved))
    } else if gate.denies(tool) {
        Some((Verdict::Deny, Cause::Overridden))
    } else if gate.always_allows(tool) {
        Some((Verdict::Allow, Cause::Overridden))
    } else {
        None
    }
}

fn by_risk(gate: &Gate, risk: Risk, effect: Option<usize>) -> (Verdict, Cause<'static>) {
    if risk >= gate.threshold {
        (Verdict::Ask, Cause::Risky { risk, effect })
    } else {
        (Verdict::Allow, Cause::BelowThreshold)
    }
}

/// An allow rule or a grant that matches.
#[derive(Clone, Copy)]
struct Cover<'a> {
    is_grant: bool,
    id: Option<&'a str>,
    pattern: &'a Pattern,
}

impl Cover<'_> {
    fn rank(&self) -> (bool, &str, Option<&str>) {
        (self.is_grant, &self.pattern.text, self.id)
    }

    /// Of two, the one to name: a rule before a grant, and then by text, so that order never shows.
    fn preferred_to(self, other: Option<Self>) -> Self {
        match other {
            Some(other) if other.rank() <= self.rank() => other,
            _ => self,
        }
    }
}

fn by_effects<'a>(case: &Case<'a>, owner: &'a Agent, policy: &'a Policy, offered: &'a [Pattern]) -> Finding<'a> {
    let effects = case.call.effects;
    let mut named_cover = None;
    let mut uncovered = Vec::new();
    let mut riskiest: Option<(usize, &Effect)> = None;
    let mut is_tool_allowed = false;
    let mut allowed_command = None;
    // The tool or the latest command, if its kinds are allowed.
    let mut allowed_by_kind = None;
    for (index, effect) in effects.list.iter().enumerate().filter(|(_, effect)| !effect.is_mention()) {
        if let Some(cover) = cover(case, owner, policy, offered, effect) {
            match effect.kind {
                EffectKind::Tool | EffectKind::Run if matches!(cover.pattern.shape, Shape::Does(_)) => {
                    allowed_by_kind = Some(effect);
                }
                EffectKind::Tool => is_tool_allowed = true,
                EffectKind::Run => allowed_command = effect.command,
                _ => {}
            }
            if effect.may_loosen() {
                named_cover = Some(cover.preferred_to(named_cover));
            }
            continue;
        }
        let is_flagged = matches!(effect.kind, EffectKind::Tool) && effects.requires_approval;
        let needs_cover = is_flagged || (effect.risk >= policy.gate.threshold && !effects.is_inert(effect));
        let inherits_cover = is_tool_allowed
            || (effect.is_operand && effect.command == allowed_command)
            || allowed_by_kind.is_some_and(|allowed| goes_with_kind(effects, allowed, effect));
        if needs_cover && (!inherits_cover || effect.is_critical_write()) {
            uncovered.push(index);
            let weight = |effect: &Effect| {
                (effect.risk, effect.kinds().grave().worst(), effect.kinds().covers(Consequences::UNKNOWN))
            };
            if riskiest.is_none_or(|(_, worst)| weight(effect) > weight(worst)) {
                riskiest = Some((index, effect));
            }
        }
    }
    let (verdict, cause) = match (named_cover, riskiest) {
        _ if effects.requires_approval && !is_tool_allowed => (Verdict::Ask, Cause::Flagged),
        (Some(Cover { is_grant: true, pattern, .. }), None) => (Verdict::Allow, Cause::Grant(pattern)),
        (Some(Cover { is_grant: false, pattern, id }), None) => (Verdict::Allow, Cause::AllowRule { pattern, id }),
        (_, Some((index, effect))) => by_risk(&policy.gate, effect.risk, Some(index)),
        (None, None) => by_risk(&policy.gate, effects.risk, None),
    };
    Finding { verdict, cause, owner: &owner.id, parts: uncovered, role: None }
}

/// Whether allowing a tool or a command by its kinds covers one of its effects. It says nothing of other places.
pub(super) fn goes_with_kind(effects: &Effects, allowed: &Effect, effect: &Effect) -> bool {
    let is_its_own = effect.command == allowed.command && (effect.is_operand || effect.command.is_none());
    let world = effects.world();
    let is_in_place = match &effect.kind {
        EffectKind::Read(place) => world.is_for_work(place),
        // A new worktree or clone goes beside the workspace.
        EffectKind::Write(place) if effect.spares_contents && allowed.does.has(Consequence::Record) => {
            world.is_for_work(place)
                || place.resolved().is_some_and(|path| world.in_zone(Zone::Neighbours, path).is_some())
        }
        EffectKind::Write(place) => world.is_for_work(place) && allowed.does != Consequence::Query.into(),
        kind => matches!(kind, EffectKind::Fetch(_)),
    };
    is_its_own && is_in_place && effect.does.is_empty()
}

fn cover<'a>(
    case: &Case<'a>,
    owner: &Agent,
    policy: &'a Policy,
    offered: &'a [Pattern],
    effect: &Effect,
) -> Option<Cover<'a>> {
    let call = &case.call;
    let suffices = |pattern: &Pattern| {
        !effect.is_critical_write()
            || pattern.path().is_some_and(|path| names_critical_place(call.effects.world(), path))
    };
    let mut best = None;
    let mut by_kinds = KindCover::default();
    policy.loosening.candidates(call, effect, &mut |_, rule| {
        let pattern = &rule.selector.pattern;
        let marks_agree = || marks::raised(case, owner, policy, rule, effect).all(|raised| raised == Fit::No);
        let cover = Cover { is_grant: false, id: rule.id.as_deref(), pattern };
        if matches!(pattern.shape, Shape::Does(_)) {
            let kind = rule.selector.vouches_for(call, effect);
            if !kind.is_empty() && marks_agree() && suffices(pattern) {
                by_kinds.add(kind, cover);
            }
        } else if rule.selector.admits(call, effect) && marks_agree() && suffices(pattern) {
            best = Some(cover.preferred_to(best));
        }
    });
    let grants = || case.state.grants.live(case.state.clock()).filter_map(|it| it.pattern.as_ref()).chain(offered);
    // To build in a folder is to write there.
    let may_write_in = |folder: &Place| {
        let allows = policy.loosening.iter().filter(|rule| rule.is_unconditional()).map(|rule| &rule.selector.pattern);
        let admits =
            |it: &Pattern| matches!(&it.shape, Shape::Write(path) if path.admits(call.effects.world(), folder));
        allows.chain(grants()).any(admits)
    };
    let is_in_place = |_: &Cover<'_>| call.effects.other_folders(effect).iter().all(may_write_in);
    if let Some(cover) = best.or_else(|| by_kinds.of(effect).filter(is_in_place)) {
        return Some(cover);
    }
    for pattern in grants() {
        let (cover, kind) = (Cover { is_grant: true, id: None, pattern }, pattern.vouches_for(call, effect));
        if !kind.is_empty() && suffices(pattern) {
            by_kinds.add(kind, cover);
        } else if pattern.admits(call, effect) && suffices(pattern) {
            return Some(cover);
        }
    }
    by_kinds.of(effect).filter(is_in_place)
}

/// The `does` patterns that allow some of an effect's kinds.
#[derive(Default)]
struct KindCover<'a> {
    kinds: Consequences,
    named: Option<Cover<'a>>,
}

impl<'a> KindCover<'a> {
    fn add(&mut self, kind: Consequences, cover: Cover<'a>) {
        self.kinds |= kind;
        self.named = Some(cover.preferred_to(self.named));
    }

    fn of(&self, effect: &Effect) -> Option<Cover<'a>> {
        self.named.filter(|_| self.kinds.covers(effect.kinds()))
    }
}
