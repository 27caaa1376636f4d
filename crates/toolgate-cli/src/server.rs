//! What the commands share that serve a store of the user's own, such as that of agents on a server.

pub mod answer;
pub mod cursor;
pub mod labels;
pub mod place;
