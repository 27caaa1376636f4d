//! Counts a replay's decisions, its stopped runs, and what a second policy would change.

use toolgate_protocol::{
    Body, Comparison, Decision, DecisionCount, FullRow, Replay, RunGroup, Runs, StoppedRun, TraceExtras, TraceOptions,
    TraceRow, Verdict,
};

use super::row::Decided;
use super::run::Run;

/// A label with more values than this is not one to group by. The rest are pooled.
const MAX_GROUPS: usize = 200;
/// Policies bound the rules, but grants and the profiles of sub-agents do not.
const MAX_COUNTS: usize = 2000;

pub struct Replayer {
    limit: usize,
    rows: Option<Vec<FullRow>>,
    has_details: bool,
    replay: Replay,
    comparison: Option<Comparison>,
}

impl Replayer {
    pub fn new(options: &TraceOptions, extras: &TraceExtras, limit: usize) -> Self {
        let rows = (options.rows == Some(true)).then(Vec::new);
        let comparison = options.against.as_ref().map(|_| Comparison::default());
        Self { limit, rows, has_details: extras.details == Some(true), replay: Replay::default(), comparison }
    }

    pub fn decided(&mut self, run: &mut Run, decided: &Decided<'_>) {
        let Decided { event, decision, other, .. } = *decided;
        let is_plain_turn = matches!(event.body, Body::Turn(_)) && decision.decision == Verdict::Allow;
        let row = || decided.row(&run.name);
        if !is_plain_turn {
            self.count(decision);
        }
        if let Some(rows) = &mut self.rows
            && (!is_plain_turn || other.is_some())
        {
            rows.push(if self.has_details { decided.whole_row(&run.name) } else { row().into() });
        }
        if let (Some(comparison), Some(other)) = (&mut self.comparison, other) {
            if other.decision > decision.decision {
                comparison.stricter += 1;
            } else {
                comparison.looser += 1;
            }
            if comparison.changes.len() < self.limit {
                comparison.changes.push(row());
            }
        }
        if decision.decision == Verdict::Stop && run.stop.is_none() {
            run.stop = Some((row().into(), run.calls));
        }
    }

    /// Keeps the counts in the order of verdict, code and rule.
    fn count(&mut self, Decision { decision, code, rule, .. }: &Decision) {
        let counts = &mut self.replay.decisions;
        let find = |rule| counts.binary_search_by(|it| (it.decision, it.code, &it.rule).cmp(&(*decision, *code, rule)));
        let rule = if counts.len() < MAX_COUNTS || find(rule).is_ok() { rule } else { &None };
        let index = find(rule).unwrap_or_else(|index| {
            counts.insert(index, DecisionCount { decision: *decision, code: *code, rule: rule.clone(), count: 0 });
            index
        });
        if let Some(counted) = counts.get_mut(index) {
            counted.count += 1;
        }
    }

    pub fn end(&mut self, run: &Run) {
        let (one, replay) = (Runs::one(run.solved), &mut self.replay);
        let (stopped, calls_saved) =
            run.stop.as_ref().map_or_else(Default::default, |(_, before)| (one, run.calls - before));
        replay.stopped += stopped;
        replay.calls_saved += calls_saved;
        if let Some((at, _)) = &run.stop
            && replay.stops.len() < self.limit
        {
            replay.stops.push(StoppedRun { at: TraceRow::clone(at), solved: run.solved, calls_saved });
        }

        let Some(name) = run.group.as_deref() else { return };
        let find = |name: &str| replay.groups.binary_search_by(|group| group.name.as_str().cmp(name));
        let name = if replay.groups.len() < MAX_GROUPS || find(name).is_ok() { name } else { "(others)" };
        let index = find(name).unwrap_or_else(|index| {
            replay.groups.insert(index, RunGroup { name: name.into(), ..RunGroup::default() });
            index
        });
        if let Some(group) = replay.groups.get_mut(index) {
            group.runs += one;
            group.stopped += stopped;
            group.calls_saved += calls_saved;
        }
    }

    pub fn take_rows(&mut self) -> Vec<FullRow> {
        self.rows.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn finish(self) -> (Option<Replay>, Option<Comparison>) {
        (Some(self.replay), self.comparison)
    }
}
