//! Stops runaways: loops, endless polls and sessions, oversized turns and spawn trees.

use toolgate_protocol::{Code, Duration, ROOT, Safeguards, Stage, Turn, Verdict};

use super::{Case, Finding};
use crate::effects::{Effect, What};
use crate::policy::settings::MOST_AGENTS;
use crate::session::{Agent, Lineage, Phase, State, Streak};

/// While outcomes keep changing the agent is learning something, so it gets this many times the room.
const PROGRESS_FACTOR: u32 = 10;
/// Early enough for the model to change course before it is stopped.
const WARN_FROM: u32 = 3;
const CHARS_PER_TOKEN: u64 = 4;

/// The safeguards that are one number each.
#[derive(Clone, Copy, PartialEq)]
pub enum Safeguard {
    Repeat,
    Cycle,
    Stall,
    Input,
    Duration,
    Children,
    Depth,
    Agents,
}

impl Safeguard {
    pub const ALL: [Self; 8] = [
        Self::Repeat,
        Self::Cycle,
        Self::Stall,
        Self::Input,
        Self::Duration,
        Self::Children,
        Self::Depth,
        Self::Agents,
    ];

    /// Its key in a policy.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Repeat => "repeat_call_limit",
            Self::Cycle => "cycle_limit",
            Self::Stall => "stall_limit",
            Self::Input => "per_turn_input_max",
            Self::Duration => "max_duration",
            Self::Children => "max_children",
            Self::Depth => "max_depth_below",
            Self::Agents => "max_agents",
        }
    }

    pub fn value(self, limits: &Safeguards) -> Option<u64> {
        match self {
            Self::Repeat => limits.repeat_call_limit.map(u64::from),
            Self::Cycle => limits.cycle_limit.map(u64::from),
            Self::Stall => limits.stall_limit.map(u64::from),
            Self::Input => limits.per_turn_input_max,
            Self::Duration => limits.max_duration.map(Duration::millis),
            Self::Children => limits.max_children.map(u64::from),
            Self::Depth => limits.max_depth_below.map(u64::from),
            Self::Agents => limits.max_agents.map(u64::from),
        }
    }
}

fn stop(code: Code, reason: String) -> Finding {
    Finding::new(Stage::Safeguards, Verdict::Stop, code, reason)
}

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    let limits = case.lineage.safeguards();
    let looping = || match case.is_arriving {
        true => streaks(case).find_map(|streak| overrun(case, &limits, &streak)).or_else(|| stalled(case, &limits)),
        false => resent_too_often(case, &limits),
    };
    found.extend(standing(&case.lineage, case.state).or_else(looping));
}

/// What stops an agent whatever it does next.
pub fn standing(lineage: &Lineage<'_>, state: &State) -> Option<Finding> {
    if let Some(held) = lineage.agent.stop.as_ref().filter(|stop| stop.holds()) {
        return Some(Finding { limit: held.limit.clone(), ..stop(held.code, held.reason.clone()) });
    }
    let (max, elapsed) = (lineage.safeguards().max_duration?, state.elapsed()?);
    (elapsed > max.millis()).then(|| {
        let reason = format!("The session has run for longer than its limit of {max}. Report what is done so far.");
        stop(Code::DurationLimit, reason).limit(ROOT, "max_duration", max.millis(), elapsed)
    })
}

/// The repetitions that this call would carry on.
pub fn streaks<'a>(case: &'a Case<'_>) -> impl Iterator<Item = Streak> + 'a {
    case.lineage.agent.history.streaks(case.open.fingerprint.short())
}

/// How long the call may be repeated, if it is a declared poll.
pub fn poll_allowance(case: &Case<'_>) -> Option<Duration> {
    let act = case.act;
    let allowance = |effect: &Effect| {
        let polls = case.lineage.policies().flat_map(|(_, policy)| &policy.polls);
        polls.filter(|poll| effect.may_loosen() && poll.selector.admits(act, effect)).map(|poll| poll.duration).min()
    };
    let polled: Vec<_> = act.effects.iter().filter_map(|effect| Some((effect.command, allowance(effect)?))).collect();
    let shortest = polled.iter().map(|&(_, allowance)| allowance).min()?;
    // A poll of `sleep` is no licence to repeat `sleep 1; make deploy`. One of the tool itself covers every command.
    let is_polled = |command| polled.binary_search_by_key(&command, |&(command, _)| command).is_ok();
    let changes = |effect: &&Effect| matches!(effect.what, What::Run | What::Write(_)) && !act.is_inert(effect);
    (is_polled(None) || act.effects.iter().filter(changes).all(|effect| is_polled(effect.command))).then_some(shortest)
}

fn limit_for(limits: &Safeguards, streak: &Streak) -> Option<u32> {
    if streak.period == 1 { limits.repeat_call_limit } else { limits.cycle_limit }
}

fn overrun(case: &Case<'_>, limits: &Safeguards, streak: &Streak) -> Option<Finding> {
    let (agent, limit) = (&case.lineage.agent.id, limit_for(limits, streak));
    if let Some(allowance) = streak.poll {
        let elapsed = case.state.clock().abs_diff(streak.since);
        return (elapsed > allowance.millis() && streak.rounds >= limit.unwrap_or(1)).then(|| {
            let reason =
                format!("Polling has gone on for longer than its limit of {allowance}. Report what is still awaited.");
            stop(Code::PollingLimit, reason).limit(agent, "polling", allowance.millis(), elapsed)
        });
    }
    let (max, rounds, outcome) = match limit? {
        limit if streak.idle_rounds >= limit => (limit, streak.idle_rounds, " with nothing new"),
        limit if streak.rounds >= limit * PROGRESS_FACTOR => (limit * PROGRESS_FACTOR, streak.rounds, ""),
        _ => return None,
    };
    let (code, setting) = match streak.period {
        1 => (Code::RepeatCallLimit, "repeat_call_limit"),
        _ => (Code::CycleLimit, "cycle_limit"),
    };
    let reason = format!("{} {rounds} times in a row{outcome}, so the agent is stopped.", repeated(case, streak));
    Some(stop(code, reason).limit(agent, setting, u64::from(max), u64::from(rounds) + 1))
}

fn stalled(case: &Case<'_>, limits: &Safeguards) -> Option<Finding> {
    let agent = case.lineage.agent;
    let (max, rounds) = (limits.stall_limit?, agent.history.stalled());
    (rounds >= max).then(|| {
        let reason = format!("{}, so the agent is stopped.", nothing_new(rounds));
        stop(Code::StallLimit, reason).limit(
            &agent.id,
            Safeguard::Stall.setting(),
            u64::from(max),
            u64::from(rounds) + 1,
        )
    })
}

fn nothing_new(rounds: u32) -> String {
    format!("Calls have got the same results or errors again {rounds} times, with nothing new between")
}

/// The lowest value of each loop limit under which `overrun` and `stalled` let a call through.
pub fn of_call(agent: &Agent, fingerprint: u64) -> Vec<(Safeguard, u64)> {
    let stall = u64::from(agent.history.stalled()) + 1;
    let mut demands = vec![(Safeguard::Repeat, 1), (Safeguard::Cycle, 1), (Safeguard::Stall, stall)];
    for streak in agent.history.streaks(fingerprint).filter(|streak| streak.poll.is_none()) {
        let rounds = streak.idle_rounds.max(streak.rounds / PROGRESS_FACTOR);
        let safeguard = if streak.period == 1 { Safeguard::Repeat } else { Safeguard::Cycle };
        demands.push((safeguard, u64::from(rounds) + 1));
    }
    demands
}

fn repeated(case: &Case<'_>, streak: &Streak) -> String {
    match streak.period {
        1 => format!("The same call to `{}` has been made", case.act.tool()),
        period => format!("The same {period} calls have been made"),
    }
}

/// A framework resends a call a few times around an approval. It has no reason to keep resending a denied one.
fn resent_too_often(case: &Case<'_>, limits: &Safeguards) -> Option<Finding> {
    let is_denied = matches!(case.open.phase, Phase::Denied { .. });
    let (max, sends) = (limits.repeat_call_limit? * if is_denied { 1 } else { PROGRESS_FACTOR }, case.open.sends);
    (sends > max.max(WARN_FROM)).then(|| {
        let reason =
            format!("The same call to `{}` has been sent {sends} times, so the agent is stopped.", case.act.tool());
        stop(Code::RepeatCallLimit, reason).limit(
            &case.lineage.agent.id,
            "repeat_call_limit",
            u64::from(max),
            u64::from(sends),
        )
    })
}

/// A word to the model while there is still time to change course.
pub fn warning(case: &Case<'_>) -> Option<String> {
    let is_near = |streak: &Streak| {
        let limit = limit_for(&case.lineage.safeguards(), streak).filter(|_| streak.poll.is_none());
        limit.is_some_and(|limit| {
            streak.idle_rounds + 1 >= WARN_FROM || streak.rounds + WARN_FROM >= limit * PROGRESS_FACTOR
        })
    };
    let looping = |streak: Streak| format!("{} {} times in a row", repeated(case, &streak), streak.rounds + 1);
    let stalling = || {
        let rounds = case.lineage.agent.history.stalled();
        let is_near = rounds > 0 && rounds.saturating_add(WARN_FROM) >= case.lineage.safeguards().stall_limit?;
        is_near.then(|| nothing_new(rounds))
    };
    let what = case.is_arriving.then(|| streaks(case).find(is_near).map(looping).or_else(stalling))??;
    Some(format!("{what}. Try something else, or the agent will be stopped."))
}

pub fn input_tokens(turn: &Turn) -> Option<u64> {
    turn.input_tokens.or(turn.input_chars.map(|chars| chars.div_ceil(CHARS_PER_TOKEN)))
}

pub fn oversized(lineage: &Lineage<'_>, turn: &Turn) -> Option<Finding> {
    let (max, tokens) = (lineage.safeguards().per_turn_input_max?, input_tokens(turn)?);
    (tokens > max).then(|| {
        let reason =
            format!("The turn's input of {tokens} tokens is over the limit of {max}. Shrink it and try again.");
        stop(Code::PerTurnInputExceeded, reason).limit(&lineage.agent.id, "per_turn_input_max", max, tokens)
    })
}

/// What one more child of this agent would bring each count to.
pub fn of_spawn(parent: &Agent, state: &State) -> [(Safeguard, u64); 3] {
    let with_one_more = |running: u32, finished: u32| u64::from(running) + u64::from(finished) + 1;
    [
        (Safeguard::Children, with_one_more(parent.children.running, parent.children.finished)),
        (Safeguard::Depth, u64::from(parent.depth) + 1),
        (Safeguard::Agents, with_one_more(state.agents.len(), state.agents.finished)),
    ]
}

/// What keeps the agent from having one more child.
pub fn crowded(lineage: &Lineage<'_>, state: &State) -> Option<Finding> {
    let (parent, limits) = (lineage.agent, lineage.safeguards());
    let stated =
        of_spawn(parent, state).into_iter().filter_map(|(it, observed)| Some((it, it.value(&limits)?, observed)));
    let capacity = (Safeguard::Agents, u64::from(MOST_AGENTS), u64::from(state.agents.len()) + 1);
    let (safeguard, max, observed) = stated.chain([capacity]).find(|(_, max, observed)| observed > max)?;
    let (code, kind, what) = match safeguard {
        Safeguard::Children => (Code::SpawnLimit, "Spawn", "children of one agent"),
        Safeguard::Depth => (Code::DepthLimit, "Depth", "levels below the root"),
        _ => (Code::AgentLimit, "Agent", "agents in all"),
    };
    let reason = format!("{kind} limit exceeded: at most {max} {what}. Do this work without another sub-agent.");
    let finding = Finding::new(Stage::Safeguards, Verdict::Deny, code, reason);
    Some(finding.limit(&parent.id, safeguard.setting(), max, observed))
}
