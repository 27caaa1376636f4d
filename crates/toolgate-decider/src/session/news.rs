//! What a session has to tell a host that listens, and a store that lists approved calls.

use toolgate_protocol::{
    Body, CandidateVerdict, Decision, DecisionNews, Event, News, Pending, ROOT, RequestChange, RequestNews,
    RequestOutcome, RequestState, Verdict,
};

use super::Session;
use crate::state::{self, OpenCall, Phase};

/// What has happened since it was last taken.
#[derive(Clone, Default)]
pub struct Gathered {
    pub news: Vec<News>,
    /// The requests that have been approved, each with the serial of its call.
    pub approved: Vec<(u64, Pending)>,
    /// Where the news of the present event begins.
    first_of_event: usize,
}

/// What an event that gets a decision is about.
pub(super) struct Topic {
    event: &'static str,
    agent: String,
    id: Option<String>,
    tool: Option<String>,
    /// The verdict that the same call has had already.
    earlier: Option<Verdict>,
}

impl Session {
    pub(crate) fn begin_gathering(&mut self) {
        self.news = Some(Box::default());
    }

    pub(crate) fn end_gathering(&mut self) -> Gathered {
        *self.news.take().unwrap_or_default()
    }

    /// There is none while nobody listens, nor for an event that gets a receipt.
    pub(super) fn begin_topic(&mut self, event: &Event) -> Option<Topic> {
        let gathered = self.news.as_mut()?;
        gathered.first_of_event = gathered.news.len();
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let plain = |event| Topic { event, agent: agent.into(), id: None, tool: None, earlier: None };
        let about_request = |event, open: Option<&OpenCall>| match open.and_then(|open| Some((open, open.request()?))) {
            Some((open, request)) => Topic {
                agent: open.agent.clone(),
                id: Some(open.id.clone()),
                tool: Some(request.call.tool.clone()),
                ..plain(event)
            },
            None => plain(event),
        };
        Some(match &event.body {
            Body::Turn(_) => plain("turn"),
            Body::Spawn(_) => plain("spawn"),
            Body::Resolve(resolve) => about_request("resolve", self.addressed(agent, resolve).ok()),
            Body::Expire(expire) => about_request("expire", self.state.calls.find_request(&expire.request)),
            Body::Call(call) => {
                let same =
                    self.state.calls.get(agent, &call.id).filter(|it| it.fingerprint == state::fingerprint(call));
                let earlier = same.and_then(|open| match open.phase {
                    Phase::Pending(_) => Some(Verdict::Ask),
                    Phase::Allowed => Some(Verdict::Allow),
                    Phase::Started | Phase::Denied(_) => None,
                });
                Topic { id: Some(call.id.clone()), tool: Some(call.tool.clone()), earlier, ..plain("call") }
            }
            _ => return None,
        })
    }

    pub(super) fn tell_of_decision(&mut self, topic: Topic, decision: &Decision) {
        if topic.earlier == Some(decision.decision) {
            return;
        }
        let mut news = DecisionNews::new(topic.event, Decision { args: None, ..decision.clone() });
        news.session.clone_from(&self.context.id);
        news.labels.clone_from(&self.context.labels);
        news.agent = topic.agent;
        news.at = self.state.clock();
        news.id = topic.id;
        news.tool = topic.tool;
        news.policy = self.policy.digest.to_string();
        if let Some(gathered) = &mut self.news {
            gathered.news.insert(gathered.first_of_event, News::Decision(news.into()));
        }
    }

    /// Adds a candidate's verdict to the news of the event that has just been answered.
    pub(super) fn tell_of_candidate(&mut self, verdict: &CandidateVerdict) {
        if let Some(gathered) = &mut self.news
            && let Some(News::Decision(news)) = gathered.news.get_mut(gathered.first_of_event)
        {
            news.candidate = Some(verdict.clone());
        }
    }

    /// A request's end is told before the one that takes its place.
    pub(super) fn tell_of_request(
        &mut self,
        change: RequestChange,
        serial: u64,
        pending: Pending,
        outcome: Option<RequestOutcome>,
    ) {
        let Some(gathered) = &mut self.news else { return };
        let state = outcome.as_ref().map(|outcome| outcome.state);
        if state == Some(RequestState::Approved) {
            gathered.approved.push((serial, pending.clone()));
        }
        let mut news = RequestNews::new(change, pending);
        news.session.clone_from(&self.context.id);
        news.labels.clone_from(&self.context.labels);
        news.outcome = outcome;
        let is_replaced = state == Some(RequestState::Replaced);
        let place = if is_replaced { gathered.news.len().saturating_sub(1) } else { gathered.news.len() };
        gathered.news.insert(place, News::Request(news.into()));
    }
}
