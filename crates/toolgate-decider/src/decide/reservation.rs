//! What letting a call run would take.

use toolgate_protocol::ROOT;

use super::case::Case;
use super::{budgets, limits, marks};
use crate::policy::limits::Limit;
use crate::policy::marks::Watch;
use crate::state::{Agent, Flag, Reservation, Touched};

pub fn plan(case: &Case<'_>) -> Reservation {
    let (call, state) = (&case.call, case.state);
    let serial = state.serial.saturating_add(1);
    let mut reservation = Reservation { serial, cost: call.effects.cost, ..Reservation::default() };
    let mut charge = |owner: &str, limit: &Limit| {
        if let Some(amount) = limits::draw(call, limit).and_then(|draw| draw.amount) {
            case.books().add_charge(&mut reservation.charges, owner, &limit.counter, amount);
        }
    };
    for (owner, policy) in case.lineage.policies() {
        for limit in &policy.limits {
            charge(&owner.id, limit);
        }
    }
    for limit in case.candidate.iter().flat_map(|candidate| &candidate.limits) {
        if !is_live(case, limit) {
            charge(ROOT, limit);
        }
    }
    reservation.spending = budgets::charges(case.books(), case.lineage.counted_by(case.candidate), reservation.cost, 0);
    for (owner, policy) in case.lineage.policies() {
        for watch in &policy.watches {
            let touched = |flag| (owner.id.clone(), Touched { key: watch.key.clone(), flag });
            let mut flag = owner.marks.flag(watch);
            if marks::raises(call, watch) {
                reservation.raised.push(touched(flag));
                flag = Flag { is_raised: true, by: serial };
            }
            if marks::would_lower(call, watch) && !is_raised_by_a_running_call(case, owner, watch) {
                reservation.promised.push(touched(flag));
            }
        }
    }
    reservation
}

/// A candidate must not add to a count that the live policy goes by.
fn is_live(case: &Case<'_>, limit: &Limit) -> bool {
    let mut live = case.lineage.policies().flat_map(|(_, policy)| &policy.limits);
    live.any(|other| other.counter.has_meter_of(&limit.counter))
}

/// Such a call may spoil the proof before that has ended.
fn is_raised_by_a_running_call(case: &Case<'_>, owner: &Agent, watch: &Watch) -> bool {
    let calls = case.state.calls.all();
    calls.iter().filter_map(|open| open.reservation.as_ref()).any(|other| {
        // A call from an earlier step that never got its result is not still running.
        let is_running = other.serial > owner.spent.step_began;
        is_running && other.raised.iter().any(|(id, touched)| *id == owner.id && touched.key == watch.key)
    })
}
