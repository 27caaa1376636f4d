//! Sums a replay up for the person whose runs these are: the asks, the dangerous calls, and what could not be judged.

mod gaps;

use hashbrown::HashSet;
use toolgate_decider::sort::sort_by;
use toolgate_protocol::{AgentRuns, Danger, HeldCalls, Overview, Verdict};

pub use self::gaps::Gaps;
use super::row::Decided;
use super::run::Run;
use super::suggest::Suggester;
use super::tools::PolicyForAgents;

const DAY_MILLIS: u64 = 24 * 60 * 60 * 1000;
/// The start of the year 9999. A later time is in another unit, or damaged.
const LAST_DATE_MILLIS: u64 = 253_370_764_800_000;
/// Further causes are pooled with the first of their danger.
const MAX_GROUPS: usize = 500;
/// More than anybody has logs for.
const MAX_DAYS: usize = 100_000;
const SUGGESTIONS: usize = 10;

#[derive(Default)]
pub struct Overviewer {
    pub suggester: Suggester,
    pub gaps: Gaps,
    overview: Overview,
    days: HashSet<u64>,
    held: Vec<(Likeness, HeldCalls)>,
}

/// What dangerous calls have in common that are shown as one.
#[derive(PartialEq)]
struct Likeness {
    danger: Danger,
    rule: Option<String>,
    /// The command that does the harm, such as `git reset`.
    command: String,
}

impl Overviewer {
    pub fn decided(&mut self, run: &mut Run, decided: &Decided<'_>) {
        let Some(call) = decided.call() else { return };
        self.suggester.decided(&mut run.player, decided.event, decided.decision);
        self.gaps.note_call(&run.player.policy, call, decided.decision);
        self.overview.asked += u64::from(decided.decision.decision == Verdict::Ask);
        self.overview.denied += u64::from(decided.decision.decision == Verdict::Deny);
        if let Some(at) = decided.event.at.filter(|&at| at < LAST_DATE_MILLIS) {
            self.note_time(at);
        }
        if let Some(danger) = decided.danger() {
            self.hold(danger, &run.name, decided);
        }
    }

    fn note_time(&mut self, at: u64) {
        let (first, last) = self.overview.period.unwrap_or((at, at));
        self.overview.period = Some((first.min(at), last.max(at)));
        if self.days.len() < MAX_DAYS {
            self.days.insert(at / DAY_MILLIS);
        }
    }

    fn hold(&mut self, danger: Danger, run: &str, decided: &Decided<'_>) {
        self.overview.dangerous += 1;
        let command = decided.harm.as_ref().map(|harm| harm.command.clone()).unwrap_or_default();
        let likeness = Likeness { danger, rule: decided.decision.rule.clone(), command };
        let example = decided.reasoned_row(run);
        let is_full = self.held.len() >= MAX_GROUPS;
        let same = self.held.iter().position(|(known, _)| *known == likeness);
        let pool = self.held.iter().position(|(known, _)| is_full && known.danger == danger);
        match same.or(pool).and_then(|index| self.held.get_mut(index)) {
            Some((_, group)) => {
                group.count += 1;
                if example.row.summary.len() < group.example.row.summary.len() {
                    group.example = example;
                }
            }
            None => self.held.push((likeness, HeldCalls::new(example))),
        }
    }

    pub fn end(&mut self, run: &Run) {
        self.gaps.note_run(run);
        let Some(agent) = run.agent else { return };
        let agents = &mut self.overview.agents;
        match agents.iter_mut().find(|known| known.name == agent.name) {
            Some(known) => known.runs += run.tally().total,
            None => agents.push(AgentRuns::new(agent.name, run.tally().total)),
        }
    }

    pub fn finish(self, policy: &PolicyForAgents, limit: usize) -> Overview {
        let mut overview = self.overview;
        overview.days = self.days.len() as u64;
        overview.held = varied(self.held, limit);
        overview.suggestions = self.suggester.finish(&policy.given, SUGGESTIONS);
        overview.gaps = self.gaps.finish(policy);
        sort_by(&mut overview.agents, |a, b| b.runs.cmp(&a.runs));
        overview
    }
}

/// The commonest group of each danger, then the next of each, so that a short list shows them all.
fn varied(mut groups: Vec<(Likeness, HeldCalls)>, limit: usize) -> Vec<HeldCalls> {
    sort_by(&mut groups, |(a, of_a), (b, of_b)| a.danger.cmp(&b.danger).then(of_b.count.cmp(&of_a.count)));
    let mut ranked = Vec::new();
    for same_danger in groups.chunk_by(|(a, _), (b, _)| a.danger == b.danger) {
        for (index, group) in same_danger.iter().enumerate() {
            // Work is lost in more ways than anything else goes wrong.
            let per_round = if group.0.danger == Danger::Destroy { 3 } else { 1 };
            ranked.push((index / per_round, group));
        }
    }
    sort_by(&mut ranked, |(rank_a, (a, _)), (rank_b, (b, _))| (rank_a, a.danger).cmp(&(rank_b, b.danger)));
    ranked.into_iter().take(limit).map(|(_, (_, group))| group.clone()).collect()
}
