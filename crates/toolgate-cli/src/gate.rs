//! What the hooks, the proxy and the approver's commands share: which policy holds, and the store.

mod digest;
mod host;
pub mod notes;
pub mod outdated;
pub mod places;
pub mod requests;
pub mod settings;
mod setup;
mod store;
pub mod trust;

use toolgate::{Call, Code, Decision, Session};

pub use self::digest::digest;
pub use self::host::{Agent, Host};
pub use self::setup::Setup;
pub use self::store::store;

/// Decides a call that will run if it is allowed. An approval is used up, so that it passes once.
///
/// Other calls are not claimed: a hook that two settings files both name sees each of them twice.
pub fn admit(session: &Session, call: Call) -> toolgate::Result<Decision> {
    let decision = decide(session, call.clone())?;
    match decision.code {
        Code::Approved if !call.claim => decide(session, Call { claim: true, ..call }),
        _ => Ok(decision),
    }
}

/// As [`Session::decide`], but an error stays one.
pub fn decide(session: &Session, event: impl Into<toolgate::Event>) -> toolgate::Result<Decision> {
    let answer = session.send(event)?;
    let none = || toolgate::Error::Runtime("it gave no decision".into());
    answer.decision().cloned().ok_or_else(none)
}
