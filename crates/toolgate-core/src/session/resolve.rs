//! The `resolve` event: an approver answers a request.

use toolgate_protocol::{Amount, Call, Code, Decision, Error, ErrorCode, Resolve, Verdict};

use super::call::{expired, no_approver};
use super::calls::{Request, fingerprint};
use super::{Open, Phase, Session, bad_event};
use crate::effects::ALIAS_FACT;
use crate::text::{Visible, quote};

/// An approver's reason is kept until the next turn, so its length is bounded.
const MOST_REASON_CHARS: usize = 2000;

impl Session {
    pub(super) fn resolve(&mut self, agent: &str, resolve: Resolve) -> Result<Decision, Error> {
        let found = self.addressed(agent, &resolve)?;
        let request = match &found.phase {
            Phase::Pending(request) => Request::clone(request),
            Phase::Denied { standing: Some(end), .. } if matches!(end.code, Code::Refused | Code::Expired) => {
                return Ok(Decision::clone(end));
            }
            _ => return Err(not_pending()),
        };
        if resolve.request.is_some() && resolve.request != request.ask.request {
            return Err(not_pending());
        }
        let has_expired = request.has_expired(self.state.clock());
        if resolve.approve && !has_expired {
            check_approval(&request, &resolve)?;
        }
        let cost = self.with_case(&request.call, found, false, false, |case| case.act.cost)?;
        let cost = if found.hold.is_some() { Amount::ZERO } else { cost };

        let (agent, id) = (found.agent.clone(), found.id.clone());
        let mut open = self.state.calls.take(&agent, &id).ok_or_else(not_pending)?;
        let decision = match resolve.approve {
            _ if has_expired => self.decline(&mut open, expired(), cost),
            false if resolve.no_approver => self.decline(&mut open, no_approver(request.ask), cost),
            false => self.decline(&mut open, refused(resolve.reason.as_deref()), cost),
            true => self.approve(&mut open, request, resolve),
        };
        self.shelve(open);
        decision
    }

    /// The call that a `resolve` is about. A token alone is enough, whichever agent asked.
    pub(super) fn addressed(&self, agent: &str, resolve: &Resolve) -> Result<&Open, Error> {
        let holds =
            |open: &&Open, token: &String| open.request().is_some_and(|it| it.ask.request.as_ref() == Some(token));
        match (&resolve.id, &resolve.request) {
            (Some(id), _) => self.state.calls.get(agent, id).ok_or_else(not_pending),
            (None, Some(token)) => self.state.calls.pending().find(|open| holds(open, token)).ok_or_else(not_pending),
            (None, None) => Err(bad_event("a `resolve` needs the call's `id`, its `request`, or both")),
        }
    }

    /// Lifts what the request showed and the approver may lift, then has the call judged again.
    fn approve(&mut self, open: &mut Open, request: Request, resolve: Resolve) -> Result<Decision, Error> {
        let Request { call, ask, shown, .. } = request;
        let approval = open.approval.get_or_insert_default();
        approval.risk = approval.risk.max(ask.risk.unwrap_or_default());
        if ask.role.is_some() {
            approval.role.clone_from(&resolve.role);
        }
        approval.lifted.extend(shown.iter().filter(|it| it.role.is_none() || it.role == resolve.role).map(|it| it.key));
        let overspent: Vec<&String> = shown.iter().filter_map(|it| it.budget_of.as_ref()).collect();
        for (owner, budget) in overspent.iter().flat_map(|owner| resolve.budget.iter().map(move |it| (owner, it))) {
            self.set_budget(owner, budget)?;
        }

        let call = edited(call, &resolve);
        if resolve.args.is_some() {
            open.fingerprint = fingerprint(&call);
            open.hold.take().into_iter().for_each(|hold| hold.release(&mut self.state, &open.agent));
        }
        // This request is over. If something else asks now, that is a new one.
        open.phase = Phase::Allowed;
        let judged = self.with_case(&call, open, false, false, |case| self.judge(case))?;
        let mut decision = Decision { args: resolve.args, ..self.enact(open, call, judged)? };
        if decision.decision != Verdict::Allow {
            return Ok(decision);
        }
        for owner in &overspent {
            self.state.agents.get_mut(owner)?.spent.is_unpriced = false;
            self.state.agents.get_mut(&open.agent)?.has_free_turn = resolve.budget.is_none();
        }
        if let Some(span) = resolve.remember {
            let now = self.state.clock();
            for rule in &ask.remember {
                self.state.grants.add(rule, span, &self.policy.programs, now)?;
            }
            let nothing = "The call was approved once: no rule that is safe to remember would cover it.";
            decision.warning = ask.remember.is_empty().then(|| nothing.into()).or(decision.warning);
            decision.remember = ask.remember;
        }
        Ok(decision)
    }
}

/// The call with the approver's edit, and with what the host knows of it now.
pub(super) fn edited(mut call: Call, resolve: &Resolve) -> Call {
    if resolve.args.is_some() || !resolve.facts.is_empty() {
        let alias = call.facts.remove_entry(ALIAS_FACT);
        call.facts = alias.into_iter().chain(resolve.facts.clone()).collect();
    }
    if let Some(args) = &resolve.args {
        call.args.clone_from(args);
    }
    call.links.extend(resolve.links.clone());
    call
}

fn check_approval(request: &Request, resolve: &Resolve) -> Result<(), Error> {
    let has_a_role = request.shown.iter().any(|it| it.role.is_some() && it.role == resolve.role);
    if let Some(role) = request.ask.role.as_ref().filter(|_| !has_a_role) {
        let message =
            format!("Only an approver with the role `{}` can approve this. It is still pending.", quote(role));
        return Err(Error::new(ErrorCode::RoleRequired, message));
    }
    if resolve.budget.is_some() && request.shown.iter().all(|it| it.budget_of.is_none()) {
        return Err(bad_event("this request met no spent budget; send a `budget` event to set one"));
    }
    Ok(())
}

fn not_pending() -> Error {
    let message = "No such request is pending: it has been answered, cancelled or replaced, or was never made.";
    Error::new(ErrorCode::UnknownRequest, message)
}

fn refused(reason: Option<&str>) -> Decision {
    let reason = match reason.map(str::trim).filter(|reason| !reason.is_empty()) {
        Some(reason) => format!("The approver refused the call: {}", Visible(reason, MOST_REASON_CHARS)),
        None => "The approver refused the call. Do not try it again; go on without it, or ask what to do.".into(),
    };
    Decision::new(Verdict::Deny, Code::Refused, reason)
}
