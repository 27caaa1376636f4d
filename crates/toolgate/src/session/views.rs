//! What can be seen of a session. None of it changes anything.

use serde::de::DeserializeOwned;
use toolgate_protocol::{
    Call, Context, CounterStatus, Drive, Event, Explanation, FullExplanation, Grant, Pending, Request, RequestOutcome,
    Status, Task,
};

use super::{Backing, Session, warn_of};
use crate::instance::{raw, read_reply};
use crate::{Error, Result};

impl Session {
    /// How [`decide`](Self::decide) would answer a call, stage by stage. Nothing changes.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub fn explain(&self, call: Call) -> Result<Explanation> {
        Ok(self.explain_in_full(call)?.explanation)
    }

    /// The same, with the call's consequences.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub fn explain_in_full(&self, call: Call) -> Result<FullExplanation> {
        read_reply(&self.drive_to_end(self.task(Task::Explain, &mut call.into())?)?)
    }

    /// The requests, grants, marks and budgets as they stand.
    ///
    /// # Errors
    /// [`Error::Trap`] if the session is lost, and [`Error::Store`].
    pub fn status(&self) -> Result<Status> {
        self.view(Task::Status, None)
    }

    /// The requests that wait for an approver, oldest first.
    ///
    /// # Errors
    /// As for [`status`](Self::status).
    pub fn pending(&self) -> Result<Vec<Pending>> {
        Ok(self.status()?.pending)
    }

    /// The remembered approvals.
    ///
    /// # Errors
    /// As for [`status`](Self::status).
    pub fn grants(&self) -> Result<Vec<Grant>> {
        Ok(self.status()?.grants)
    }

    /// The whole state as text, for [`Policy::restore`] in any host. It holds no tool output.
    ///
    /// # Errors
    /// As for [`status`](Self::status).
    pub fn snapshot(&self) -> Result<String> {
        match &*self.backing {
            Backing::InMemory(_) => self.request(|session| Request::Snapshot { session }),
            Backing::Stored(session) => session.snapshot(),
        }
    }

    /// How its policy's limits and budgets stand. One that the session cannot count is left out.
    ///
    /// # Errors
    /// As for [`status`](Self::status).
    pub fn usage(&self) -> Result<Vec<CounterStatus>> {
        self.view(Task::Usage, None)
    }

    /// What has become of its latest 32 requests that have ended, oldest first. Each `message` is for the model.
    ///
    /// # Errors
    /// As for [`status`](Self::status).
    pub fn outcomes(&self) -> Result<Vec<RequestOutcome>> {
        self.view(Task::Outcomes, None)
    }

    /// [`status`](Self::status), without blocking on a store.
    ///
    /// # Errors
    /// The same.
    pub async fn status_async(&self) -> Result<Status> {
        self.unblock(Self::status).await
    }

    /// [`pending`](Self::pending), without blocking on a store.
    ///
    /// # Errors
    /// The same.
    pub async fn pending_async(&self) -> Result<Vec<Pending>> {
        self.unblock(Self::pending).await
    }

    pub(crate) fn usage_for(&self, context: Context) -> Result<Vec<CounterStatus>> {
        self.view(Task::Usage, Some(context.into()))
    }

    /// Makes sure that a stored session can go on, and logs what its host should know.
    pub(crate) fn join(&self) -> Result<()> {
        warn_of(&self.view(Task::Join, None)?);
        Ok(())
    }

    fn view<T: DeserializeOwned>(&self, task: Task, event: Option<Event>) -> Result<T> {
        let mut drive = Drive::default();
        drive.task = task;
        drive.at = match &*self.backing {
            Backing::InMemory(session) => session.now(),
            Backing::Stored(_) if matches!(task, Task::Join | Task::Outcomes) => None,
            Backing::Stored(session) => Some(session.store.now().map_err(Error::Store)?),
        };
        drive.event = event.as_ref().map(raw).transpose()?;
        read_reply(&self.drive_to_end(drive)?)
    }
}
