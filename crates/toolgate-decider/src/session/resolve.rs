//! The `resolve` event: an approver answers a request.

use toolgate_protocol::{
    ALIAS_FACT, Amount, Call, Code, Decision, Error, ErrorCode, Pending, RequestChange, RequestState, Resolve, Verdict,
};

use super::Session;
use super::redact::Redactor;
use crate::decide::Sending;
use crate::effect::SCRIPTS_FACT;
use crate::path::{REPOSITORY_FACT, WORKTREES_FACT};
use crate::render::{errors, messages};
use crate::state::{self, Denial, OpenCall, PendingRequest, Phase};

impl Session {
    #[inline(never)]
    pub(super) fn resolve(&mut self, agent: &str, mut resolve: Resolve) -> Result<Decision, Error> {
        let found = match self.addressed(agent, &resolve) {
            Err(error) if error.code == ErrorCode::UnknownRequest => return self.answer_late(agent, &resolve),
            found => found?,
        };
        let request = match &found.phase {
            Phase::Pending(request) if is_about(&resolve, request) => request,
            Phase::Denied(Denial { standing: Some(end), .. }) if matches!(end.code, Code::Refused | Code::Expired) => {
                return Ok(Decision::clone(end));
            }
            _ => return self.answer_late(agent, &resolve),
        };
        let has_expired = request.has_expired(self.state.clock());
        if resolve.approve && !has_expired {
            check_approval(request, &resolve)?;
        }
        self.mask_words(agent, &mut resolve);
        let mut ending = self.begin_ending(found).ok_or_else(errors::not_pending)?;

        let (agent, id) = (found.agent.clone(), found.id.clone());
        let mut open = self.state.calls.take(&agent, &id).ok_or_else(errors::not_pending)?;
        // This request is over. If something else asks now, that is a new one.
        let Phase::Pending(request) = std::mem::take(&mut open.phase) else { return Err(errors::not_pending()) };
        let decision = if has_expired {
            // Whoever waits with the call names it by its id, and gives the model this answer.
            ending.ended.is_untold = resolve.id.is_none();
            self.end_request(ending, RequestChange::Expired, RequestState::Expired);
            self.refuse(&mut open, &request.call, messages::expired())
        } else if resolve.approve {
            ending.answered_by(&resolve);
            ending.pending = ending.pending.map(|pending| Pending { call: edited(pending.call, &resolve), ..pending });
            self.approve(&mut open, *request, resolve).inspect(|decision| {
                self.end_as_judged(ending, RequestChange::Answered, (&open, decision), RequestState::Approved);
            })
        } else {
            ending.answered_by(&resolve);
            self.end_request(ending, RequestChange::Answered, RequestState::Refused);
            let denial = if resolve.no_approver {
                messages::no_approver(request.ask)
            } else {
                messages::refused(resolve.reason.as_deref())
            };
            self.refuse(&mut open, &request.call, denial)
        };
        self.keep(open);
        decision
    }

    /// An approver's name and reason are kept, and may repeat what the call holds.
    fn mask_words(&self, agent: &str, resolve: &mut Resolve) {
        if let Some(mut redactor) = self.redactor_for_answer(agent, resolve) {
            redactor.learn_from(&resolve.args.clone().unwrap_or_default(), &resolve.facts);
            redactor.mask_words(resolve);
        }
    }

    /// One that knows what the request holds. If that has ended, it may have been any agent's.
    pub(super) fn redactor_for_answer(&self, agent: &str, resolve: &Resolve) -> Option<Redactor<'_>> {
        let Ok(open) = self.addressed(agent, resolve) else {
            return Redactor::new(self.policies().flat_map(|policy| &policy.redactions));
        };
        let mut redactor = Redactor::new(self.lineage(&open.agent).ok()?.redactions())?;
        if let Some(PendingRequest { call, .. }) = open.request() {
            redactor.learn_from(&call.args, &call.facts);
        }
        Some(redactor)
    }

    /// Whether the request that this answers still waits.
    pub(super) fn is_awaited(&self, agent: &str, resolve: &Resolve) -> bool {
        let request = self.addressed(agent, resolve).ok().and_then(OpenCall::request);
        request.is_some_and(|request| is_about(resolve, request))
    }

    fn refuse(&mut self, open: &mut OpenCall, call: &Call, denial: Decision) -> Result<Decision, Error> {
        let cost = self.further_cost(open, call)?;
        self.decline(open, denial, cost)
    }

    /// The call that a `resolve` is about. A token alone is enough, whichever agent asked.
    pub(super) fn addressed(&self, agent: &str, resolve: &Resolve) -> Result<&OpenCall, Error> {
        let found = match (&resolve.id, &resolve.request) {
            (Some(id), _) => self.state.calls.get(agent, id),
            (None, Some(token)) => self.state.calls.find_request(token),
            (None, None) => return Err(errors::resolve_of_nothing()),
        };
        found.ok_or_else(errors::not_pending)
    }

    /// What a call would cost beyond what it holds.
    fn further_cost(&self, open: &OpenCall, call: &Call) -> Result<Amount, Error> {
        if open.reservation.is_some() {
            return Ok(Amount::ZERO);
        }
        Ok(self.effects_of(&self.lineage(&open.agent)?, call, None).cost)
    }

    /// Lifts what the request showed and the approver may lift, then has the call judged again.
    fn approve(&mut self, open: &mut OpenCall, request: PendingRequest, resolve: Resolve) -> Result<Decision, Error> {
        let PendingRequest { call, ask, concerns, .. } = request;
        let approval = open.approval.get_or_insert_default();
        approval.risk = approval.risk.max(ask.risk.unwrap_or_default());
        if ask.role.is_some() {
            approval.role.clone_from(&resolve.role);
        }
        for concern in concerns.iter().filter(|concern| concern.role.is_none() || concern.role == resolve.role) {
            approval.lifted.push(concern.key);
        }
        let overspent: Vec<&String> = concerns.iter().filter_map(|concern| concern.budget_of.as_ref()).collect();
        if let Some(budget) = &resolve.budget {
            for owner in &overspent {
                self.set_budget(owner, budget)?;
            }
        }

        let call = edited(call, &resolve);
        if resolve.args.is_some() {
            open.fingerprint = state::fingerprint(&call);
            open.untimed = None;
            if let Some(reservation) = open.reservation.take() {
                reservation.release(&mut self.state, &open.agent);
            }
        }
        let lineage = self.lineage(&open.agent)?;
        let effects = self.effects_of(&lineage, &call, None);
        let judged = self.judge(&self.case(lineage, &call, &effects, open, Sending::Again));
        let mut decision = self.act_on(judged, open, call)?;
        decision.args = resolve.args;
        if decision.decision != Verdict::Allow {
            return Ok(decision);
        }

        for owner in &overspent {
            self.agent_mut(owner)?.spent.is_unpriced = false;
            self.agent_mut(&open.agent)?.has_free_turn = resolve.budget.is_none();
        }
        if let Some(length) = resolve.remember {
            for rule in &ask.remember {
                self.add_grant(rule, length)?;
            }
            if ask.remember.is_empty() {
                decision.warning = Some(messages::NOTHING_TO_REMEMBER.into());
            }
            decision.remember = ask.remember;
        }
        Ok(decision)
    }
}

/// The call with the approver's edit, and with what the host knows of it now.
pub fn edited(mut call: Call, resolve: &Resolve) -> Call {
    if resolve.args.is_some() || !resolve.facts.is_empty() {
        let stored = std::mem::replace(&mut call.facts, resolve.facts.clone());
        // What the driver has found holds for as long as the arguments do.
        let kept: &[&str] = if resolve.args.is_some() {
            &[ALIAS_FACT]
        } else {
            &[ALIAS_FACT, REPOSITORY_FACT, SCRIPTS_FACT, WORKTREES_FACT]
        };
        for (name, fact) in stored.into_iter().filter(|(name, _)| kept.contains(&name.as_str())) {
            call.facts.entry(name).or_insert(fact);
        }
    }
    if let Some(args) = &resolve.args {
        call.args.clone_from(args);
    }
    for (link, target) in &resolve.links {
        call.links.insert(link.clone(), target.clone());
    }
    call
}

/// An answer that names a token is about no later request of the same call.
fn is_about(resolve: &Resolve, request: &PendingRequest) -> bool {
    resolve.request.is_none() || resolve.request == request.ask.request
}

fn check_approval(request: &PendingRequest, resolve: &Resolve) -> Result<(), Error> {
    let has_a_role = request.concerns.iter().any(|concern| concern.role.is_some() && concern.role == resolve.role);
    if let Some(role) = &request.ask.role
        && !has_a_role
    {
        return Err(errors::role_required(role));
    }
    if resolve.budget.is_none() {
        return Ok(());
    }
    let spent = request.concerns.iter().find(|concern| concern.budget_of.is_some());
    match &spent.ok_or_else(errors::no_spent_budget)?.role {
        Some(role) if resolve.role.as_ref() != Some(role) => Err(errors::role_required(role)),
        _ => Ok(()),
    }
}
