//! What a session's store brings to one event: shared counters, a stop, and a candidate in shadow.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Body, Call, CallResult, Decision, Event, ROOT};

use super::Session;
use crate::policy::Policy;
use crate::render::messages;
use crate::state::{Phase, SharedCounters, Stop, StoredCounters, Table, fingerprint, is_shared};

/// What an event's answer turned on outside its session. It is in the event's line of the log.
#[derive(Default, Serialize, Deserialize)]
pub struct SharedReadings {
    /// By the name of each counter. The amounts are texts, since a JSON number would round a long one.
    #[serde(default, skip_serializing_if = "Table::has_none")]
    used: Table<String, String>,
    /// The reason of a stop of the fleet.
    #[serde(skip_serializing_if = "Option::is_none")]
    halt: Option<String>,
}

impl Session {
    /// Counts what has a `by` as if this session were the only one, where it would otherwise be refused.
    #[doc(hidden)]
    pub fn simulate_counters(&mut self) {
        self.state.shared = SharedCounters::Simulated;
    }

    /// Puts the next event among the things that its line of the log tells of.
    #[doc(hidden)]
    pub fn relive(&mut self, readings: &SharedReadings, candidate: Option<Rc<Policy>>) {
        let mut used = Table::default();
        for (name, amount) in readings.used.iter() {
            used.insert(name.clone(), amount.parse().unwrap_or_default());
        }
        self.state.shared = SharedCounters::Logged(used);
        self.halt.clone_from(&readings.halt);
        self.candidate = candidate;
    }

    pub(crate) fn join_fleet(&mut self, halt: Option<String>, candidate: Option<Rc<Policy>>) {
        self.state.shared = SharedCounters::Stored(Box::default());
        self.halt = halt;
        self.candidate = candidate;
    }

    pub(crate) fn stored_counters(&mut self) -> Option<&mut StoredCounters> {
        if let SharedCounters::Stored(stored) = &mut self.state.shared { Some(stored) } else { None }
    }

    /// Whether any event could touch a counter in the store.
    pub(crate) fn may_use_stored_counters(&self) -> bool {
        let mut policies = self.policies().chain(&self.candidate);
        let calls = self.state.calls.all();
        let mut charges = calls.iter().flat_map(|open| &open.reservation).flat_map(|it| it.all_charges());
        matches!(self.state.shared, SharedCounters::Stored(_))
            && (policies.any(|policy| policy.shares_counters()) || charges.any(|(_, charge)| is_shared(&charge.meter)))
    }

    /// Gives what the latest event has read, and forgets it.
    pub(super) fn take_readings(&mut self) -> Option<SharedReadings> {
        let mut readings = SharedReadings { halt: self.halt.clone(), ..SharedReadings::default() };
        if let Some(stored) = self.stored_counters() {
            for (name, used) in stored.readings.borrow_mut().drain() {
                readings.used.insert(name.clone(), used.to_string());
                stored.read.push(name);
            }
        }
        (readings.halt.is_some() || !readings.used.is_empty()).then_some(readings)
    }

    /// The stop that an event meets while its fleet is stopped. Requests and approvals are left as they are, for when
    /// that is lifted. It holds in shadow mode too.
    pub(super) fn meet_halt(&mut self, event: &Event) -> Option<Decision> {
        let mut stop = messages::halted(self.halt.as_ref()?);
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        match &event.body {
            Body::Turn(_) => {}
            Body::Spawn(_) => stop = messages::not_started(stop),
            Body::Call(call) => {
                self.cancel_if_only_allowed(agent, call);
                messages::mark_not_run(&mut stop);
            }
            Body::Resolve(resolve) if resolve.approve => messages::mark_not_run(&mut stop),
            _ => return None,
        }
        if let Some(agent) = self.state.agents.get_mut(agent)
            && !agent.stop.as_ref().is_some_and(Stop::holds)
        {
            agent.stop = Some(Stop::of(&stop));
        }
        Some(stop)
    }

    /// Nobody will come back for a call that was allowed with no approval, so it must not keep its share of a cap.
    fn cancel_if_only_allowed(&mut self, agent: &str, call: &Call) {
        let Some(open) = self.state.calls.get(agent, &call.id) else { return };
        if matches!(open.phase, Phase::Allowed) && open.approval.is_none() && open.fingerprint == fingerprint(call) {
            _ = self.result(agent, &CallResult { id: call.id.clone(), cancelled: true, ..CallResult::default() });
        }
    }
}
