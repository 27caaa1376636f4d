//! A session that recorded events are played into. The recorded calls did run, so it approves each
//! ask once, unless the record holds the answer that a person gave.

use std::collections::VecDeque;
use std::rc::Rc;

use toolgate_protocol::{Answer, Body, Decision, Error, Event, ROOT, Resolve, Verdict};

use crate::{Policy, Session};

/// As many calls as a session keeps pending, or denied.
const MOST_KEPT: usize = 256;
/// Each further approval is in another role.
const MOST_APPROVALS: usize = 16;

pub struct Lane {
    pub session: Session,
    /// The asks that the record may yet answer, oldest first.
    asks: VecDeque<Ask>,
    /// The newest of them is approved before the next event, unless that is its answer.
    is_due: bool,
    /// Denied calls that ran in the record, by agent and id. The session would take another call
    /// under such an id for the same one sent again.
    ended: VecDeque<(String, String)>,
}

struct Ask {
    agent: Option<String>,
    id: String,
    /// The token by which the record knows it.
    request: Option<String>,
    role: Option<String>,
    rules: Vec<String>,
}

pub enum Played {
    /// On a turn, a sub-agent, or a call that had not been sent before.
    Decision(Box<Decision>),
    /// A person refused the ask that offered these rules.
    Refusal(Vec<String>),
    Nothing,
}

impl Lane {
    pub fn new(policy: &Rc<Policy>) -> Self {
        let (asks, is_due, ended) = Default::default();
        Self { session: Session::new(policy.clone()), asks, is_due, ended }
    }

    /// `logged` is the token of the ask that an audit log shows the event to have got.
    pub fn play(&mut self, event: &Event, logged: Option<&str>) -> Result<Played, Error> {
        let answered = match &event.body {
            Body::Resolve(resolve) => self.asks.iter().rposition(|ask| match &resolve.id {
                Some(id) => ask.id == *id && ask.is_from(event),
                None => ask.request == resolve.request,
            }),
            _ => None,
        };
        if std::mem::take(&mut self.is_due) && answered.is_none_or(|it| it + 1 < self.asks.len()) {
            self.approve_newest();
        }
        if let Body::Resolve(resolve) = &event.body {
            let ask = answered.and_then(|index| self.asks.remove(index));
            return Ok(ask.map_or(Played::Nothing, |ask| self.resolve(ask, resolve, event.at)));
        }

        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let before = self.session.latest_call(agent);
        let answer = self.session.handle(event.clone())?;
        let (Answer::Decision(decision), body) = (answer, &event.body) else {
            if let Body::Result(result) = &event.body {
                self.asks.retain(|ask| ask.id != result.id || !ask.is_from(event));
                if self.session.knows_call(agent, &result.id) {
                    self.ended.drain(..self.ended.len().saturating_sub(MOST_KEPT));
                    self.ended.push_back((agent.into(), result.id.clone()));
                }
            }
            return Ok(Played::Nothing);
        };
        if let Body::Call(call) = body {
            if decision.decision == Verdict::Ask {
                self.asks.drain(..self.asks.len().saturating_sub(MOST_KEPT));
                self.asks.push_back(Ask {
                    agent: event.agent.clone(),
                    id: call.id.clone(),
                    request: logged.map(String::from).or(decision.request.clone()),
                    role: decision.role.clone(),
                    rules: decision.remember.clone(),
                });
                self.is_due = logged.is_none();
            }
            let reused = self.ended.iter().rposition(|(by, id)| by == agent && *id == call.id);
            let is_reused = reused.and_then(|index| self.ended.remove(index)).is_some();
            if !is_reused && self.session.latest_call(agent) == before {
                return Ok(Played::Nothing);
            }
        }
        Ok(Played::Decision(decision.into()))
    }

    /// It stays listed, so that a refusal which the record holds further on is still heard.
    fn approve_newest(&mut self) {
        let Some(Ask { agent, id, role, .. }) = self.asks.back() else { return };
        let mut role = role.clone();
        for _ in 0..MOST_APPROVALS {
            let approval = Resolve { id: Some(id.clone()), approve: true, role, ..Resolve::default() };
            match self.session.handle(Event { agent: agent.clone(), ..approval.into() }) {
                Ok(Answer::Decision(next)) if next.decision == Verdict::Ask => role = next.role,
                _ => return,
            }
        }
    }

    /// Tokens and roles differ from one policy to another, so this session's own are put in.
    fn resolve(&mut self, ask: Ask, recorded: &Resolve, at: Option<u64>) -> Played {
        let (id, role) = (Some(ask.id.clone()), ask.role.clone());
        let resolve = Resolve { id, request: None, role, ..recorded.clone() };
        let answer = self.session.handle(Event { agent: ask.agent.clone(), at, ..resolve.into() });
        if let Ok(Answer::Decision(Decision { decision: Verdict::Ask, role, .. })) = answer {
            self.asks.push_back(Ask { role, ..ask });
            self.is_due = true;
        } else if !recorded.approve {
            return Played::Refusal(ask.rules);
        }
        Played::Nothing
    }
}

impl Ask {
    fn is_from(&self, event: &Event) -> bool {
        self.agent.as_deref().unwrap_or(ROOT) == event.agent.as_deref().unwrap_or(ROOT)
    }
}
