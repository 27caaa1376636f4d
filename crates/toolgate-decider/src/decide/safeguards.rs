//! Stops runaways: loops, endless polls and sessions, oversized turns and spawn trees.

mod safeguard;

use toolgate_protocol::{CHARS_PER_TOKEN, Code, Duration, ROOT, Turn, Verdict};

pub use self::safeguard::Safeguard;
use super::case::{Case, Sending};
use crate::policy::safeguards::SafeguardLimits;
use crate::policy::settings::MAX_AGENTS;
use crate::state::{Agent, Lineage, Phase, SessionState, Stop, Streak};

/// While outcomes keep changing the agent is learning something, so it gets this many times the room.
const PROGRESS_FACTOR: u32 = 10;
/// Early enough for the model to change course before it is stopped.
const WARN_FROM: u32 = 3;

/// How an agent has met a safeguard.
#[derive(Clone, Copy)]
pub enum Runaway<'a> {
    /// It was stopped earlier, and no person has spoken since.
    Stopped(&'a Stop),
    TooLong {
        elapsed: u64,
        max: Duration,
    },
    Polling {
        elapsed: u64,
        max: Duration,
    },
    /// A block of `period` calls has been made `rounds` times. If it `is_idle`, they brought nothing new.
    Loop {
        period: usize,
        rounds: u32,
        max: u32,
        is_idle: bool,
    },
    Stall {
        rounds: u32,
        max: u32,
    },
    /// One call has been sent again and again.
    Resent {
        sends: u32,
        max: u32,
    },
    /// If it `has_growth_limit`, the ceiling is not the only bound on a turn.
    Oversized {
        tokens: u64,
        max: u64,
        has_growth_limit: bool,
    },
    /// A turn has `growth` more tokens than the last.
    Swollen {
        growth: u64,
        max: u64,
    },
    /// One more sub-agent would bring a count to `observed`.
    Crowded {
        safeguard: Safeguard,
        observed: u64,
        max: u64,
    },
}

impl Runaway<'_> {
    pub fn code(self) -> Code {
        match self {
            Self::Stopped(stop) => stop.code,
            Self::TooLong { .. } => Code::DurationLimit,
            Self::Polling { .. } => Code::PollingLimit,
            Self::Loop { period: 1, .. } | Self::Resent { .. } => Code::RepeatCallLimit,
            Self::Loop { .. } => Code::CycleLimit,
            Self::Stall { .. } => Code::StallLimit,
            Self::Oversized { .. } | Self::Swollen { .. } => Code::PerTurnInputExceeded,
            Self::Crowded { safeguard: Safeguard::Children, .. } => Code::SpawnLimit,
            Self::Crowded { safeguard: Safeguard::Depth, .. } => Code::DepthLimit,
            Self::Crowded { .. } => Code::AgentLimit,
        }
    }

    /// An agent that cannot have one more child can still go on alone.
    pub fn verdict(self) -> Verdict {
        if matches!(self, Self::Crowded { .. }) { Verdict::Deny } else { Verdict::Stop }
    }

    /// Whose limit it is, if this agent has met it.
    pub fn owner(self, agent: &Agent) -> &str {
        if matches!(self, Self::TooLong { .. }) { ROOT } else { &agent.id }
    }
}

/// What stops a call.
pub fn of_call<'a>(case: &Case<'a>) -> Option<Runaway<'a>> {
    if let Some(runaway) = standing(case.lineage.agent, &case.safeguards, case.state) {
        return Some(runaway);
    }
    match case.sending {
        Sending::First => case.streaks.iter().find_map(|streak| overrun(case, streak)).or_else(|| stalled(case)),
        Sending::Again => resent_too_often(case),
    }
}

/// What stops a turn.
pub fn of_turn<'a>(lineage: &Lineage<'a>, state: &SessionState, turn: &Turn) -> Option<Runaway<'a>> {
    let limits = lineage.safeguards();
    standing(lineage.agent, &limits, state)
        .or_else(|| oversized(&limits, turn))
        .or_else(|| swollen(lineage.agent, &limits, turn))
}

/// What keeps an agent from having one more child.
pub fn of_spawn<'a>(lineage: &Lineage<'a>, state: &SessionState) -> Option<Runaway<'a>> {
    let limits = lineage.safeguards();
    standing(lineage.agent, &limits, state).or_else(|| crowded(lineage.agent, &limits, state))
}

/// What stops an agent whatever it does next.
fn standing<'a>(agent: &'a Agent, limits: &SafeguardLimits, state: &SessionState) -> Option<Runaway<'a>> {
    if let Some(stop) = &agent.stop
        && stop.holds()
    {
        return Some(Runaway::Stopped(stop));
    }
    let (max, elapsed) = (limits.max_duration?, state.elapsed()?);
    (elapsed > max.millis()).then_some(Runaway::TooLong { elapsed, max })
}

fn limit_for(limits: &SafeguardLimits, streak: &Streak) -> Option<u32> {
    if streak.period == 1 { limits.repeat_call_limit } else { limits.cycle_limit }
}

fn overrun(case: &Case<'_>, streak: &Streak) -> Option<Runaway<'static>> {
    let limit = limit_for(&case.safeguards, streak);
    if let Some(max) = streak.poll {
        let elapsed = case.state.clock().abs_diff(streak.since);
        let is_over = elapsed > max.millis() && streak.rounds >= limit.unwrap_or(1);
        return is_over.then_some(Runaway::Polling { elapsed, max });
    }
    let (limit, period) = (limit?, streak.period);
    if streak.idle_rounds >= limit {
        return Some(Runaway::Loop { period, rounds: streak.idle_rounds, max: limit, is_idle: true });
    }
    let max = limit * PROGRESS_FACTOR;
    (streak.rounds >= max).then_some(Runaway::Loop { period, rounds: streak.rounds, max, is_idle: false })
}

fn stalled(case: &Case<'_>) -> Option<Runaway<'static>> {
    let (max, rounds) = (case.safeguards.stall_limit?, case.lineage.agent.history.stalled());
    (rounds >= max).then_some(Runaway::Stall { rounds, max })
}

/// A framework resends a call a few times around an approval. It has no reason to keep resending a denied one.
fn resent_too_often(case: &Case<'_>) -> Option<Runaway<'static>> {
    let limit = case.safeguards.repeat_call_limit?;
    let max = if matches!(case.open.phase, Phase::Denied(_)) { limit } else { limit * PROGRESS_FACTOR };
    let sends = case.open.sends;
    (sends > max.max(WARN_FROM)).then_some(Runaway::Resent { sends, max })
}

fn oversized(limits: &SafeguardLimits, turn: &Turn) -> Option<Runaway<'static>> {
    let (max, tokens) = (limits.per_turn_input_max?, input_tokens(turn)?);
    (tokens > max).then_some(Runaway::Oversized { tokens, max, has_growth_limit: limits.per_turn_growth_max.is_some() })
}

fn swollen(agent: &Agent, limits: &SafeguardLimits, turn: &Turn) -> Option<Runaway<'static>> {
    let (max, growth) = (limits.per_turn_growth_max?, growth(agent, turn)?);
    (growth > max).then_some(Runaway::Swollen { growth, max })
}

/// What a turn adds to the agent's last allowed one. A first turn may carry on a long conversation, so it adds nothing.
pub fn growth(agent: &Agent, turn: &Turn) -> Option<u64> {
    Some(input_tokens(turn)?.saturating_sub(agent.last_input?))
}

fn crowded(parent: &Agent, limits: &SafeguardLimits, state: &SessionState) -> Option<Runaway<'static>> {
    for (safeguard, observed) in demands_of_spawn(parent, state) {
        if let Some(max) = safeguard.value(limits)
            && observed > max
        {
            return Some(Runaway::Crowded { safeguard, observed, max });
        }
    }
    let (observed, max) = (u64::from(state.agents.count()) + 1, u64::from(MAX_AGENTS));
    (observed > max).then_some(Runaway::Crowded { safeguard: Safeguard::Agents, observed, max })
}

/// A repetition that will soon meet its limit.
pub fn nearly_looping(case: &Case<'_>) -> Option<Streak> {
    let is_near = |streak: &Streak| match limit_for(&case.safeguards, streak) {
        Some(limit) if streak.poll.is_none() => {
            streak.idle_rounds + 1 >= WARN_FROM || streak.rounds + WARN_FROM >= limit * PROGRESS_FACTOR
        }
        _ => false,
    };
    case.streaks.iter().copied().find(is_near)
}

/// The rounds with nothing new, if they will soon meet their limit.
pub fn nearly_stalled(case: &Case<'_>) -> Option<u32> {
    let rounds = case.lineage.agent.history.stalled();
    let is_near = rounds > 0 && rounds.saturating_add(WARN_FROM) >= case.safeguards.stall_limit?;
    (is_near && case.sending == Sending::First).then_some(rounds)
}

pub fn input_tokens(turn: &Turn) -> Option<u64> {
    turn.input_tokens.or(turn.input_chars.map(|chars| chars.div_ceil(CHARS_PER_TOKEN)))
}

/// The lowest value of each loop limit under which `overrun` and `stalled` let a call through.
pub fn demands_of_call(agent: &Agent, fingerprint: u64) -> Vec<(Safeguard, u64)> {
    let stall = u64::from(agent.history.stalled()) + 1;
    let mut demands = vec![(Safeguard::Repeat, 1), (Safeguard::Cycle, 1), (Safeguard::Stall, stall)];
    for streak in agent.history.streaks(fingerprint).iter().filter(|streak| streak.poll.is_none()) {
        let rounds = streak.idle_rounds.max(streak.rounds / PROGRESS_FACTOR);
        let safeguard = if streak.period == 1 { Safeguard::Repeat } else { Safeguard::Cycle };
        demands.push((safeguard, u64::from(rounds) + 1));
    }
    demands
}

/// What one more child of this agent would bring each count to.
pub fn demands_of_spawn(parent: &Agent, state: &SessionState) -> [(Safeguard, u64); 3] {
    let with_one_more = |running: u32, finished: u32| u64::from(running) + u64::from(finished) + 1;
    [
        (Safeguard::Children, with_one_more(parent.children.running, parent.children.finished)),
        (Safeguard::Depth, u64::from(parent.depth) + 1),
        (Safeguard::Agents, with_one_more(state.agents.count(), state.agents.finished)),
    ]
}
