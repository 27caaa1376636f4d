//! The requests that act on a store's record. The host reads it, and writes what it is given.

use serde::Serialize;
use toolgate_decider::fleet::{self, read_record};
use toolgate_decider::json::json;
use toolgate_protocol::json::RawJson;
use toolgate_protocol::{
    Error, ErrorCode, FLEET_RECORD, FleetAction, PROFILES_RECORD, RecordChange, RegistryAction, SharedRecord,
};

use crate::registry::Registry;

pub fn act_on_fleet(record: Option<&str>, action: FleetAction, at: u64) -> Result<RecordChange, Error> {
    let mut state = read_record(FLEET_RECORD, record)?;
    let put = fleet::act(&mut state, action, at)?;
    change(put, &state)
}

pub fn act_on_profiles(record: Option<&str>, action: RegistryAction) -> Result<RecordChange, Error> {
    let before = Registry(read_record(PROFILES_RECORD, record)?);
    let mut after = before.clone();
    let reply = after.act(action)?;
    let put = (after.0 != before.0).then(|| SharedRecord::new(PROFILES_RECORD, json(&after.0)));
    change(Vec::from_iter(put), &reply)
}

fn change(put: Vec<SharedRecord>, reply: &impl Serialize) -> Result<RecordChange, Error> {
    let reply: RawJson =
        serde_json::from_str(&json(reply)).map_err(|error| Error::new(ErrorCode::Trap, error.to_string()))?;
    Ok(RecordChange::new(put, reply))
}
