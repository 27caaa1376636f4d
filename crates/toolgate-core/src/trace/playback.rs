//! Plays each run under the policy, and hands what comes of it to the task at hand.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::{
    Body, Context, Error, ErrorCode, Event, PolicySource, Runs, TraceNote, TraceOptions, TraceReport, TraceRow,
    TraceTask,
};

use super::Place;
use super::calibrate::{Calibrator, Gauge};
use super::player::{Played, Player};
use super::replay::Replayer;
use super::suggest::Suggester;
use toolgate_decider::Policy;
use toolgate_decider::render::errors;
use toolgate_decider::text::visible;

const LIMIT: u32 = 1000;
/// Each suggestion is for a person to weigh.
const SUGGESTIONS: u32 = 20;
const MAX_WARNINGS: usize = 100;
const MAX_NAME_CHARS: usize = 300;

pub struct Playback {
    pub policy: Rc<Policy>,
    /// The most entries in a list.
    pub limit: usize,
    against: Option<Rc<Policy>>,
    options: TraceOptions,
    task: Task,
    report: TraceReport,
    /// Where the first recorded `policy` event was, and how many there were.
    set_aside: Option<(TraceNote, u64)>,
    /// The first line that has had values redacted.
    redacted: Option<TraceNote>,
}

enum Task {
    Replay(Box<Replayer>),
    Calibrate(Box<Calibrator>),
    Suggest(Suggester),
}

pub struct Run {
    pub name: String,
    pub solved: Option<bool>,
    /// The value of the label by which runs are grouped.
    pub group: Option<String>,
    pub calls: u64,
    /// Its first stop, and the calls before that.
    pub stop: Option<(Box<TraceRow>, u64)>,
    pub gauge: Gauge,
    player: Player,
    other_player: Option<Box<Player>>,
}

impl Playback {
    pub fn new(source: &PolicySource, options: TraceOptions) -> Result<Self, Error> {
        let mut policy = Policy::load(source)?;
        let against = match &options.against {
            Some(other) => Some(Rc::new(Policy::load(other)?)),
            None => None,
        };
        let kind = options.task.unwrap_or_default();
        if kind != TraceTask::Replay && (against.is_some() || options.verify == Some(true)) {
            return Err(Error::new(ErrorCode::BadArgument, "Only `replay` takes `against` and `verify`."));
        }
        let limit = options.limit.unwrap_or(if kind == TraceTask::Suggest { SUGGESTIONS } else { LIMIT }) as usize;
        let task = match kind {
            TraceTask::Replay => Task::Replay(Replayer::new(&options, limit).into()),
            TraceTask::Calibrate => {
                Task::Calibrate(Calibrator::new(&mut policy.safeguards, options.false_stop_rate)?.into())
            }
            TraceTask::Suggest => Task::Suggest(Suggester::default()),
            _ => return Err(errors::unknown_request()),
        };
        Ok(Self {
            policy: policy.into(),
            limit,
            against,
            options,
            task,
            report: TraceReport::default(),
            set_aside: None,
            redacted: None,
        })
    }

    pub fn begin(&self, place: Place<'_>, context: Option<&Context>) -> Box<Run> {
        let stated = context.cloned().unwrap_or_default();
        let shown = |text: &str| visible(text, MAX_NAME_CHARS).to_string();
        let group = stated.labels.get(self.options.by.as_deref().unwrap_or("source"));
        let mut run = Box::new(Run {
            name: stated.id.as_deref().map_or_else(|| format!("{}:{}", shown(place.file), place.line), shown),
            solved: stated.labels.get("solved").and_then(Value::as_bool),
            group: group.map(|it| it.as_str().map_or_else(|| shown(&it.to_string()), shown)),
            calls: 0,
            stop: None,
            gauge: Gauge::default(),
            player: Player::new(&self.policy),
            other_player: self.against.as_ref().map(|policy| Player::new(policy).into()),
        });
        run.start(&self.adapted(stated).into());
        run
    }

    /// Calibrating needs every call to go ahead, and suggesting needs every ask. A replay enforces.
    fn adapted(&self, stated: Context) -> Context {
        Context {
            workspace: stated.workspace.or(self.options.workspace.clone()),
            home: stated.home.or(self.options.home.clone()),
            shadow: matches!(self.task, Task::Calibrate(_)),
            interactive: if matches!(self.task, Task::Suggest(_)) { None } else { stated.interactive },
            ..stated
        }
    }

    /// `logged` is the token of the ask that an audit log shows the event to have got.
    pub fn step(&mut self, run: &mut Run, place: Place<'_>, event: &Event, logged: Option<&str>) {
        self.report.events += 1;
        let demands = match (&event.body, &self.task) {
            (Body::Start(context), _) => {
                return run.start(&Event { at: event.at, ..self.adapted(context.clone()).into() });
            }
            // The policies that were given are the ones in question, so nothing takes their place.
            (Body::Policy(_), _) => {
                let (_, count) = self.set_aside.get_or_insert_with(|| (place.note(String::new()), 0));
                *count += 1;
                return;
            }
            // A run is judged as if it had been enforced.
            (Body::Shadow(_), _) => return,
            (_, Task::Calibrate(_)) => run.player.session().demands(event),
            _ => Vec::new(),
        };
        let other = match run.other_player.as_mut().map(|player| player.play(event, logged)) {
            Some(Ok(Played::Decision(decision))) => Some(decision),
            _ => None,
        };
        let is_call = matches!(event.body, Body::Call(_));
        match (run.player.play(event, logged), &mut self.task) {
            (Ok(Played::Decision(decision)), task) => {
                match task {
                    Task::Replay(task) => task.decided(run, place, event, &decision, other.as_deref()),
                    Task::Calibrate(task) => task.measure(run, &demands),
                    Task::Suggest(task) => task.decided(&mut run.player, event, &decision),
                }
                run.calls += u64::from(is_call);
            }
            (Ok(Played::Refusal(offers)), Task::Suggest(task)) => task.refused(offers),
            (Ok(_), _) => {}
            (Err(error), _) => {
                self.report.skipped += 1;
                run.calls += u64::from(is_call);
                // These two follow from a verdict, or from a record that begins midway.
                if !matches!(error.code, ErrorCode::UnknownAgent | ErrorCode::UnknownCall) {
                    self.warn(place, &error.message);
                }
            }
        }
    }

    pub fn note_redaction(&mut self, place: Place<'_>) {
        let message = "Values are redacted in this line, and perhaps in later ones. A rule about them may have decided otherwise.";
        self.redacted.get_or_insert_with(|| place.note(message.into()));
    }

    /// Counts an event that this release cannot read.
    pub fn skip(&mut self) {
        self.report.events += 1;
        self.report.skipped += 1;
    }

    pub fn end(&mut self, run: &Run) {
        self.report.runs += Runs::one(run.solved);
        self.report.calls += run.calls;
        match &mut self.task {
            Task::Replay(task) => task.end(run),
            Task::Calibrate(task) => task.end(run),
            Task::Suggest(_) => {}
        }
    }

    pub fn warn(&mut self, place: Place<'_>, message: &str) {
        let message = match self.report.warnings.len() {
            ..MAX_WARNINGS => message,
            MAX_WARNINGS => "Further warnings are left out.",
            _ => return,
        };
        self.report.warnings.push(place.note(message.into()));
    }

    pub fn take_rows(&mut self) -> Vec<TraceRow> {
        if let Task::Replay(task) = &mut self.task { task.take_rows() } else { Vec::new() }
    }

    pub fn finish(self) -> TraceReport {
        let Self { mut report, task, limit, set_aside, redacted, options, policy, .. } = self;
        if let Some((first, count)) = set_aside {
            report.warnings.push(TraceNote { message: set_aside_warning(count, &options), ..first });
        }
        // Verifying names each such line by itself.
        if options.verify != Some(true) {
            report.warnings.extend(redacted);
        }
        if policy.shares_counters() && options.verify != Some(true) {
            let message = "Limits and budgets with a `by` were counted for each run alone.".into();
            report.warnings.push(TraceNote {
                file: policy.files.0.first().map(|it| it.name.clone()).unwrap_or_default(),
                line: 1,
                message,
            });
        }
        match task {
            Task::Replay(task) => (report.replay, report.against) = task.finish(),
            Task::Calibrate(task) => report.calibration = Some(task.finish(report.runs)),
            Task::Suggest(task) => report.suggestions = Some(task.finish(&policy, limit)),
        }
        report
    }
}

fn set_aside_warning(count: u64, options: &TraceOptions) -> String {
    let replacements = match count {
        1 => "This recorded replacement of the policy was".into(),
        _ => format!("{count} recorded replacements of the policy, of which this is the first, were"),
    };
    match options.verify {
        Some(true) => format!("{replacements} set aside in counting decisions, though not in verifying."),
        _ => format!("{replacements} set aside: the policy that was given judges throughout."),
    }
}

impl Run {
    fn start(&mut self, start: &Event) {
        for player in [&mut self.player].into_iter().chain(self.other_player.as_deref_mut()) {
            // The root can always start.
            _ = player.play(start, None);
        }
    }
}
