//! Profiles by name, which the module or a store keeps.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use toolgate_protocol::{GuardQuery, GuardResult, PROFILES_RECORD, Profile, ProfileChoice, RegistryAction, Request};

use crate::instance::{DEFAULT_MEMORY_LIMIT, Instance, Owned};
use crate::policy::finite;
use crate::store::Store;
use crate::{Policy, Result, records};

/// Profiles by name, beside those that are built in. [`Fleet::profiles`](crate::Fleet::profiles) gives one in a store.
///
/// A faulty profile is an [`Error::Policy`](crate::Error::Policy). An unknown name, a name that is
/// taken and a change to a built-in are each an [`Error::Request`](crate::Error::Request).
pub struct Registry(Backing);

enum Backing {
    InMemory(Owned),
    Stored(Arc<dyn Store>),
}

impl Registry {
    /// A registry that holds only the built-in profiles.
    pub fn new() -> Result<Self> {
        Ok(Self(Backing::InMemory(Instance::new(DEFAULT_MEMORY_LIMIT)?.open(&Request::OpenRegistry {})?)))
    }

    pub(crate) fn stored(store: Arc<dyn Store>) -> Self {
        Self(Backing::Stored(store))
    }

    /// Adds a profile, under the `name` in its text.
    pub fn create(&self, text: &str) -> Result<Profile> {
        self.send(RegistryAction::Create { text: text.into() })
    }

    /// Replaces the profile that has the `name` in this text.
    pub fn update(&self, text: &str) -> Result<Profile> {
        self.send(RegistryAction::Update { text: text.into() })
    }

    /// Removes a profile.
    pub fn delete(&self, name: &str) -> Result<()> {
        self.send::<IgnoredAny>(RegistryAction::Delete { name: name.into() })?;
        Ok(())
    }

    /// One profile's settings.
    pub fn get(&self, name: &str) -> Result<Profile> {
        self.send(RegistryAction::Get { name: name.into() })
    }

    /// Every profile, the built-ins first.
    pub fn list(&self) -> Result<Vec<Profile>> {
        self.send(RegistryAction::List {})
    }

    /// Loads a profile as it now stands, to run sessions under.
    pub fn policy(&self, name: &str) -> Result<Policy> {
        Policy::from_source(self.send(RegistryAction::Source { name: name.into() })?)
    }

    /// Sets or clears the global default.
    pub fn set_default(&self, name: Option<&str>) -> Result<()> {
        self.send::<IgnoredAny>(RegistryAction::SetDefault { name: name.map(Into::into) })?;
        Ok(())
    }

    /// The first profile that is named by the plan, the action, the project, the registry's default or
    /// `TOOLGATE_PROFILE`, or else `manual`.
    pub fn effective(&self, mut choice: ProfileChoice) -> Result<Profile> {
        if choice.environment.is_none()
            && let Some(name) = std::env::var_os("TOOLGATE_PROFILE")
            && !name.is_empty()
        {
            choice.environment = Some(name.to_string_lossy().into());
        }
        self.send(RegistryAction::Effective(choice))
    }

    /// Asks one profile's guards.
    pub fn evaluate_guard(&self, name: &str, query: GuardQuery) -> Result<GuardResult> {
        self.send(RegistryAction::Guard { name: name.into(), query: finite(query)? })
    }

    fn send<T: DeserializeOwned>(&self, action: RegistryAction) -> Result<T> {
        use RegistryAction::{Create, Delete, SetDefault, Update};
        let store = match &self.0 {
            Backing::InMemory(owned) => return owned.request(|registry| Request::Registry { registry, action }),
            Backing::Stored(store) => &**store,
        };
        let about = |record| Request::StoredRegistry { record, action: action.clone() };
        match action {
            Create { .. } | Update { .. } | Delete { .. } | SetDefault { .. } => {
                records::change(store, PROFILES_RECORD, about)
            }
            _ => records::read(store, PROFILES_RECORD, about),
        }
    }
}
