//! Plays each run under the policy, and hands what comes of it to the task at hand.

use serde_json::Value;
use toolgate_protocol::{
    Body, Context, Decision, Error, ErrorCode, Event, FullReport, FullRow, PolicySource, TraceExtras, TraceNote,
    TraceOptions, TraceReport, TraceTask,
};

use super::Place;
use super::calibrate::{Calibrator, Gauge};
use super::overview::Overviewer;
use super::player::{Played, Player};
use super::replay::Replayer;
use super::row::Decided;
use super::run::Run;
use super::suggest::Suggester;
use super::tools::{CodingAgent, PolicyForAgents};
use toolgate_decider::Policy;
use toolgate_decider::render::errors;
use toolgate_decider::text::visible;

const LIMIT: u32 = 1000;
/// Each suggestion is for a person to weigh.
const SUGGESTIONS: u32 = 20;
const MAX_WARNINGS: usize = 100;
const MAX_NAME_CHARS: usize = 300;

pub struct Playback {
    pub policy: PolicyForAgents,
    /// The most entries in a list.
    pub limit: usize,
    against: Option<PolicyForAgents>,
    options: TraceOptions,
    extras: TraceExtras,
    task: Task,
    overviewer: Option<Box<Overviewer>>,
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

impl Playback {
    pub fn new(source: &PolicySource, options: TraceOptions, extras: TraceExtras) -> Result<Self, Error> {
        let mut policy = Policy::load(source)?;
        let against = match &options.against {
            Some(other) => Some(PolicyForAgents::new(Policy::load(other)?, other)),
            None => None,
        };
        let kind = options.task.unwrap_or_default();
        if kind != TraceTask::Replay && (against.is_some() || options.verify == Some(true)) {
            return Err(Error::new(ErrorCode::BadArgument, "Only `replay` takes `against` and `verify`."));
        }
        if options.verify == Some(true) && (extras.since.is_some() || extras.within.is_some()) {
            return Err(Error::new(ErrorCode::BadArgument, "A log is verified whole, with no `since` or `within`."));
        }
        let has_overview = kind == TraceTask::Replay && extras.overview == Some(true);
        let limit = options.limit.unwrap_or(if kind == TraceTask::Suggest { SUGGESTIONS } else { LIMIT }) as usize;
        let task = match kind {
            TraceTask::Replay => Task::Replay(Replayer::new(&options, &extras, limit).into()),
            TraceTask::Calibrate => {
                Task::Calibrate(Calibrator::new(&mut policy.safeguards, options.false_stop_rate)?.into())
            }
            TraceTask::Suggest => Task::Suggest(Suggester::default()),
            _ => return Err(errors::unknown_request()),
        };
        Ok(Self {
            policy: PolicyForAgents::new(policy, source),
            limit,
            against,
            options,
            extras,
            task,
            overviewer: has_overview.then(Box::default),
            report: TraceReport::default(),
            set_aside: None,
            redacted: None,
        })
    }

    pub fn begin(&mut self, place: Place<'_>, context: Option<&Context>) -> Box<Run> {
        let stated = context.cloned().unwrap_or_default();
        let agent = CodingAgent::labelled(&stated);
        self.begin_run(place, stated, agent)
    }

    /// Begins a run from an agent's own log.
    pub fn begin_hooked(&mut self, place: Place<'_>, stated: Context, agent: &'static CodingAgent) -> Box<Run> {
        let protected = self.extras.protected.clone().unwrap_or_default();
        // No log names the home folder, so what the reader has made of it is only a guess.
        let home = self.options.home.clone().or(stated.home);
        let mut run = self.begin_run(place, Context { tools_only: true, protected, home, ..stated }, Some(agent));
        run.is_hooked = true;
        run
    }

    fn begin_run(&mut self, place: Place<'_>, stated: Context, agent: Option<&'static CodingAgent>) -> Box<Run> {
        let context = self.adapted(stated);
        let shown = |text: &str| visible(text, MAX_NAME_CHARS).to_string();
        let group = context.labels.get(self.options.by.as_deref().unwrap_or("source"));
        let workspace = context.workspace.as_deref();
        let mut run = Box::new(Run {
            name: context.id.as_deref().map_or_else(|| format!("{}:{}", shown(place.file), place.line), shown),
            solved: context.labels.get("solved").and_then(Value::as_bool),
            group: group.map(|it| it.as_str().map_or_else(|| shown(&it.to_string()), shown)),
            agent,
            is_hooked: false,
            has_workspace: workspace.is_some(),
            is_elsewhere: self.extras.within.as_deref().is_some_and(|folder| !lies_in(workspace, folder)),
            has_uncounted: false,
            is_continuation: false,
            calls: 0,
            unread_calls: 0,
            stop: None,
            gauge: Gauge::default(),
            player: Player::new(self.policy.get(agent, &context)),
            other_player: self.against.as_mut().map(|policy| Player::new(policy.get(agent, &context)).into()),
        });
        run.start(&context.into());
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
        // A hook sees no turn of the model's, so it enforces no limit on one. Calibrating still measures them.
        let is_of_the_model = matches!(event.body, Body::Turn(_) | Body::Response(_) | Body::FullResponse(_));
        if run.is_elsewhere || (run.is_hooked && is_of_the_model && !matches!(self.task, Task::Calibrate(_))) {
            return;
        }
        let is_early = event.at.zip(self.extras.since).is_some_and(|(at, since)| at < since);
        self.report.events += u64::from(!is_early);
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
            _ if is_early => return run.play_uncounted(event, logged),
            (_, Task::Calibrate(_)) => run.player.session().demands(event),
            _ => Vec::new(),
        };
        let other = match run.other_player.as_mut().map(|player| player.play(event, logged)) {
            Some(Ok(Played::Decision(decision))) => Some(decision),
            _ => None,
        };
        if let Some(overviewer) = &mut self.overviewer {
            overviewer.gaps.note_event(&run.player.policy, event);
        }
        let is_call = matches!(event.body, Body::Call(_));
        match (run.player.play(event, logged), &mut self.task) {
            (Ok(Played::Decision(decision)), task) => {
                match task {
                    Task::Replay(_) => self.replayed(run, place, event, &decision, other.as_deref()),
                    Task::Calibrate(task) => task.measure(run, &demands),
                    Task::Suggest(task) => task.decided(&mut run.player, event, &decision),
                }
                run.calls += u64::from(is_call);
            }
            (Ok(Played::Refusal(offers)), Task::Suggest(task)) => task.refused(offers),
            (Ok(Played::Refusal(offers)), _) if let Some(overviewer) = &mut self.overviewer => {
                overviewer.suggester.refused(offers);
            }
            (Ok(_), _) => {}
            // An agent writes a result in as many places as its call, which is played only once.
            (Err(error), _) if run.is_hooked && error.code == ErrorCode::UnknownCall => {}
            (Err(error), _) => {
                self.report.skipped += 1;
                run.calls += u64::from(is_call);
                // These two follow from a verdict, or from a record that begins midway.
                if !matches!(error.code, ErrorCode::UnknownAgent | ErrorCode::UnknownCall) {
                    self.warn(place.note(error.message));
                }
            }
        }
    }

    fn replayed(
        &mut self,
        run: &mut Run,
        place: Place<'_>,
        event: &Event,
        decision: &Decision,
        other: Option<&Decision>,
    ) {
        let other = other.filter(|other| other.decision != decision.decision);
        let mut decided = Decided { place, event, decision, other, harm: None };
        if self.overviewer.is_some() || self.extras.details == Some(true) {
            decided.find_harm(&run.player.session());
        }
        if let Task::Replay(task) = &mut self.task {
            task.decided(run, &decided);
        }
        if let Some(overviewer) = &mut self.overviewer {
            overviewer.decided(run, &decided);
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
        if !run.counts() {
            return;
        }
        if let Some(overviewer) = &mut self.overviewer {
            overviewer.end(run);
        }
        self.report.runs += run.tally();
        self.report.calls += run.calls;
        match &mut self.task {
            Task::Replay(task) => task.end(run),
            Task::Calibrate(task) => task.end(run),
            Task::Suggest(_) => {}
        }
    }

    pub fn warn(&mut self, note: TraceNote) {
        match self.report.warnings.len() {
            ..MAX_WARNINGS => self.report.warnings.push(note),
            MAX_WARNINGS => {
                self.report.warnings.push(TraceNote { message: "Further warnings are left out.".into(), ..note })
            }
            _ => {}
        }
    }

    pub fn take_rows(&mut self) -> Vec<FullRow> {
        if let Task::Replay(task) = &mut self.task { task.take_rows() } else { Vec::new() }
    }

    pub fn finish(self) -> FullReport {
        let Self { mut report, task, limit, set_aside, redacted, options, policy, overviewer, .. } = self;
        if let Some((first, count)) = set_aside {
            report.warnings.push(TraceNote { message: set_aside_warning(count, &options), ..first });
        }
        // Verifying names each such line by itself.
        if options.verify != Some(true) {
            report.warnings.extend(redacted);
        }
        if policy.given.shares_counters() && options.verify != Some(true) {
            let message = "Limits and budgets with a `by` were counted for each run alone.".into();
            report.warnings.push(TraceNote {
                file: policy.given.files.0.first().map(|it| it.name.clone()).unwrap_or_default(),
                line: 1,
                message,
            });
        }
        match task {
            Task::Replay(task) => (report.replay, report.against) = task.finish(),
            Task::Calibrate(task) => report.calibration = Some(task.finish(report.runs)),
            Task::Suggest(task) => report.suggestions = Some(task.finish(&policy.given, limit)),
        }
        let mut full = FullReport::from(report);
        full.overview = overviewer.map(|overviewer| overviewer.finish(&policy, limit));
        full
    }
}

fn lies_in(workspace: Option<&str>, folder: &str) -> bool {
    let rest = workspace.and_then(|workspace| workspace.strip_prefix(folder.trim_end_matches(['/', '\\'])));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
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
