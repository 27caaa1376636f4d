//! A session that recorded events are played into. The recorded calls did run, so it approves each
//! ask once, unless the record holds the answer that a person gave.

use std::cell::{Ref, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use toolgate_decider::decide::Offer;
use toolgate_decider::driver::{Driver, Home, Outcome, Progress};
use toolgate_decider::{Policy, Session};
use toolgate_protocol::{
    Answer, Body, CallResult, Decision, Drive, Error, Event, GiveBack, ROOT, Resolve, Resume, Step, Task,
};

/// As many calls as a session keeps pending, or denied.
const MAX_KEPT: usize = 256;

pub struct Player {
    pub policy: Rc<Policy>,
    session: Rc<RefCell<Session>>,
    /// The asks that the record may yet answer, oldest first.
    asks: VecDeque<Ask>,
    /// The newest of them is approved before the next event, unless that is its answer.
    is_due: bool,
    /// Denied calls that ran in the record, by agent and id. The session would take another call
    /// under such an id for the same one sent again.
    ended: VecDeque<(String, String)>,
}

struct Ask {
    agent: String,
    id: String,
    /// The token by which the record knows it.
    request: Option<String>,
    /// What might be suggested for it.
    offers: Vec<Offer>,
    /// Until it has been approved: its driver, and the role that it needs.
    waiting: Option<(Driver, Option<String>)>,
}

pub enum Played {
    /// On a turn, a sub-agent, or a call that had not been sent before.
    Decision(Box<Decision>),
    /// A person refused the ask for which these might be suggested.
    Refusal(Vec<Offer>),
    Nothing,
}

impl Player {
    pub fn new(policy: Rc<Policy>) -> Self {
        let mut session = Session::new(policy.clone());
        session.simulate_counters();
        let session = Rc::new(RefCell::new(session));
        Self { policy, session, asks: VecDeque::new(), is_due: false, ended: VecDeque::new() }
    }

    pub fn session(&self) -> Ref<'_, Session> {
        self.session.borrow()
    }

    /// Notes what might be suggested for the call that has just asked, in case the record shows a refusal.
    pub fn note_offers(&mut self, offers: Vec<Offer>) {
        if let Some(ask) = self.asks.back_mut() {
            ask.offers = offers;
        }
    }

    /// `logged` is the token of the ask that an audit log shows the event to have got.
    pub fn play(&mut self, event: &Event, logged: Option<&str>) -> Result<Played, Error> {
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let answered = match &event.body {
            Body::Resolve(resolve) => self.asks.iter().rposition(|ask| match &resolve.id {
                Some(id) => ask.id == *id && ask.agent == agent,
                None => ask.request == resolve.request,
            }),
            _ => None,
        };
        if std::mem::take(&mut self.is_due) && answered.is_none_or(|index| index + 1 < self.asks.len()) {
            self.approve_newest();
        }
        match &event.body {
            Body::Call(call) => self.call(agent, &call.id, event, logged),
            // Each ask is taken as approved, so none is left to expire.
            Body::Expire(_) => Ok(Played::Nothing),
            Body::Resolve(resolve) => match answered.and_then(|index| self.asks.remove(index)) {
                Some(ask) => Ok(self.resolve(ask, resolve, event.at)),
                None => Ok(Played::Nothing),
            },
            body => {
                let answer = self.session.borrow_mut().handle(event.clone())?;
                if let Body::Result(CallResult { id, .. }) | Body::GiveBack(GiveBack { id, .. }) = body {
                    self.note_result(agent, id);
                }
                Ok(if let Answer::Decision(it) = answer { Played::Decision(it.into()) } else { Played::Nothing })
            }
        }
    }

    fn call(&mut self, agent: &str, id: &str, event: &Event, logged: Option<&str>) -> Result<Played, Error> {
        let before = self.session().latest_call(agent);
        let mut drive = Box::<Drive>::default();
        drive.task = Task::Replay;
        let decision = match Driver::start(Home::Module(self.session.clone()), drive, Some(event.clone())) {
            Progress::Waiting(Step::Ask(question), driver) => {
                let ask = question.ask;
                let request = logged.map(String::from).or(ask.request.clone());
                let waiting = Some((driver, ask.role.clone()));
                let kept = Ask { agent: agent.into(), id: id.into(), request, offers: Vec::new(), waiting };
                push_bounded(&mut self.asks, kept);
                self.is_due = logged.is_none();
                ask
            }
            Progress::Done(Ok(Outcome::Answer(Answer::Decision(decision)))) => decision,
            Progress::Done(Err(error)) => return Err(error),
            _ => return Ok(Played::Nothing),
        };
        let reused = self.ended.iter().rposition(|(by, ended)| by == agent && ended == id);
        let is_reused = reused.and_then(|index| self.ended.remove(index)).is_some();
        if !is_reused && self.session().latest_call(agent) == before {
            return Ok(Played::Nothing);
        }
        Ok(Played::Decision(decision.into()))
    }

    fn note_result(&mut self, agent: &str, id: &str) {
        self.asks.retain(|ask| ask.id != id || ask.agent != agent);
        if self.session().knows_call(agent, id) {
            push_bounded(&mut self.ended, (agent.into(), id.into()));
        }
    }

    /// It stays listed, so that a refusal which the record holds further on is still heard.
    fn approve_newest(&mut self) {
        let Some(ask) = self.asks.back_mut() else { return };
        while ask.waiting.is_some() {
            ask.answer(Resolve { approve: true, ..Resolve::default() }, None);
        }
    }

    fn resolve(&mut self, mut ask: Ask, recorded: &Resolve, at: Option<u64>) -> Played {
        ask.answer(recorded.clone(), at);
        if ask.waiting.is_some() {
            self.asks.push_back(ask);
            self.is_due = true;
        } else if !recorded.approve {
            return Played::Refusal(ask.offers);
        }
        Played::Nothing
    }
}

impl Ask {
    /// Roles differ from one policy to another, so the one that this session wants is put in.
    fn answer(&mut self, resolve: Resolve, at: Option<u64>) {
        let Some((driver, role)) = self.waiting.take() else { return };
        let event = Event { at, ..Resolve { role, ..resolve }.into() };
        if let Progress::Waiting(Step::Ask(question), driver) = driver.resume(Resume::default(), Some(Ok(event))) {
            self.waiting = Some((driver, question.ask.role));
        }
    }
}

/// Forgets the oldest, once there are as many as a session has calls open.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() > MAX_KEPT {
        queue.pop_front();
    }
    queue.push_back(item);
}
