//! What the hooks, the proxy and the approver's commands share: which policy holds, and the store.

pub mod afar;
mod agent;
pub mod checkout;
mod digest;
mod here;
pub mod hooks;
mod host;
pub mod layers;
pub mod mending;
pub mod notes;
pub mod pause;
pub mod person;
pub mod places;
pub mod protected;
pub mod requests;
mod setup;
pub mod store;
pub mod trust;

pub use self::agent::Agent;
pub use self::digest::digest;
pub use self::here::Here;
pub use self::host::Host;
pub use self::setup::{Setup, personal_policy};
pub use self::store::store;
