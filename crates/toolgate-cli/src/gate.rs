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

pub use self::digest::digest;
pub use self::host::{Agent, Host};
pub use self::setup::Setup;
pub use self::store::store;
