//! `resume STORE POLICY ID`: the Rust host's part in `released.test.js`.
//!
//! It prints what the store holds as one JSON line, and then answers the events on standard input.

use std::sync::Arc;
use std::{env, io};

use serde_json::json;
use toolgate::Policy;
use toolgate::store::{PendingFilter, PostgresStore, SqliteStore, Store, StoreError};

fn main() -> Result<(), StoreError> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [place, policy, id] = args.as_slice() else { return Err("usage: resume STORE POLICY ID".into()) };
    let store: Arc<dyn Store> = match place.starts_with("postgres://") {
        true => Arc::new(PostgresStore::connect(place)?),
        false => Arc::new(SqliteStore::open(place)?),
    };
    let held = json!({
        "sessions": store.sessions()?,
        "session": store.session(id)?,
        "log": store.log(id)?,
        "pending": store.pending(&PendingFilter::default())?,
    });
    println!("{held}");
    let session = Policy::from_file(policy)?.resume(store, id)?;
    for event in io::stdin().lines() {
        println!("{}", session.handle_json(&event?)?);
    }
    Ok(())
}
