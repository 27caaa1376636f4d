//! A session as text, and one step of a session that lives in a store.

use std::rc::Rc;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use toolgate_protocol::{Answer, Body, Commit, Context, Error, ErrorCode, Event, PolicySource, Receipt, Transaction};

use super::log::answer_text;
use super::{Session, State};
use crate::Policy;
use crate::digest::Hasher;
use crate::output::json;

/// The version of a snapshot's layout.
const FORMAT: u64 = 1;
/// Counts the changes of meaning within that layout.
pub const REVISION: u32 = 1;

impl Session {
    /// The session's whole state, the same bytes on every host. It holds no tool output.
    pub fn snapshot(&self) -> String {
        let context = json(&*self.context);
        let state = json(&self.state);
        format!(r#"{{"snapshot":{FORMAT},"sum":"{}","context":{context},"state":{state}}}"#, sum(&context, &state))
    }

    /// Goes on from a snapshot under `policy`, or under the one that an event put in place of that very policy.
    ///
    /// # Errors
    /// `bad_snapshot` if it is corrupt or from a newer release.
    pub fn restore(policy: Rc<Policy>, snapshot: &str) -> Result<Self, Error> {
        let (context, mut state) = read(snapshot.trim_start_matches('\u{feff}'))?;
        let load = |source: &PolicySource| {
            Policy::load(source).map(Rc::new).map_err(|it| bad(format!("holds a policy that does not load: {it}")))
        };
        let mut compiled = HashMap::<String, Rc<Policy>>::new();
        for own in state.agents.iter_mut().filter_map(|agent| agent.profile.as_mut()) {
            own.policy =
                compiled.get(&own.text).cloned().map_or_else(|| load(&PolicySource::from_text(&own.text)), Ok)?;
            compiled.insert(own.text.clone(), own.policy.clone());
        }
        // A replacement that does not say what it replaced stands in for the policy that it is first opened with.
        if state.replacement.is_some() && state.replaced.is_none() {
            state.replaced = Some(policy.authored_digest());
        }
        let mut session = Self { context: Rc::new(context), state, ..Self::new(policy.clone()) };
        let current = session.replacement_in_force().map_or(Ok(policy), load)?;
        session.adopt(current)?;
        session.migrate();
        Ok(session)
    }

    /// Brings an older release's state up to date.
    fn migrate(&mut self) {
        if self.state.revision >= REVISION {
            return;
        }
        for agent in self.state.agents.iter_mut() {
            let policy = agent.profile.as_ref().map_or(&self.policy, |own| &own.policy);
            agent.meters.count_exceptions_apart(policy);
        }
        self.state.revision = REVISION;
    }

    /// One step of a stored session: from its snapshot, through an event, to what the store commits.
    ///
    /// # Errors
    /// `bad_snapshot`. A bad event is not an error here: it has an answer like any other.
    pub fn transact(
        policy: Rc<Policy>,
        snapshot: Option<&str>,
        event: &str,
        at: Option<u64>,
    ) -> Result<Transaction, Error> {
        let unchanged = |answer| Ok(Transaction { answer: answer_text(answer), commit: None });
        let event = match event.parse::<Event>() {
            Ok(event) => Event { at: at.or(event.at), ..event },
            Err(error) => return unchanged(Err(error)),
        };
        let mut session = match (snapshot, &event.body) {
            (Some(snapshot), Body::Start(_)) => {
                let session = Self::restore(policy, snapshot)?;
                let (shadow, warning) = (session.context.shadow, session.replacement_notice());
                let receipt = Receipt { resumed: true, shadow, warning, ..Receipt::default() };
                return unchanged(Ok(Answer::Receipt(receipt)));
            }
            (Some(snapshot), _) => Self::restore(policy, snapshot)?,
            (None, Body::Start(_)) => Self::new(policy),
            // Beginning afresh would hand a pruned session a new budget and no context.
            (None, _) => {
                return unchanged(Err(Error::new(
                    ErrorCode::UnknownHandle,
                    "The store has no such session. Send `start` first.",
                )));
            }
        };
        let recorded = session.record(event);
        let commit = recorded.entry.map(|entry| Commit {
            snapshot: session.snapshot(),
            labels: session.context.labels.clone(),
            pending: session.pending(session.state.clock()),
            entry,
        });
        Ok(Transaction { answer: recorded.answer, commit })
    }
}

fn sum(context: &str, state: &str) -> String {
    Hasher::default().text(context).text(state).finish().to_string()
}

fn bad(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::BadSnapshot, format!("The snapshot {cause:.400}."))
}

fn read(snapshot: &str) -> Result<(Context, State), Error> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        snapshot: u64,
        sum: Option<String>,
        #[serde(borrow)]
        context: Option<&'a RawValue>,
        #[serde(borrow)]
        state: Option<&'a RawValue>,
    }

    let corrupt = |error: serde_json::Error| bad(format!("is corrupt: {error}"));
    let envelope: Envelope<'_> = serde_json::from_str(snapshot).map_err(corrupt)?;
    if envelope.snapshot != FORMAT {
        return Err(bad(format!(
            "is in format {}, and this release reads format {FORMAT}; a newer toolgate may",
            envelope.snapshot
        )));
    }
    let [context, state] = [envelope.context, envelope.state].map(|part| part.map_or("", RawValue::get));
    if envelope.sum != Some(sum(context, state)) {
        return Err(bad("is corrupt: its checksum does not match"));
    }
    let state: State = serde_json::from_str(state).map_err(corrupt)?;
    if !state.agents.is_sound() || state.calls.iter().any(|open| state.agents.get(&open.agent).is_err()) {
        return Err(bad("is corrupt: its agents do not form a tree"));
    }
    Ok((serde_json::from_str(context).map_err(corrupt)?, state))
}
