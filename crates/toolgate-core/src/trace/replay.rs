//! Counts a replay's decisions, its stopped runs, and what a second policy would change.

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{
    Body, Comparison, Decision, DecisionCount, Event, OtherDecision, ROOT, Replay, RunGroup, Runs, StoppedRun,
    TraceOptions, TraceRow, Verdict,
};

use super::Place;
use super::playback::Run;
use toolgate_decider::text::visible;

/// A label with more values than this is not one to group by. The rest are pooled.
const MAX_GROUPS: usize = 200;
/// Policies bound the rules, but grants and the profiles of sub-agents do not.
const MAX_COUNTS: usize = 2000;
const SUMMARY_CHARS: usize = 200;

pub struct Replayer {
    limit: usize,
    rows: Option<Vec<TraceRow>>,
    replay: Replay,
    comparison: Option<Comparison>,
}

impl Replayer {
    pub fn new(options: &TraceOptions, limit: usize) -> Self {
        let rows = (options.rows == Some(true)).then(Vec::new);
        let comparison = options.against.as_ref().map(|_| Comparison::default());
        Self { limit, rows, replay: Replay::default(), comparison }
    }

    pub fn decided(
        &mut self,
        run: &mut Run,
        place: Place<'_>,
        event: &Event,
        decision: &Decision,
        other: Option<&Decision>,
    ) {
        let other = other.filter(|other| other.decision != decision.decision);
        let is_plain_turn = matches!(event.body, Body::Turn(_)) && decision.decision == Verdict::Allow;
        let row = || row(&run.name, place, event, decision, other);
        if !is_plain_turn {
            self.count(decision);
        }
        if let Some(rows) = &mut self.rows
            && (!is_plain_turn || other.is_some())
        {
            rows.push(row());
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

    pub fn take_rows(&mut self) -> Vec<TraceRow> {
        self.rows.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn finish(self) -> (Option<Replay>, Option<Comparison>) {
        (Some(self.replay), self.comparison)
    }
}

fn row(run: &str, place: Place<'_>, event: &Event, decision: &Decision, other: Option<&Decision>) -> TraceRow {
    let (tool, summary) = match &event.body {
        Body::Call(call) => {
            let server = call.server.as_ref().map(|server| format!("{server}/"));
            (Some(server.unwrap_or_default() + &call.tool), summary(&call.args))
        }
        Body::Spawn(spawn) => (None, format!("sub-agent {}", spawn.child)),
        _ => (None, "model turn".into()),
    };
    TraceRow {
        run: run.into(),
        file: place.file.into(),
        line: place.line,
        agent: event.agent.clone().filter(|agent| agent != ROOT),
        tool,
        summary: visible(&summary, SUMMARY_CHARS).to_string(),
        decision: decision.decision,
        code: decision.code,
        rule: decision.rule.clone(),
        against: other.map(|it| OtherDecision { decision: it.decision, code: it.code, rule: it.rule.clone() }),
    }
}

/// What a call is known by, such as its command or path, comes before the text that it carries.
fn summary(args: &Object) -> String {
    let is_telling = |key: &str| ["command", "path", "url"].iter().any(|it| key.ends_with(it));
    let first = args.iter().filter(|(key, _)| is_telling(key));
    let shown = |(key, value): (&String, &Value)| match value {
        Value::String(text) if args.len() == 1 || is_telling(key) => text.clone(),
        _ => format!("{key}={value}"),
    };
    Vec::from_iter(first.chain(args.iter().filter(|(key, _)| !is_telling(key))).map(shown)).join(" ")
}
