//! The `call` event: recognises a call that was sent before, has it judged, and acts on the verdict.

use toolgate_protocol::{Amount, Call, Decision, Error, RequestChange, RequestState, Stage, Verdict};

use super::Session;
use super::analysis::Analysis;
use super::redact::Redactor;
use crate::decide::{self, Case, Sending, polling, reservation, spending};
use crate::digest::{Digest, Hasher};
use crate::render::{self, Quoting, messages};
use crate::state::{self, Concern, Denial, Entry, OpenCall, Outcome, PendingRequest, Phase, Reservation, Stop};

/// A decision, and what acting on it needs.
pub(super) struct Judged {
    decision: Decision,
    /// The stage that decided.
    stage: Stage,
    /// With an ask: all that approving it would lift.
    concerns: Vec<Concern>,
    /// What to take if the call goes ahead, unless it holds that already.
    reservation: Option<Reservation>,
    /// What the call would cost beyond what it holds.
    cost: Amount,
}

/// What a denied call gets when it is sent again.
#[derive(Clone, Copy, PartialEq)]
enum OnResend {
    SameAnswer,
    JudgedAgain,
}

impl Session {
    pub(super) fn call(&mut self, agent: &str, mut call: Call, analysis: Option<Analysis>) -> Result<Decision, Error> {
        let fingerprint = state::fingerprint(&call);
        if self.state.old_claims.holds(agent, &call.id, fingerprint) {
            return Ok(messages::already_started());
        }
        let (mut open, sending) = match self.recognise(agent, &call, fingerprint) {
            Some(open) => (open, Sending::Again),
            None => (Box::new(OpenCall::new(self.state.next_serial(), agent, &call, fingerprint)), Sending::First),
        };
        if self.context.match_retries {
            open.untimed = state::untimed(&call);
        }
        // Of two hooks that see one call, the one that leaves risk to the agent must not end the other's request.
        if open.request().is_some_and(|request| !request.call.defer_risk) {
            call.defer_risk = false;
        }
        // A call that was approved yesterday and runs today counts against today's cap.
        if matches!(open.phase, Phase::Allowed)
            && let Some(lapsed) = open.reservation.take_if(|it| it.has_lapsed(self.state.now))
        {
            lapsed.release(&mut self.state, agent);
        }

        let lineage = self.lineage(agent)?;
        let effects = self.effects_of(&lineage, &call, analysis);
        let case = self.case(lineage, &call, &effects, &open, sending);
        let judged = self.judge(&case);
        if sending == Sending::First {
            let (poll, limits) = (polling::allowance(&case), case.safeguards);
            let at = self.state.clock();
            let entry = Entry { serial: open.serial, fingerprint: fingerprint.short(), at, poll, outcome: None };
            let caller = self.agent_mut(agent)?;
            caller.history.push(entry, &limits);
            caller.debt.note_call();
        }

        let verdict = judged.decision.decision;
        let ending = self.begin_ending(&open);
        let has_expired = open.request().is_some_and(|request| request.has_expired(self.state.clock()));
        let decision = match &open.phase {
            // It is running, so whatever is said now, its state stays as it is.
            Phase::Started if call.claim || verdict == Verdict::Ask => Ok(messages::already_started()),
            Phase::Started => {
                let mut decision = judged.decision;
                messages::mark_not_run(&mut decision);
                Ok(decision)
            }
            Phase::Denied(Denial { standing: Some(answer), .. }) if verdict != Verdict::Stop => {
                Ok(Decision::clone(answer))
            }
            Phase::Pending(_) if has_expired => self.decline(&mut open, messages::expired(), judged.cost),
            _ => self.act_on(judged, &mut open, call),
        };
        match (ending, &decision) {
            (Some(ending), _) if has_expired => self.end_request(ending, RequestChange::Expired, RequestState::Expired),
            (Some(ending), Ok(decision)) if open.token() != Some(&ending.ended.token) => {
                self.end_as_judged(ending, RequestChange::Withdrawn, (&open, decision), RequestState::Unneeded);
            }
            _ => {}
        }
        self.keep(open);
        decision
    }

    /// The open call that this one repeats. Any other under its id is over, since providers reuse ids.
    fn recognise(&mut self, agent: &str, call: &Call, fingerprint: Digest) -> Option<Box<OpenCall>> {
        let mut open = match self.state.calls.take(agent, &call.id) {
            Some(open) if open.fingerprint == fingerprint && !self.is_old_denial(&open) => open,
            Some(other) => {
                self.push_out(&other);
                self.take_retried(agent, call, fingerprint)?
            }
            None => self.take_retried(agent, call, fingerprint)?,
        };
        open.fingerprint = fingerprint;
        open.id.clone_from(&call.id);
        open.sends = open.sends.saturating_add(1);
        Some(open)
    }

    fn is_old_denial(&self, open: &OpenCall) -> bool {
        let Phase::Denied(denial) = &open.phase else { return false };
        self.state.agents.get(&open.agent).is_some_and(|agent| agent.epoch != denial.epoch)
    }

    /// For a host that cannot pause: the earlier call that still waits, or whose approval is unused.
    /// A command is the same one whatever its time-out.
    fn take_retried(&mut self, agent: &str, call: &Call, fingerprint: Digest) -> Option<Box<OpenCall>> {
        if !self.context.match_retries {
            return None;
        }
        let waits = |open: &OpenCall| match &open.phase {
            Phase::Pending(request) => !request.has_expired(self.state.clock()),
            Phase::Allowed => open.approval.is_some(),
            Phase::Started | Phase::Denied(_) => false,
        };
        let untimed = state::untimed(call).unwrap_or(fingerprint);
        let is_same = |open: &OpenCall| open.fingerprint == fingerprint || open.retry_fingerprint() == untimed;
        let is_retried = |open: &&OpenCall| open.agent == agent && is_same(open) && waits(open);
        let id = self.state.calls.all().into_iter().find(is_retried)?.id.clone();
        self.state.calls.take(agent, &id)
    }

    pub(super) fn judge(&self, case: &Case<'_>) -> Judged {
        let ruling = decide::judge(case);
        let (stage, concerns) = (ruling.deciding.stage(), ruling.concerns());
        let decision = render::decision(ruling, &case.call, quoting(case));
        if case.is_counted() {
            return Judged { decision, stage, concerns, reservation: None, cost: Amount::ZERO };
        }
        let reservation = self.goes_ahead(&decision).then(|| reservation::plan(case));
        Judged { decision, stage, concerns, reservation, cost: case.call.effects.cost }
    }

    /// Moves a call on as its decision says.
    pub(super) fn act_on(&mut self, judged: Judged, open: &mut OpenCall, call: Call) -> Result<Decision, Error> {
        let Judged { mut decision, stage, concerns, reservation, cost } = judged;
        if decision.decision == Verdict::Ask && self.context.interactive == Some(false) {
            decision = self.stop_if_overspent(&open.agent, messages::no_approver(decision), cost)?;
        }
        if self.goes_ahead(&decision) {
            self.let_run(open, reservation)?;
            open.phase = if call.claim { Phase::Started } else { Phase::Allowed };
            Ok(decision)
        } else if decision.decision == Verdict::Ask {
            self.leave_pending(open, call, decision, concerns)
        } else if stage == Stage::Explanation {
            // The explanation rule looks only at a call's arrival, so what it said then has to stand.
            self.deny(open, decision, OnResend::SameAnswer)
        } else {
            self.deny(open, decision, OnResend::JudgedAgain)
        }
    }

    pub(super) fn let_run(&mut self, open: &mut OpenCall, reservation: Option<Reservation>) -> Result<(), Error> {
        if let Some(reservation) = reservation {
            reservation.take(&mut self.state, &open.agent);
            open.reservation = Some(reservation);
        }
        let agent = self.agent_mut(&open.agent)?;
        agent.stop.take_if(|stop| !stop.holds());
        if matches!(open.phase, Phase::Denied(_)) {
            agent.history.report(open.serial, None);
        }
        Ok(())
    }

    fn leave_pending(
        &mut self,
        open: &mut OpenCall,
        mut call: Call,
        mut ask: Decision,
        concerns: Vec<Concern>,
    ) -> Result<Decision, Error> {
        let mut at = self.state.clock();
        let earlier_token = open.token().map(String::from);
        // A request stays the same one for as long as it shows all that approving it would lift.
        if let Some(earlier) = open.request()
            && earlier.ask.risk >= ask.risk
            && concerns.iter().all(|concern| earlier.concerns.contains(concern))
        {
            at = earlier.at;
            ask.request.clone_from(&earlier.ask.request);
            ask.expires_at = earlier.ask.expires_at;
        } else {
            let timeout = self.lineage(&open.agent)?.policies().filter_map(|(_, policy)| policy.gate.timeout).min();
            ask.request = Some(self.new_token(open));
            ask.expires_at = timeout.map(|timeout| at.saturating_add(timeout.millis()));
        }
        call.claim = false;
        let bytes = state::weight(&call);
        open.phase = Phase::Pending(Box::new(PendingRequest { at, call, ask: ask.clone(), concerns, bytes }));
        if self.news.is_some()
            && ask.request != earlier_token
            && let Some(pending) = open.as_pending()
        {
            self.tell_of_request(RequestChange::Made, open.serial, pending, None);
        }
        Ok(ask)
    }

    /// Unique in the session by its serial, and among sessions by their ids. It is a name, not a secret.
    fn new_token(&mut self, open: &OpenCall) -> String {
        let serial = self.state.next_serial();
        let mut hasher = Hasher::default();
        hasher.optional(self.context.id.as_deref()).number(serial).number(self.state.now);
        hasher.number(open.fingerprint.short()).finish().short_hex()
    }

    /// Ends a request that was not granted.
    pub(super) fn decline(&mut self, open: &mut OpenCall, denial: Decision, cost: Amount) -> Result<Decision, Error> {
        let decision = self.stop_if_overspent(&open.agent, denial, cost)?;
        self.deny(open, decision, OnResend::SameAnswer)
    }

    /// With a spent budget a mere denial would let the agent go on spending, so it becomes a stop.
    #[inline(never)]
    fn stop_if_overspent(&self, agent: &str, denial: Decision, cost: Amount) -> Result<Decision, Error> {
        Ok(match spending::overspending(&self.lineage(agent)?, cost).first() {
            Some(&(owner, past)) => render::budget_refusal(Verdict::Stop, owner, past),
            None => denial,
        })
    }

    fn deny(&mut self, open: &mut OpenCall, mut decision: Decision, on_resend: OnResend) -> Result<Decision, Error> {
        if let Some(reservation) = open.reservation.take() {
            reservation.release(&mut self.state, &open.agent);
        }
        messages::mark_not_run(&mut decision);
        let agent = self.agent_mut(&open.agent)?;
        agent.history.report(open.serial, Some(Outcome::NotRun));
        if decision.decision == Verdict::Stop {
            agent.stop = Some(Stop::of(&decision));
        }
        let standing = (on_resend == OnResend::SameAnswer).then(|| Box::new(decision.clone()));
        open.approval = None;
        open.phase = Phase::Denied(Denial { epoch: agent.epoch, standing });
        Ok(decision)
    }

    /// Keeps a call, at the cost of the oldest of its kind if there are too many.
    pub(super) fn keep(&mut self, open: Box<OpenCall>) {
        match open.phase {
            Phase::Allowed => {}
            Phase::Started => self.state.ended.follow(open.serial, RequestState::Started),
            Phase::Pending(_) => self.state.ended.follow(open.serial, RequestState::Replaced),
            Phase::Denied(_) => self.state.ended.follow(open.serial, RequestState::Denied),
        }
        self.state.calls.put(open);
        while let Some(oldest) = self.state.calls.take_overflow(self.state.parked) {
            self.push_out(&oldest);
        }
    }

    /// Makes way for a newer call. One that was claimed may still be running, so its claim is kept.
    fn push_out(&mut self, open: &OpenCall) {
        if matches!(open.phase, Phase::Started) {
            self.state.old_claims.add(open);
        }
        self.abandon(open);
    }

    /// Forgets a call that will get no result. A request is cancelled; one that may have run stays charged.
    pub(super) fn abandon(&mut self, open: &OpenCall) {
        if let (Phase::Pending(_), Some(reservation)) = (&open.phase, &open.reservation) {
            reservation.release(&mut self.state, &open.agent);
        }
        self.withdraw(open);
    }
}

/// The reason for a mere use of a tool quotes no argument in any case.
fn quoting(case: &Case<'_>) -> Quoting {
    if !case.call.effects.is_only_tool()
        && let Some(mut redactor) = Redactor::new(case.lineage.redactions())
        && redactor.learn_from(case.call.inputs.args, case.call.inputs.facts)
    {
        return Quoting::NoArguments;
    }
    Quoting::Freely
}
