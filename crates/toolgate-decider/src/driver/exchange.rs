//! One event and its answer, with all the I/O around it: the store, the disk and the log.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use toolgate_protocol::{Answer, Drive, Error, Event, News, Step, System, Task, Verdict};

use super::Home;
use super::host::Host;
use super::survey;
use crate::session::{Analysis, Session, Waiting};

pub struct Exchange {
    pub host: Rc<Host>,
    pub home: Home,
    /// The system whose disk the host can look at, if the event's paths are to be looked up.
    pub disk: Option<System>,
    /// The driver may send events of its own before the host's.
    pub adds_events: bool,
    /// The events to send before the first of the task.
    before: RefCell<Vec<Event>>,
    /// The host keeps a log of a session in the module.
    logs: bool,
    listens: bool,
    /// The task goes on after an ask, and needs to know its request.
    follows_asks: bool,
    /// The request that the latest event left waiting.
    waiting: Cell<Option<Box<Waiting>>>,
}

impl Exchange {
    pub fn new(home: Home, drive: &Drive, before: Vec<Event>, host: Rc<Host>) -> Self {
        let adds_events = !matches!(drive.task, Task::Handle | Task::Replay);
        Self {
            host,
            home,
            disk: drive.disk.filter(|_| adds_events),
            adds_events,
            before: RefCell::new(before),
            logs: drive.logs,
            listens: drive.listens,
            follows_asks: !matches!(drive.task, Task::Send | Task::Handle),
            waiting: Cell::new(None),
        }
    }

    pub fn has_events_before(&self) -> bool {
        !self.before.borrow().is_empty()
    }

    pub fn take_events_before(&self) -> Vec<Event> {
        self.before.take()
    }

    pub async fn send_in_module(&self, session: &RefCell<Session>, mut event: Event) -> Result<Answer, Error> {
        let analysis = self.look_up(session, &mut event).await;
        if self.logs || self.listens {
            return Box::pin(self.send_and_tell(session, event, analysis)).await;
        }
        let answer = session.borrow_mut().handle_analysed(event, analysis);
        self.note_request(&session.borrow(), &answer);
        answer
    }

    async fn send_and_tell(
        &self,
        session: &RefCell<Session>,
        event: Event,
        analysis: Option<Analysis>,
    ) -> Result<Answer, Error> {
        if self.listens {
            session.borrow_mut().begin_gathering();
        }
        let (answer, entry) = if self.logs {
            let (answer, entry) = session.borrow_mut().record_analysed(event, analysis);
            (answer, Some(entry))
        } else {
            (session.borrow_mut().handle_analysed(event, analysis), None)
        };
        let news = session.borrow_mut().end_gathering().news;
        self.note_request(&session.borrow(), &answer);
        if let Some(entry) = entry {
            self.host.perform(Step::Log(entry.line)).await;
        }
        self.tell(news).await;
        answer
    }

    pub async fn tell(&self, news: Vec<News>) {
        if self.listens && !news.is_empty() {
            self.host.perform(Step::Tell(news)).await;
        }
    }

    /// The request that the latest event left waiting, if its answer was an ask.
    pub fn take_waiting(&self) -> Option<Box<Waiting>> {
        self.waiting.take()
    }

    pub fn note_request(&self, session: &Session, answer: &Result<Answer, Error>) {
        if self.follows_asks
            && let Ok(Answer::Decision(ask)) = answer
            && ask.decision == Verdict::Ask
        {
            self.waiting.set(session.waiting(ask).map(Box::new));
        }
    }

    pub async fn look_up(&self, session: &RefCell<Session>, event: &mut Event) -> Option<Analysis> {
        let system = self.disk.filter(|system| system.platform() == session.borrow().platform())?;
        survey::look_up(session, event, &self.host, system).await
    }
}
