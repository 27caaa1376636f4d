//! What the stages are given.

use toolgate_protocol::Context;

use super::counters::Books;
use crate::effect::AnalysedCall;
use crate::policy::Policy;
use crate::policy::safeguards::SafeguardLimits;
use crate::state::{Lineage, OpenCall, SessionState, Streak};

/// A call, and all that is known when it is judged.
pub struct Case<'a> {
    pub call: AnalysedCall<'a>,
    pub open: &'a OpenCall,
    pub sending: Sending,
    /// The host has a prompt of its own for calls that only their risk speaks against.
    pub defers_risk: bool,
    pub context: &'a Context,
    pub lineage: Lineage<'a>,
    /// The policy that runs in shadow beside the session's.
    pub candidate: Option<&'a Policy>,
    pub state: &'a SessionState,
    pub safeguards: SafeguardLimits,
    /// The repetitions that the call would carry on.
    pub streaks: Vec<Streak>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sending {
    First,
    /// The call is sent again, or its request is answered.
    Again,
}

impl<'a> Case<'a> {
    pub fn books(&self) -> Books<'a> {
        Books { state: self.state, vars: &self.context.vars }
    }

    /// The call was let run before, so it is not counted against limits again.
    pub fn is_counted(&self) -> bool {
        self.open.reservation.is_some()
    }
}
