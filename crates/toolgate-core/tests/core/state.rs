//! What a session must not forget: across policies, faulty clocks and long runs.

mod bounds;
mod clock;
mod facts;
mod memory;
mod migration;
mod policies;
mod refunds;
mod resends;
mod stored;
