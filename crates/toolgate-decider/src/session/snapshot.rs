//! A session as text.

use std::rc::Rc;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use toolgate_protocol::text::without_bom;
use toolgate_protocol::{Error, PolicySource};

use super::Session;
use crate::digest::Hasher;
use crate::json::json;
use crate::policy::Policy;
use crate::render::errors;
use crate::state::{FORMAT, SessionState};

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
        let session = Self::restore_head(policy, snapshot)?;
        if !session.state.parked.is_empty() {
            return Err(errors::requests_do_not_match());
        }
        Ok(session)
    }

    /// The same, from a snapshot whose parked calls may still be in their store.
    #[inline(never)]
    pub(crate) fn restore_head(policy: Rc<Policy>, snapshot: &str) -> Result<Self, Error> {
        let corrupt = |error: serde_json::Error| errors::corrupt_snapshot(&error);
        let envelope: Envelope<'_> = serde_json::from_str(without_bom(snapshot)).map_err(corrupt)?;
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
        // A replacement that does not say what it replaced stands in for the policy that it is first opened with.
        if state.replacement.is_some() && state.replaced.is_none() {
            state.replaced = Some(policy.authored_digest());
        }

        let mut session = Self::with_state(policy.clone(), context, state);
        for (state, body) in envelope.requests {
            session.unpark_one(state.get(), body.get())?;
        }
        let current = match session.replacement_in_force() {
            Some(replacement) => load(replacement)?,
            None => policy,
        };
        session.adopt(current)?;
        Ok(session)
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
            None => load(&PolicySource::from_text(&own.text))?,
        };
        compiled.insert(own.text.clone(), own.policy.clone());
    }
    Ok(())
}
