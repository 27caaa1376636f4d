//! The records that a store's sessions share, apart from their counters: stops, rollouts, policies and profiles.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolgate_protocol::json::Object;
use toolgate_protocol::{
    Error, FLEET_RECORD, FleetAction, FleetState, FleetStop, Layer, POLICY_RECORD_PREFIX, PolicySource, Rollout,
    SharedRecord, are_same_labels, has_labels,
};

use crate::json::json;
use crate::policy::Policy;
use crate::render::errors;

/// Each event of each session reads the whole record.
const MAX_FLEET_BYTES: usize = 256 << 10;
/// More plans and versions than a process has at work at one time.
const MAX_COMPILED: usize = 32;

/// The value of a record, or that of one which the store does not have.
pub fn read_record<T: DeserializeOwned + Default>(name: &str, value: Option<&str>) -> Result<T, Error> {
    value.map_or_else(|| Ok(T::default()), serde_json::from_str).map_err(|error| errors::corrupt_record(name, &error))
}

pub fn name_of_policy(digest: &str) -> String {
    format!("{POLICY_RECORD_PREFIX}{digest}")
}

pub fn record_of_policy(policy: &Policy) -> SharedRecord {
    SharedRecord::new(name_of_policy(&policy.digest.to_string()), json(&policy.source()))
}

/// Policies that have been compiled from their records, the latest at the back. Clones share them.
#[derive(Clone, Default)]
pub struct CompiledPolicies(Rc<RefCell<VecDeque<Compiled>>>);

/// With the name of its record.
type Compiled = (String, Rc<Policy>);

impl CompiledPolicies {
    pub fn get(&self, name: &str) -> Option<Rc<Policy>> {
        self.0.borrow().iter().find(|(known, _)| known == name).map(|(_, policy)| policy.clone())
    }

    pub fn compile(&self, name: &str, value: &str) -> Result<Rc<Policy>, Error> {
        let source: PolicySource = read_record(name, Some(value))?;
        let policy = Rc::new(Policy::load(&source).map_err(|error| errors::corrupt_record(name, &error))?);
        let mut compiled = self.0.borrow_mut();
        if compiled.len() >= MAX_COMPILED {
            compiled.pop_front();
        }
        compiled.push_back((name.into(), policy.clone()));
        Ok(policy)
    }
}

/// The profiles that a host has added to a registry. A store keeps them in this form.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedProfiles {
    pub texts: BTreeMap<String, String>,
    pub default: Option<String>,
}

impl NamedProfiles {
    /// The profile's own text, and those of all that it might extend.
    pub fn source(&self, name: &str) -> PolicySource {
        PolicySource { layers: vec![Layer { name: name.into(), untrusted: false }], files: self.texts.clone() }
    }
}

/// The stop that holds for a session with these labels.
pub fn stop_for<'a>(fleet: &'a FleetState, labels: &Object) -> Option<&'a FleetStop> {
    fleet.stops.iter().find(|stop| has_labels(labels, &stop.labels))
}

/// Of those that fit a session's labels, the one that names most of them, and then the newest.
pub fn rollout_for<'a>(rollouts: &'a [Rollout], labels: &Object) -> Option<&'a Rollout> {
    rollouts.iter().filter(|rollout| has_labels(labels, &rollout.labels)).max_by_key(|rollout| rollout.labels.len())
}

/// Changes a fleet's state, and gives the records to write.
pub fn act(fleet: &mut FleetState, action: FleetAction, at: u64) -> Result<Vec<SharedRecord>, Error> {
    let mut put = Vec::new();
    let mut add = |rollouts: &mut Vec<Rollout>, labels: Object, source: &PolicySource| -> Result<Rollout, Error> {
        let policy = Policy::load(source)?;
        put.push(record_of_policy(&policy));
        let mut rollout = Rollout::default();
        rollout.labels = labels;
        rollout.policy = policy.digest.to_string();
        rollout.name = policy.name;
        rollout.at = at;
        rollouts.retain(|other| !are_same_labels(&other.labels, &rollout.labels));
        rollouts.push(rollout.clone());
        Ok(rollout)
    };
    match action {
        FleetAction::Show {} => return Ok(put),
        FleetAction::Stop { labels, reason } => {
            fleet.stops.retain(|stop| !are_same_labels(&stop.labels, &labels.0));
            let mut stop = FleetStop::default();
            stop.labels = labels.0;
            stop.reason = reason;
            stop.at = at;
            fleet.stops.push(stop);
        }
        FleetAction::RollOut { labels, policy } => {
            let live = add(&mut fleet.rollouts, labels.0, &policy)?;
            fleet
                .candidates
                .retain(|tried| tried.policy != live.policy || !are_same_labels(&tried.labels, &live.labels));
        }
        FleetAction::TryCandidate { labels, policy } => _ = add(&mut fleet.candidates, labels.0, &policy)?,
        FleetAction::LiftStop { labels } => remove(&mut fleet.stops, |stop| &stop.labels, &labels.0, "stop")?,
        FleetAction::EndRollout { labels } => remove(&mut fleet.rollouts, |it| &it.labels, &labels.0, "rollout")?,
        FleetAction::EndCandidate { labels } => remove(&mut fleet.candidates, |it| &it.labels, &labels.0, "candidate")?,
        _ => return Err(errors::unknown_request()),
    }
    let value = json(fleet);
    if value.len() > MAX_FLEET_BYTES {
        return Err(errors::large_fleet(MAX_FLEET_BYTES));
    }
    put.push(SharedRecord::new(FLEET_RECORD, value));
    Ok(put)
}

/// Whoever ends one that is not there has misspelt it, and would believe it ended.
fn remove<T>(entries: &mut Vec<T>, labels_of: fn(&T) -> &Object, labels: &Object, kind: &str) -> Result<(), Error> {
    let place = entries.iter().position(|entry| are_same_labels(labels_of(entry), labels));
    entries.remove(place.ok_or_else(|| errors::not_in_fleet(kind, labels))?);
    Ok(())
}
