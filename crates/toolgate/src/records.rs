//! Has the module act on a record of a store.

use serde::de::DeserializeOwned;
use toolgate_protocol::{RecordChange, Request};

use crate::store::{Store, StoreInParts};
use crate::{Error, Result, request};

pub fn of(store: &dyn Store) -> Result<&dyn StoreInParts> {
    let unfit = || Error::Store("it keeps no policies, profiles or stops, as the built-in stores do".into());
    store.in_parts().ok_or_else(unfit)
}

/// For a request that changes nothing. It takes no lock.
pub fn read<T: DeserializeOwned>(
    store: &dyn Store,
    name: &str,
    about: impl Fn(Option<String>) -> Request,
) -> Result<T> {
    let value = of(store)?.records(&[name.into()]).map_err(Error::Store)?.pop().flatten();
    reply_in(&request(&about(value))?)
}

pub fn change<T: DeserializeOwned>(
    store: &dyn Store,
    name: &str,
    about: impl Fn(Option<String>) -> Request + Sync,
) -> Result<T> {
    let mut outcome = Err(Error::unexpected_step());
    let step = &mut |value| {
        outcome = request::<RecordChange>(&about(value));
        outcome.as_ref().map(|change| change.put.clone()).unwrap_or_default()
    };
    of(store)?.change_record(name, step).map_err(Error::Store)?;
    reply_in(&outcome?)
}

fn reply_in<T: DeserializeOwned>(change: &RecordChange) -> Result<T> {
    serde_json::from_str(change.reply.get()).map_err(Error::unreadable)
}
