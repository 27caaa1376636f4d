//! Stops runaways: loops, endless polls and sessions, oversized turns and spawn trees.

use toolgate_protocol::{Code, Duration, ROOT, Safeguards, Stage, Turn, Verdict};

use super::{Case, Finding};
use crate::policy::settings::MOST_AGENTS;
use crate::session::{Lineage, Phase, State, Streak};

/// While outcomes keep changing the agent is learning something, so it gets this many times the room.
const PROGRESS_FACTOR: u32 = 10;
/// Early enough for the model to change course before it is stopped.
const WARN_FROM: u32 = 3;
const CHARS_PER_TOKEN: u64 = 4;

fn stop(code: Code, reason: String) -> Finding {
    Finding::new(Stage::Safeguards, Verdict::Stop, code, reason)
}

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    let limits = case.lineage.safeguards();
    let looping = || match case.is_arriving {
        true => streaks(case).find_map(|streak| overrun(case, &limits, &streak)),
        false => resent_too_often(case, &limits),
    };
    found.extend(standing(&case.lineage, case.state).or_else(looping));
}

/// What stops an agent whatever it does next.
pub fn standing(lineage: &Lineage<'_>, state: &State) -> Option<Finding> {
    if let Some(held) = lineage.agent.stop.as_ref().filter(|stop| stop.holds()) {
        return Some(Finding { limit: held.limit.clone(), ..stop(held.code, held.reason.clone()) });
    }
    let (max, elapsed) =
        (lineage.safeguards().max_duration?, state.now.saturating_sub(state.began?));
    (elapsed > max.millis()).then(|| {
        let reason = format!(
            "The session has run for longer than its limit of {max}. Report what is done so far."
        );
        stop(Code::DurationLimit, reason).limit(ROOT, "max_duration", max.millis(), elapsed)
    })
}

/// The repetitions that this call would carry on.
pub fn streaks<'a>(case: &'a Case<'_>) -> impl Iterator<Item = Streak> + 'a {
    case.lineage.agent.history.streaks(case.open.fingerprint.short())
}

/// How long the call may be repeated, if it is a declared poll.
pub fn poll_allowance(case: &Case<'_>) -> Option<Duration> {
    let polls = case.lineage.policies().flat_map(|(_, policy)| &policy.polls);
    let effects = || case.act.effects.iter().filter(|effect| effect.may_loosen());
    polls
        .filter(|poll| effects().any(|effect| poll.selector.admits(case.act, effect)))
        .map(|poll| poll.duration)
        .min()
}

fn limit_for(limits: &Safeguards, streak: &Streak) -> Option<u32> {
    if streak.period == 1 { limits.repeat_call_limit } else { limits.cycle_limit }
}

fn overrun(case: &Case<'_>, limits: &Safeguards, streak: &Streak) -> Option<Finding> {
    let (agent, limit) = (&case.lineage.agent.id, limit_for(limits, streak));
    if let Some(allowance) = streak.poll {
        let elapsed = case.state.now.saturating_sub(streak.since);
        return (elapsed > allowance.millis() && streak.rounds >= limit.unwrap_or(1)).then(|| {
            let reason = format!("Polling has gone on for longer than its limit of {allowance}. Report what is still awaited.");
            stop(Code::PollingLimit, reason).limit(agent, "polling", allowance.millis(), elapsed)
        });
    }
    let (max, rounds, outcome) = match limit? {
        limit if streak.idle_rounds >= limit => (limit, streak.idle_rounds, " with nothing new"),
        limit if streak.rounds >= limit * PROGRESS_FACTOR => {
            (limit * PROGRESS_FACTOR, streak.rounds, "")
        }
        _ => return None,
    };
    let (code, setting) = match streak.period {
        1 => (Code::RepeatCallLimit, "repeat_call_limit"),
        _ => (Code::CycleLimit, "cycle_limit"),
    };
    let reason = format!(
        "{} {rounds} times in a row{outcome}, so the agent is stopped.",
        repeated(case, streak)
    );
    Some(stop(code, reason).limit(agent, setting, u64::from(max), u64::from(rounds) + 1))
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
    let (max, sends) =
        (limits.repeat_call_limit? * if is_denied { 1 } else { PROGRESS_FACTOR }, case.open.sends);
    (sends > max.max(WARN_FROM)).then(|| {
        let reason = format!(
            "The same call to `{}` has been sent {sends} times, so the agent is stopped.",
            case.act.tool()
        );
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
            streak.idle_rounds + 1 >= WARN_FROM
                || streak.rounds + WARN_FROM >= limit * PROGRESS_FACTOR
        })
    };
    let streak = streaks(case).take_while(|_| case.is_arriving).find(is_near)?;
    let what = repeated(case, &streak);
    Some(format!(
        "{what} {} times in a row. Try something else, or the agent will be stopped.",
        streak.rounds + 1
    ))
}

pub fn input_tokens(turn: &Turn) -> Option<u64> {
    turn.input_tokens.or(turn.input_chars.map(|chars| chars.div_ceil(CHARS_PER_TOKEN)))
}

pub fn oversized(lineage: &Lineage<'_>, turn: &Turn) -> Option<Finding> {
    let (max, tokens) = (lineage.safeguards().per_turn_input_max?, input_tokens(turn)?);
    (tokens > max).then(|| {
        let reason = format!("The turn's input of {tokens} tokens is over the limit of {max}. Shrink it and try again.");
        stop(Code::PerTurnInputExceeded, reason).limit(&lineage.agent.id, "per_turn_input_max", max, tokens)
    })
}

/// What keeps the agent from having one more child.
pub fn crowded(lineage: &Lineage<'_>, state: &State) -> Option<Finding> {
    let (parent, limits) = (lineage.agent, lineage.safeguards());
    let over = |code, setting, max: Option<u32>, observed: u32, kind: &str, what: &str| {
        let max = max.filter(|&max| observed > max)?;
        let reason = format!(
            "{kind} limit exceeded: at most {max} {what}. Do this work without another sub-agent."
        );
        let finding = Finding::new(Stage::Safeguards, Verdict::Deny, code, reason);
        Some(finding.limit(&parent.id, setting, u64::from(max), u64::from(observed)))
    };
    let (children, running) =
        (parent.children.running.saturating_add(parent.children.finished), state.agents.len());
    let in_step = running.saturating_add(state.agents.finished);
    over(
        Code::SpawnLimit,
        "max_children",
        limits.max_children,
        children.saturating_add(1),
        "Spawn",
        "children of one agent",
    )
    .or_else(|| {
        over(
            Code::DepthLimit,
            "max_depth_below",
            limits.max_depth_below,
            parent.depth + 1,
            "Depth",
            "levels below the root",
        )
    })
    .or_else(|| {
        over(
            Code::AgentLimit,
            "max_agents",
            limits.max_agents,
            in_step.saturating_add(1),
            "Agent",
            "agents in all",
        )
    })
    .or_else(|| {
        over(
            Code::AgentLimit,
            "max_agents",
            Some(MOST_AGENTS),
            running + 1,
            "Agent",
            "running agents",
        )
    })
}
