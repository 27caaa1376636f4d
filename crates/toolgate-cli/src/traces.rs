//! Hands recorded runs to the module: files, folders or standard input, plain or gzip, in any Unicode encoding.

mod files;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Result, ensure};
use flate2::bufread::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::IgnoredAny;
use toolgate::protocol::{
    self, FullReport, FullRow, Handle, Request, SharedRecord, TraceExtras, TraceNote, TraceOptions, TraceReport,
};
use toolgate::{ErrorCode, Policy, Verdict};

use self::files::Files;
use crate::gate::{Agent, Host, Setup, protected};
use crate::moment::moment;
use crate::output::{self, DOUBTFUL, Output, Safe};
use crate::table::{counted, number};
use crate::text::{End, Piece, Pieces};

/// Less is read before a bar could be seen.
const MIN_PROGRESS_BYTES: u64 = 512 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(clap::Args)]
pub struct TraceArgs {
    /// Agents' logs, transcripts, events or audit logs: files (plain or gzip), folders, or - for standard input
    #[arg(value_name = "TRACE", required = true)]
    pub traces: Vec<PathBuf>,
    /// Count only what happened since then: a time ago such as 7d, or a date or time in UTC
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<u64>,
    /// Count only the runs in this project
    #[arg(long)]
    here: bool,
    /// The workspace of runs that state none
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// The home folder of runs that state none
    #[arg(long, value_name = "DIR")]
    home: Option<String>,
    /// How many interleaved sessions of an audit log to follow at once [default: 4096]
    #[arg(long, value_name = "N")]
    max_sessions: Option<u32>,
}

/// A reader inside the module.
pub struct Reader<'a> {
    policy: &'a Policy,
    handle: Handle,
    /// What the options have narrowed the input to, for the end of a sentence.
    scope: &'static str,
    /// A reader that verifies cannot do without any file.
    is_verifying: bool,
    /// The files that could not be read to their end.
    faults: RefCell<Vec<TraceNote>>,
    /// With the option `rows`: those of the calls that were not allowed.
    pub held: RefCell<Vec<FullRow>>,
}

impl TraceArgs {
    /// Opens a reader, and feeds it every trace, if there is any.
    pub fn read<'a>(&self, policy: &'a Policy, options: TraceOptions) -> Result<Reader<'a>> {
        let reader = self.open(policy, options, TraceExtras::default())?;
        self.feed(&reader)?;
        Ok(reader)
    }

    pub fn open<'a>(&self, policy: &'a Policy, options: TraceOptions, mut extras: TraceExtras) -> Result<Reader<'a>> {
        let options = TraceOptions {
            workspace: self.workspace.clone(),
            home: self.home.clone(),
            max_sessions: self.max_sessions,
            ..options
        };
        extras.lenient = Some(true);
        extras.since = self.since;
        if self.here {
            let project = Setup::discover(Host::Mcp, &env::current_dir()?)?.project_folder();
            extras.within = Some(project.to_string_lossy().into());
        }
        // These are relative to each run's own workspace. With no home folder, a replay does without them.
        let protected = protected::files(Host::Agent(Agent::Claude), Path::new("")).unwrap_or_default();
        extras.protected = Some(protected.iter().map(|file| file.to_string_lossy().into()).collect());

        let is_verifying = options.verify == Some(true);
        let source = policy.source().clone();
        let open = Request::OpenTraceWith { policy: source, options: options.into(), extras: extras.into() };
        let scope = match (self.here, self.since) {
            (true, Some(_)) => " in this project since then",
            (true, None) => " in this project",
            (false, Some(_)) => " since then",
            (false, None) => "",
        };
        Ok(Reader {
            policy,
            handle: policy.request(|_| open)?,
            scope,
            is_verifying,
            faults: RefCell::default(),
            held: RefCell::default(),
        })
    }

    pub fn feed(&self, reader: &Reader<'_>) -> Result<()> {
        // An audit log is never a `.json` file, and verifying would take any other for a fault.
        let endings: &[&str] = if reader.is_verifying { &[".jsonl"] } else { &[".jsonl", ".json"] };
        let files = Files::find(&self.traces, self.since, endings)?;
        for (path, error) in &files.faults {
            reader.note_damage(path, 1, error)?;
        }
        let progress = progress(files.found.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum());
        for path in &files.found {
            match open_file(path, &progress) {
                Ok(input) => reader.read_file(path, input)?,
                Err(error) => reader.note_damage(path, 1, &error)?,
            }
        }
        Ok(())
    }
}

/// Its bytes, unpacked if they are gzip.
fn open_file(path: &Path, progress: &ProgressBar) -> io::Result<Box<dyn Read>> {
    let stored: Box<dyn Read> =
        if path.as_os_str() == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut input = BufReader::new(progress.wrap_read(stored));
    Ok(if input.fill_buf()?.starts_with(&GZIP) { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) })
}

impl Reader<'_> {
    /// Adds a stored policy, under which to verify the lines that name it.
    pub fn add_policy(&self, record: SharedRecord) -> Result<()> {
        self.policy.request::<IgnoredAny>(|_| Request::AddPolicy { reader: self.handle, record })?;
        Ok(())
    }

    /// Adds a line to a log that is not read from a file.
    pub fn feed_line(&self, name: &str, line: String) -> Result<()> {
        self.feed(name, line + "\n", false)
    }

    /// The report. A person is shown its warnings now, apart from it.
    pub fn finish(self, output: Output) -> Result<TraceReport> {
        Ok(self.finish_in_full(output)?.report)
    }

    /// The same, with all that the module adds.
    pub fn finish_in_full(self, output: Output) -> Result<FullReport> {
        let mut full: FullReport = self.policy.request(|_| Request::Finish { reader: self.handle })?;
        full.report.warnings.extend(self.faults.take());
        let report = &full.report;
        let is_empty = report.runs.total == 0 || is_idle(report);
        if !output.json || is_empty {
            for note in &report.warnings {
                warn(NoteLine(note))?;
            }
        }
        let lacking = if report.runs.total == 0 { "no run" } else { "no tool call" };
        let message = format!("The input holds {lacking}{}, so nothing was judged.", self.scope);
        let code = if report.warnings.is_empty() { ErrorCode::BadArgument } else { ErrorCode::BadTrace };
        if is_empty { Err(toolgate::Error::Request(protocol::Error::new(code, message)).into()) } else { Ok(full) }
    }

    /// Whether a file could not be read to its end.
    pub fn has_faults(&self) -> bool {
        !self.faults.borrow().is_empty()
    }

    fn read_file(&self, path: &Path, input: impl Read) -> Result<()> {
        let file = path.to_string_lossy().into_owned();
        let mut pieces = Pieces::new(input);
        let mut line = 1;
        loop {
            let Piece { text, end } = pieces.read();
            line += text.matches('\n').count() as u64;
            self.feed(&file, text, end.is_some())?;
            match end {
                None => {}
                Some(End::Whole) => return Ok(()),
                Some(End::Damaged(error)) => return self.note_damage(path, line, &error),
                Some(End::CutShort) => {
                    let message = "The file is cut short, and was read as far as it goes.".into();
                    self.faults.borrow_mut().push(TraceNote { file, line, message });
                    return Ok(());
                }
            }
        }
    }

    fn note_damage(&self, path: &Path, line: u64, error: &io::Error) -> Result<()> {
        ensure!(!self.is_verifying, "{} cannot be read: {error}", path.display());
        let message = format!("It cannot be read from here on: {error}.");
        self.faults.borrow_mut().push(TraceNote { file: path.to_string_lossy().into(), line, message });
        Ok(())
    }

    fn feed(&self, file: &str, text: String, end: bool) -> Result<()> {
        let rows: Vec<FullRow> =
            self.policy.request(|_| Request::Feed { reader: self.handle, file: file.into(), text, end })?;
        self.held.borrow_mut().extend(rows.into_iter().filter(|it| it.row.decision != Verdict::Allow));
        Ok(())
    }
}

/// Runs with no call may still have turns that are stopped or measured, or lines to verify.
fn is_idle(TraceReport { calls, replay, calibration, verification, .. }: &TraceReport) -> bool {
    let has_stops = replay.as_ref().is_some_and(|replay| replay.stopped.total > 0);
    let has_curves = calibration.iter().flat_map(|it| &it.safeguards).any(|curve| curve.peak > 0);
    *calls == 0 && !has_stops && !has_curves && verification.is_none()
}

/// It shows only on a terminal, and is gone when it is dropped.
fn progress(bytes: u64) -> ProgressBar {
    match ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left") {
        Ok(style) if bytes >= MIN_PROGRESS_BYTES => ProgressBar::new(bytes).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

fn warn(text: impl fmt::Display) -> Result<()> {
    output::print(anstream::stderr(), &format!("{DOUBTFUL}warning{DOUBTFUL:#}: {text}\n"))
}

/// "12 runs (3 solved, 9 unsolved), 80 calls, 400 events".
pub fn overview(TraceReport { runs, calls, events, .. }: &TraceReport) -> String {
    let mut text = counted(runs.total, "run");
    if runs.unlabelled() < runs.total {
        text += &format!(" ({} solved, {} unsolved)", number(runs.solved), number(runs.unsolved));
    }
    format!("{text}, {}, {}", counted(*calls, "call"), counted(*events, "event"))
}

/// A remark, after its place.
pub struct NoteLine<'a>(pub &'a TraceNote);

impl fmt::Display for NoteLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TraceNote { file, line, message } = self.0;
        write!(f, "{}, line {line}: {}", Safe(file), Safe(message))
    }
}
