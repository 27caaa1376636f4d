//! A session as text.

use std::rc::Rc;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use toolgate_protocol::json::Object;
use toolgate_protocol::text::without_bom;
use toolgate_protocol::{Context, Error, PolicySource};

use super::Session;
use crate::digest::Hasher;
use crate::json::json;
use crate::policy::Policy;
use crate::render::errors;
use crate::state::{FORMAT, HostPolicy, OwnProfile, SessionState};

#[derive(Deserialize)]
struct Envelope<'a> {
    snapshot: u64,
    sum: Option<&'a str>,
    context: Option<&'a RawValue>,
    state: Option<&'a RawValue>,
    /// The parked calls, where a store has put them back beside the rest: the state and the body of each.
    #[serde(default)]
    requests: Vec<(&'a RawValue, &'a RawValue)>,
}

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
        let session = Snapshot::read(snapshot)?.open(policy)?;
        session.check_whole()?;
        Ok(session)
    }

    /// Only a store that keeps sessions in parts may leave calls parked.
    pub(crate) fn check_whole(&self) -> Result<(), Error> {
        if !self.state.parked.is_empty() {
            return Err(errors::requests_do_not_match());
        }
        Ok(())
    }
}

/// A snapshot that has been read, and is under no policy yet.
pub struct Snapshot<'a> {
    context: Context,
    state: SessionState,
    requests: Vec<(&'a RawValue, &'a RawValue)>,
}

impl<'a> Snapshot<'a> {
    #[inline(never)]
    pub fn read(text: &'a str) -> Result<Self, Error> {
        let corrupt = |error: serde_json::Error| errors::corrupt_snapshot(&error);
        let envelope: Envelope<'_> = serde_json::from_str(without_bom(text)).map_err(corrupt)?;
        if !(1..=FORMAT).contains(&envelope.snapshot) {
            return Err(errors::newer_snapshot(envelope.snapshot, FORMAT));
        }
        let context = envelope.context.map_or("", RawValue::get);
        let state = envelope.state.map_or("", RawValue::get);
        if envelope.sum != Some(&sum(context, state)) {
            return Err(errors::wrong_checksum());
        }
        let context = serde_json::from_str(context).map_err(corrupt)?;
        let mut state: SessionState = serde_json::from_str(state).map_err(corrupt)?;
        if !state.agents.is_sound() || state.calls.all().iter().any(|open| state.agents.get(&open.agent).is_none()) {
            return Err(errors::agents_form_no_tree());
        }
        compile_profiles(&mut state)?;
        Ok(Self { context, state, requests: envelope.requests })
    }

    pub fn labels(&self) -> &Object {
        &self.context.labels
    }

    pub fn host_policy(&self) -> Option<HostPolicy> {
        self.state.host_policy
    }

    /// Its parked calls may still be in their store.
    #[inline(never)]
    pub fn open(self, policy: Rc<Policy>) -> Result<Session, Error> {
        let Self { context, mut state, requests } = self;
        // A replacement that does not say what it replaced stands in for the policy that it is first opened with.
        if state.replacement.is_some() && state.replaced.is_none() {
            state.replaced = Some(policy.authored_digest());
        }
        let mut session = Session::with_state(policy.clone(), context, state);
        for (state, body) in requests {
            session.unpark_one(state.get(), body.get())?;
        }
        session.reopen_with(policy)?;
        Ok(session)
    }
}

impl Session {
    /// Goes on as if it had been restored under this policy.
    #[doc(hidden)]
    pub fn reopen_with(&mut self, policy: Rc<Policy>) -> Result<(), Error> {
        self.opened_with = policy.clone();
        let current = match self.replacement_in_force() {
            Some(replacement) => load(replacement)?,
            None => policy,
        };
        self.adopt(current)
    }
}

fn sum(context: &str, state: &str) -> String {
    Hasher::default().text(context).text(state).finish().to_string()
}

fn load(source: &PolicySource) -> Result<Rc<Policy>, Error> {
    Policy::load(source).map(Rc::new).map_err(|error| errors::snapshot_with_bad_policy(&error))
}

/// Sub-agents often bring the same profile, which is then compiled once.
fn compile_profiles(state: &mut SessionState) -> Result<(), Error> {
    let mut compiled = HashMap::<String, Rc<Policy>>::new();
    for own in state.agents.iter_mut().filter_map(|agent| agent.profile.as_mut()) {
        own.policy = match compiled.get(&own.text) {
            Some(policy) => policy.clone(),
            None => load(&OwnProfile::source_of(&own.text))?,
        };
        compiled.insert(own.text.clone(), own.policy.clone());
    }
    Ok(())
}
