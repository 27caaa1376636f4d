//! The `call` event: recognises a call that was sent before, has it judged, and acts on the verdict.

use toolgate_protocol::{Amount, Call, Code, Decision, Error, Stage, Verdict};

use super::agents::Stop;
use super::calls::{Request, fingerprint};
use super::history::{Entry, Outcome};
use super::hold::Hold;
use super::{Open, Phase, Session};
use crate::Policy;
use crate::decide::{self, Case, Ruling, budget, safeguards};
use crate::digest::{Digest, Hasher};
use crate::effects::{Act, Surroundings};
use crate::output::json;

/// A ruling, and what acting on it needs from the call's effects.
pub(super) struct Judged {
    pub ruling: Ruling,
    /// What to take if the call goes ahead, unless it holds that already.
    pub hold: Option<Hold>,
    /// What the call would cost beyond what it holds.
    pub cost: Amount,
}

impl Session {
    pub(super) fn call(&mut self, agent: &str, call: Call) -> Result<Decision, Error> {
        let fingerprint = fingerprint(&call);
        if self.state.old_claims.holds(agent, &call.id, fingerprint) {
            return Ok(not_run(already_started()));
        }
        let known = self.recognise(agent, &call, fingerprint);
        let is_arriving = known.is_none();
        let mut open = known.unwrap_or_else(|| Open::new(self.state.next_serial(), agent, &call, fingerprint).into());

        let (judged, poll, limits) = self.with_case(&call, &open, is_arriving, false, |case| {
            (self.judge(case), safeguards::poll_allowance(case), case.lineage.safeguards())
        })?;
        if is_arriving {
            let entry = Entry {
                serial: open.serial,
                fingerprint: fingerprint.short(),
                at: self.state.clock(),
                poll,
                outcome: None,
            };
            let caller = self.state.agents.get_mut(agent)?;
            caller.history.push(entry, &limits);
            caller.debt.note_call();
        }
        let is_stopped = judged.ruling.decision.decision == Verdict::Stop;
        let decision = match &open.phase {
            // It is running, so whatever is said now, its state stays as it is.
            Phase::Started if call.claim => not_run(already_started()),
            Phase::Started if judged.ruling.decision.decision == Verdict::Ask => not_run(already_started()),
            Phase::Started => not_run(judged.ruling.decision),
            Phase::Denied { standing: Some(answer), .. } if !is_stopped => Decision::clone(answer),
            Phase::Pending(request) if request.has_expired(self.state.clock()) => {
                self.decline(&mut open, expired(), judged.cost)?
            }
            _ => self.enact(&mut open, call, judged)?,
        };
        self.shelve(open);
        Ok(decision)
    }

    /// The open call that this one repeats. Any other under its id is over, since providers reuse ids.
    fn recognise(&mut self, agent: &str, call: &Call, fingerprint: Digest) -> Option<Box<Open>> {
        let epoch = self.state.agents.get(agent).ok()?.epoch;
        let is_current = |open: &Open| !matches!(open.phase, Phase::Denied { epoch: then, .. } if then != epoch);
        let mut open = match self.state.calls.take(agent, &call.id) {
            Some(open) if open.fingerprint == fingerprint && is_current(&open) => open,
            other => {
                if let Some(open) = other {
                    self.push_out(&open);
                }
                self.retried(agent, fingerprint)?
            }
        };
        open.id.clone_from(&call.id);
        open.sends = open.sends.saturating_add(1);
        Some(open)
    }

    /// For a host that cannot pause: the earlier call that still waits, or whose approval is unused.
    fn retried(&mut self, agent: &str, fingerprint: Digest) -> Option<Box<Open>> {
        if !self.context.match_retries {
            return None;
        }
        let waits = |open: &Open| match &open.phase {
            Phase::Pending(request) => !request.has_expired(self.state.clock()),
            phase => matches!(phase, Phase::Allowed) && open.approval.is_some(),
        };
        let id = self
            .state
            .calls
            .iter()
            .find(|it| it.agent == agent && it.fingerprint == fingerprint && waits(it))?
            .id
            .clone();
        self.state.calls.take(agent, &id)
    }

    /// Lends out a call reduced to its effects, with all else that is needed to judge it.
    pub(super) fn with_case<T>(
        &self,
        call: &Call,
        open: &Open,
        is_arriving: bool,
        records_paths: bool,
        look: impl FnOnce(&Case<'_>) -> T,
    ) -> Result<T, Error> {
        let lineage = self.lineage(&open.agent)?;
        let own: Vec<&Policy> = lineage.policies().skip(1).map(|(_, policy)| policy).collect();
        let surroundings =
            Surroundings { context: &self.context, policy: &self.policy, checkouts: &self.state.checkouts };
        let act = Act::new(call, surroundings, &own, records_paths);
        Ok(look(&Case { act: &act, open, is_arriving, lineage, state: &self.state }))
    }

    pub(super) fn judge(&self, case: &Case<'_>) -> Judged {
        let ruling = decide::judge(case);
        let is_held = case.open.hold.is_some();
        let hold = (!is_held && self.goes_ahead(&ruling.decision)).then(|| Hold::plan(case));
        Judged { ruling, hold, cost: if is_held { Amount::ZERO } else { case.act.cost } }
    }

    /// Moves a call on as its ruling says.
    pub(super) fn enact(
        &mut self,
        open: &mut Open,
        call: Call,
        Judged { ruling, hold, cost }: Judged,
    ) -> Result<Decision, Error> {
        let has_approver = self.context.interactive != Some(false);
        if self.goes_ahead(&ruling.decision) {
            self.admit(open, hold)?;
            open.phase = if call.claim { Phase::Started } else { Phase::Allowed };
            return match ruling.decision.decision {
                Verdict::Ask if !has_approver => self.unless_overspent(&open.agent, no_approver(ruling.decision), cost),
                _ => Ok(ruling.decision),
            };
        }
        match ruling.decision.decision {
            Verdict::Ask if has_approver => self.pend(open, call, ruling),
            Verdict::Ask => {
                let decision = self.unless_overspent(&open.agent, no_approver(ruling.decision), cost)?;
                self.deny(open, decision, false)
            }
            // The explanation rule looks only at a call's arrival, so what it said then has to stand.
            _ => self.deny(open, ruling.decision, ruling.stage == Stage::Explanation),
        }
    }

    pub(super) fn admit(&mut self, open: &mut Open, hold: Option<Hold>) -> Result<(), Error> {
        if let Some(hold) = hold {
            hold.take(&mut self.state, &open.agent);
            open.hold = Some(hold);
        }
        let agent = self.state.agents.get_mut(&open.agent)?;
        agent.stop.take_if(|stop| !stop.holds());
        if matches!(open.phase, Phase::Denied { .. }) {
            agent.history.report(open.serial, None);
        }
        Ok(())
    }

    fn pend(&mut self, open: &mut Open, call: Call, Ruling { decision, shown, .. }: Ruling) -> Result<Decision, Error> {
        let now = self.state.clock();
        // A request stays the same one for as long as it shows all that approving it would lift.
        let shows_all = |it: &&Request| it.ask.risk >= decision.risk && shown.iter().all(|new| it.shown.contains(new));
        let (at, request, expires_at) = match open.request().filter(shows_all) {
            Some(earlier) => (earlier.at, earlier.ask.request.clone(), earlier.ask.expires_at),
            None => {
                let timeout = self.lineage(&open.agent)?.policies().filter_map(|(_, policy)| policy.gate.timeout).min();
                (now, Some(self.new_token(open)), timeout.map(|timeout| now.saturating_add(timeout.millis())))
            }
        };
        let ask = Decision { request, expires_at, ..decision };
        let call = Call { claim: false, ..call };
        let bytes = json(&call).len();
        open.phase = Phase::Pending(Request { at, call, ask: ask.clone(), shown, bytes }.into());
        Ok(ask)
    }

    /// Unique in the session by its serial, and among sessions by their ids. It is a name, not a secret.
    fn new_token(&mut self, open: &Open) -> String {
        let serial = self.state.next_serial();
        let mut hasher = Hasher::default();
        hasher
            .optional(self.context.id.as_deref())
            .number(serial)
            .number(self.state.now)
            .number(open.fingerprint.short());
        format!("{:012x}", hasher.finish().short())
    }

    /// Ends a request that was not granted.
    pub(super) fn decline(&mut self, open: &mut Open, denial: Decision, cost: Amount) -> Result<Decision, Error> {
        let decision = self.unless_overspent(&open.agent, denial, cost)?;
        self.deny(open, decision, true)
    }

    /// With a spent budget a mere denial would let the agent go on spending, so it becomes a stop.
    fn unless_overspent(&self, agent: &str, denial: Decision, cost: Amount) -> Result<Decision, Error> {
        let spent = budget::findings(&self.lineage(agent)?, cost).into_iter().next();
        Ok(spent.map_or(denial, |finding| budget::enforce(finding, Verdict::Stop)))
    }

    fn deny(&mut self, open: &mut Open, decision: Decision, stands: bool) -> Result<Decision, Error> {
        if let Some(hold) = open.hold.take() {
            hold.release(&mut self.state, &open.agent);
        }
        let decision = not_run(decision);
        let agent = self.state.agents.get_mut(&open.agent)?;
        agent.history.report(open.serial, Some(Outcome::NotRun));
        if decision.decision == Verdict::Stop {
            agent.stop = Some(Stop::of(&decision));
        }
        open.approval = None;
        open.phase = Phase::Denied { epoch: agent.epoch, standing: stands.then(|| decision.clone().into()) };
        Ok(decision)
    }

    /// Keeps a call, at the cost of the oldest of its kind if there are too many.
    pub(super) fn shelve(&mut self, open: Box<Open>) {
        self.state.calls.put(open);
        while let Some(oldest) = self.state.calls.overflow() {
            self.push_out(&oldest);
        }
    }

    /// Makes way for a newer call. One that was claimed may still be running, so its claim is kept.
    fn push_out(&mut self, open: &Open) {
        if matches!(open.phase, Phase::Started) {
            self.state.old_claims.add(open);
        }
        self.abandon(open);
    }

    /// Forgets a call that will get no result. A request is cancelled; one that may have run stays charged.
    pub(super) fn abandon(&mut self, open: &Open) {
        if let (Phase::Pending(_), Some(hold)) = (&open.phase, &open.hold) {
            hold.release(&mut self.state, &open.agent);
        }
    }
}

/// Adds the text that stands in for the result of a call that does not run.
fn not_run(decision: Decision) -> Decision {
    let result = (decision.decision >= Verdict::Deny).then(|| ["This call did not run. ", &decision.reason].concat());
    Decision { result, ..decision }
}

pub(super) fn no_approver(ask: Decision) -> Decision {
    let reason = format!("{} There is nobody to ask, so go on without it.", ask.reason);
    Decision {
        decision: Verdict::Deny,
        code: Code::NoApprover,
        reason,
        request: None,
        expires_at: None,
        role: None,
        remember: Vec::new(),
        ..ask
    }
}

fn already_started() -> Decision {
    Decision::new(Verdict::Deny, Code::AlreadyStarted, "The same call has already been started, and runs only once.")
}

pub(super) fn expired() -> Decision {
    Decision::new(Verdict::Deny, Code::Expired, "Nobody approved the call in time. Go on without it, or tell the user.")
}
