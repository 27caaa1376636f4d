//! The `limit` of a decision: which setting was met, and by how much.

use toolgate_protocol::{Amount, Limit};

use crate::decide::safeguards::{Runaway, Safeguard};
use crate::decide::spending::Overspending;
use crate::decide::{Cause, Finding};

pub fn met_by(finding: &Finding<'_>) -> Option<Limit> {
    let amounts = |setting: &str, max: Amount, observed: Amount| {
        Some(Limit { agent: finding.owner.into(), setting: setting.into(), max, observed })
    };
    let counts = |setting: &str, max: u64, observed: u64| amounts(setting, max.into(), observed.into());
    match finding.cause {
        Cause::Runaway(Runaway::Stopped(stop)) => stop.limit.clone(),
        Cause::Runaway(Runaway::TooLong { elapsed, max }) => {
            counts(Safeguard::Duration.setting(), max.millis(), elapsed)
        }
        Cause::Runaway(Runaway::Polling { elapsed, max }) => counts("polling", max.millis(), elapsed),
        Cause::Runaway(Runaway::Loop { period, rounds, max, .. }) => {
            let safeguard = if period == 1 { Safeguard::Repeat } else { Safeguard::Cycle };
            counts(safeguard.setting(), max.into(), u64::from(rounds) + 1)
        }
        Cause::Runaway(Runaway::Stall { rounds, max }) => {
            counts(Safeguard::Stall.setting(), max.into(), u64::from(rounds) + 1)
        }
        Cause::Runaway(Runaway::Resent { sends, max }) => counts(Safeguard::Repeat.setting(), max.into(), sends.into()),
        Cause::Runaway(Runaway::Oversized { tokens, max, .. }) => counts(Safeguard::Input.setting(), max, tokens),
        Cause::Runaway(Runaway::Swollen { growth, max }) => counts(Safeguard::Growth.setting(), max, growth),
        Cause::Runaway(Runaway::Crowded { safeguard, observed, max }) => counts(safeguard.setting(), max, observed),
        Cause::NeverExplained { replies, max } => counts("explanation", max.into(), replies.into()),
        Cause::Limit { total, max, .. } => amounts("limits", max, total),
        Cause::Budget { total, max, .. } => amounts("budgets", max, total),
        Cause::TooManyCalls { calls, max } => counts("max_tool_calls_per_step", max, calls.saturating_add(1)),
        Cause::Overspent(Overspending::Cost { spent, declared, max }) => {
            amounts("max_total_cost", max, spent.plus(declared))
        }
        Cause::Overspent(Overspending::Unpriced { spent, max }) => amounts("max_total_cost", max?, spent),
        Cause::Overspent(Overspending::Tokens { used, max }) => counts("max_total_tokens", max, used),
        _ => None,
    }
}
