//! Puts a stored session under what its store's records say: its policy, a candidate, a stop and named profiles.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{
    Error, FLEET_RECORD, FleetState, PROFILES_RECORD, Resume, Rollout, SharedRecord, Spawn, YIELDING_PROFILE,
};

use super::host::Host;
use crate::fleet::{self, CompiledPolicies, NamedProfiles, read_record};
use crate::json::json;
use crate::policy::shipped::PROFILES;
use crate::policy::{Policy, is_name};
use crate::render::errors;
use crate::session::{Session, Snapshot};

/// What a host brings to a session in a store.
pub struct StoreHome {
    pub policy: Rc<Policy>,
    /// `policy` only stands in, and the session goes on under the one that it last ran under.
    pub keeps_policy: bool,
    pub compiled: CompiledPolicies,
}

pub struct Fleet<'a> {
    host: &'a Host,
    home: &'a StoreHome,
    /// There is none in a store that keeps no records.
    state: Option<FleetState>,
}

impl<'a> Fleet<'a> {
    /// From a reply that tells whether the store is `in_parts`, and has its `fleet` if so.
    pub fn new(host: &'a Host, home: &'a StoreHome, reply: &Resume) -> Result<Self, Error> {
        let state = if reply.in_parts { Some(read_record(FLEET_RECORD, reply.fleet.as_deref())?) } else { None };
        Ok(Self { host, home, state })
    }

    pub fn has_records(&self) -> bool {
        self.state.is_some()
    }

    /// A session that is about to start with these labels, and the host's policy.
    pub async fn begin(&self, labels: &Object) -> Result<(Session, Rc<Policy>), Error> {
        if self.home.keeps_policy {
            return Err(errors::session_not_begun());
        }
        let mut session = Session::new(self.live_policy(labels, &self.home.policy).await?);
        self.join(&mut session, labels).await;
        Ok((session, self.home.policy.clone()))
    }

    /// A session that goes on, and the host's policy.
    pub async fn open(&self, snapshot: Snapshot<'_>) -> Result<(Session, Rc<Policy>), Error> {
        let host_policy = if self.home.keeps_policy {
            let known = snapshot.host_policy().ok_or_else(errors::policy_not_stored)?;
            self.policy(&known.digest.to_string()).await?
        } else {
            self.home.policy.clone()
        };
        let labels = snapshot.labels().clone();
        let mut session = snapshot.open(self.live_policy(&labels, &host_policy).await?)?;
        self.join(&mut session, &labels).await;
        Ok((session, host_policy))
    }

    async fn live_policy(&self, labels: &Object, host_policy: &Rc<Policy>) -> Result<Rc<Policy>, Error> {
        match self.state.as_ref().and_then(|state| fleet::rollout_for(&state.rollouts, labels)) {
            Some(Rollout { policy, .. }) => self.policy(policy).await,
            None => Ok(host_policy.clone()),
        }
    }

    async fn join(&self, session: &mut Session, labels: &Object) {
        let Some(state) = &self.state else { return };
        let halt = fleet::stop_for(state, labels).map(|stop| stop.reason.clone().unwrap_or_default());
        let candidate = match fleet::rollout_for(&state.candidates, labels) {
            // One that does not load must not take the live policy down with it.
            Some(Rollout { policy, .. }) => self.policy(policy).await.ok(),
            None => None,
        };
        session.join_fleet(halt, candidate);
    }

    async fn policy(&self, digest: &str) -> Result<Rc<Policy>, Error> {
        if !self.has_records() {
            return Err(errors::no_shared_records());
        }
        if digest.parse() == Ok(self.home.policy.digest) {
            return Ok(self.home.policy.clone());
        }
        let name = fleet::name_of_policy(digest);
        if let Some(policy) = self.home.compiled.get(&name) {
            return Ok(policy);
        }
        let value = self.host.read_record(&name).await?.ok_or_else(errors::policy_not_stored)?;
        self.home.compiled.compile(&name, &value)
    }

    /// Writing it anew for each session would have them all wait for one row.
    pub async fn record_if_unknown(&self, policy: &Policy) -> Option<SharedRecord> {
        let known = self.host.read_record(&fleet::name_of_policy(&policy.digest.to_string())).await;
        (!matches!(known, Ok(Some(_)))).then(|| fleet::record_of_policy(policy))
    }

    /// Puts a stored profile's texts in place of its name, so that the log shows what the sub-agent ran under.
    pub async fn fill_in_profile(&self, spawn: &mut Spawn) -> Result<(), Error> {
        let Some(Value::String(name)) = &spawn.profile else { return Ok(()) };
        let is_built_in = PROFILES.get(name).is_some() && name != YIELDING_PROFILE;
        if !self.has_records() || !is_name(name) || is_built_in {
            return Ok(());
        }
        let record = self.host.read_record(PROFILES_RECORD).await?;
        let profiles: NamedProfiles = read_record(PROFILES_RECORD, record.as_deref())?;
        if profiles.texts.contains_key(name) {
            spawn.profile = Some(json(&Policy::load(&profiles.source(name))?.source()).into());
        }
        Ok(())
    }
}
