//! How requests end: what a session remembers of that, what it says to a late answer, and the event `expire`.

use toolgate_protocol::{Decision, Error, Expire, Pending, RequestChange, RequestOutcome, RequestState, Resolve};

use super::Session;
use crate::render::{errors, messages, outcome};
use crate::state::{EndedRequest, OpenCall, Phase};
use crate::text::{quote, visible};

/// A reason is kept in the state, which each event of a stored session reads and writes.
const MAX_REASON_CHARS: usize = 300;

/// A request that an event is about to end, or might.
pub(super) struct Ending {
    pub ended: EndedRequest,
    /// There is one only while somebody listens.
    pub pending: Option<Pending>,
}

impl Ending {
    pub fn answered_by(&mut self, resolve: &Resolve) {
        self.ended.by = resolve.by.as_deref().map(|by| quote(by).into());
        self.ended.is_edited = resolve.approve && resolve.args.is_some();
        if let Some(reason) = &resolve.reason {
            self.because(reason);
        }
    }

    pub fn because(&mut self, reason: &str) {
        self.ended.reason = Some(visible(reason, MAX_REASON_CHARS).into());
    }
}

impl Session {
    /// What has become of its latest requests that have ended, oldest first.
    pub(crate) fn outcomes(&self) -> Vec<RequestOutcome> {
        self.state.ended.iter().map(outcome::outcome).collect()
    }

    /// There is none for a call that does not wait.
    pub(super) fn begin_ending(&self, open: &OpenCall) -> Option<Ending> {
        let request = open.request()?;
        let ended = EndedRequest {
            token: request.ask.request.clone()?,
            serial: open.serial,
            agent: open.agent.clone(),
            id: open.id.clone(),
            tool: request.call.tool.clone(),
            at: self.state.clock(),
            ..EndedRequest::default()
        };
        Some(Ending { ended, pending: self.news.as_ref().and_then(|_| open.as_pending()) })
    }

    pub(super) fn end_request(
        &mut self,
        Ending { mut ended, pending }: Ending,
        change: RequestChange,
        state: RequestState,
    ) {
        ended.state = state;
        if let Some(pending) = pending {
            self.tell_of_request(change, ended.serial, pending, Some(outcome::outcome(&ended)));
        }
        self.state.ended.add(ended);
    }

    /// Ends a request by what has come of judging its call again. `if_allowed` is its state if the call may run.
    pub(super) fn end_as_judged(
        &mut self,
        mut ending: Ending,
        change: RequestChange,
        (open, decision): (&OpenCall, &Decision),
        if_allowed: RequestState,
    ) {
        let state = match open.phase {
            Phase::Allowed | Phase::Started => if_allowed,
            Phase::Pending(_) => RequestState::Replaced,
            Phase::Denied(_) => {
                ending.because(&decision.reason);
                RequestState::Denied
            }
        };
        self.end_request(ending, change, state);
    }

    /// Ends the request of a call that is cancelled, or notes that its approval goes unused.
    pub(super) fn withdraw(&mut self, open: &OpenCall) {
        if let Some(ending) = self.begin_ending(open) {
            self.end_request(ending, RequestChange::Withdrawn, RequestState::Cancelled);
        } else if matches!(open.phase, Phase::Allowed) {
            self.state.ended.follow(open.serial, RequestState::Cancelled);
        }
    }

    /// What an answer gets whose request is not pending.
    pub(super) fn answer_late(&self, agent: &str, resolve: &Resolve) -> Result<Decision, Error> {
        let is_meant = |ended: &&EndedRequest| match (&resolve.request, &resolve.id) {
            (Some(token), _) => ended.token == *token,
            (None, id) => ended.agent == agent && id.as_ref() == Some(&ended.id),
        };
        match self.state.ended.iter().rev().find(is_meant) {
            // It is the same whether or not anything noticed the expiry before the answer came.
            Some(ended) if ended.state == RequestState::Expired => Ok(messages::expired()),
            Some(ended) => Err(errors::answered_late(ended, self.state.clock())),
            None => Err(errors::not_pending()),
        }
    }

    #[inline(never)]
    pub(super) fn expire(&mut self, Expire { request: token, .. }: Expire) -> Result<Decision, Error> {
        let open = self.state.calls.find_request(&token).ok_or_else(errors::not_pending)?;
        if !open.request().is_some_and(|request| request.has_expired(self.state.clock())) {
            return Err(errors::not_expired());
        }
        let agent = open.agent.clone();
        self.resolve(&agent, Resolve { request: Some(token), ..Resolve::default() })
    }

    /// The events that end the requests whose time is up at this moment.
    pub(crate) fn expiries(&self, at: u64) -> Vec<Expire> {
        let now = self.state.clock().max(at);
        let is_overdue = |open: &&OpenCall| open.request().is_some_and(|request| request.has_expired(now));
        self.state.calls.pending().into_iter().filter(is_overdue).filter_map(OpenCall::token).map(Expire::new).collect()
    }

    /// What an agent has not heard yet of its requests that have expired.
    pub(super) fn take_untold(&mut self, agent: &str) -> Vec<String> {
        let mut notes = Vec::new();
        for ended in self.state.ended.iter_mut().filter(|ended| ended.is_untold && ended.agent == agent) {
            ended.is_untold = false;
            notes.push(outcome::for_the_model(ended));
        }
        notes
    }
}
