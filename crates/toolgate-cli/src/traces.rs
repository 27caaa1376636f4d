//! Hands recorded runs to the module: files, folders or standard input, plain or gzip, in any Unicode encoding.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::IgnoredAny;
use toolgate::Policy;
use toolgate::protocol::{FullReport, Handle, Request, SharedRecord, TraceNote, TraceOptions, TraceReport};

use crate::output::{self, DOUBTFUL, Output, Safe};
use crate::table::{counted, number};
use crate::text::{End, Piece, Pieces};

/// Less is read before a bar could be seen.
const MIN_PROGRESS_BYTES: u64 = 512 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(clap::Args)]
pub struct TraceArgs {
    /// Events, audit logs or transcripts: files (plain or gzip), folders of .jsonl files, or - for standard input
    #[arg(value_name = "TRACE", required = true)]
    pub traces: Vec<PathBuf>,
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
}

impl TraceArgs {
    /// Opens a reader, and feeds it every trace, if there is any.
    pub fn read<'a>(&self, policy: &'a Policy, options: TraceOptions) -> Result<Reader<'a>> {
        let reader = self.open(policy, options)?;
        self.feed(&reader)?;
        Ok(reader)
    }

    pub fn open<'a>(&self, policy: &'a Policy, options: TraceOptions) -> Result<Reader<'a>> {
        let options = TraceOptions {
            workspace: self.workspace.clone(),
            home: self.home.clone(),
            max_sessions: self.max_sessions,
            ..options
        };
        let open = Request::OpenTrace { policy: policy.source().clone(), options: options.into() };
        Ok(Reader { policy, handle: policy.request(|_| open)? })
    }

    pub fn feed(&self, reader: &Reader<'_>) -> Result<()> {
        let mut files = Vec::new();
        for path in &self.traces {
            let before = files.len();
            gather(path, &mut files).with_context(|| unreadable(path))?;
            ensure!(files.len() > before, "{} holds no .jsonl file.", path.display());
        }
        let progress = progress(files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum());
        for path in &files {
            let input: Box<dyn Read> = if path.as_os_str() == "-" {
                Box::new(io::stdin())
            } else {
                Box::new(File::open(path).with_context(|| unreadable(path))?)
            };
            reader.read_file(path, progress.wrap_read(input))?;
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Adds a stored policy, under which to verify the lines that name it.
    pub fn add_policy(&self, record: SharedRecord) -> Result<()> {
        self.send(Request::AddPolicy { reader: self.handle, record })
    }

    /// Adds a line to a log that is not read from a file.
    pub fn feed_line(&self, name: &str, line: String) -> Result<()> {
        self.send(Request::Feed { reader: self.handle, file: name.into(), text: line + "\n", end: false })
    }

    /// The report. A person is shown its warnings now, apart from it.
    pub fn finish(self, output: Output) -> Result<TraceReport> {
        Ok(self.finish_in_full(output)?.report)
    }

    /// The same, with what only verifying adds.
    pub fn finish_in_full(self, output: Output) -> Result<FullReport> {
        let full: FullReport = self.policy.request(|_| Request::Finish { reader: self.handle })?;
        let report = &full.report;
        if !output.json || report.runs.total == 0 {
            for note in &report.warnings {
                warn(NoteLine(note))?;
            }
        }
        ensure!(report.runs.total > 0, "The input holds no run.");
        Ok(full)
    }

    fn read_file(&self, path: &Path, input: impl Read) -> Result<()> {
        let name = path.to_string_lossy();
        let mut input = BufReader::new(input);
        let is_gzip = input.fill_buf().with_context(|| unreadable(path))?.starts_with(&GZIP);
        let bytes: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
        let mut pieces = Pieces::new(bytes);
        loop {
            let Piece { text, end } = pieces.read().with_context(|| unreadable(path))?;
            if end == Some(End::CutShort) {
                warn(Safe(format_args!("{name} is cut short, and was read as far as it goes.")))?;
            }
            self.send(Request::Feed { reader: self.handle, file: name.to_string(), text, end: end.is_some() })?;
            if end.is_some() {
                return Ok(());
            }
        }
    }

    fn send(&self, request: Request) -> Result<()> {
        self.policy.request::<IgnoredAny>(|_| request)?;
        Ok(())
    }
}

/// A folder's files come in an order that puts a Claude Code session just before its sub-agents.
fn gather(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.as_os_str() == "-" || !path.metadata()?.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    let mut wanted = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            wanted.push((name + "/", entry.path()));
        } else if name.trim_end_matches(".gz").ends_with(".jsonl") {
            wanted.push((name, entry.path()));
        }
    }
    wanted.sort();
    wanted.iter().try_for_each(|(_, path)| gather(path, files))
}

/// It shows only on a terminal, and is gone when it is dropped.
fn progress(bytes: u64) -> ProgressBar {
    match ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left") {
        Ok(style) if bytes >= MIN_PROGRESS_BYTES => ProgressBar::new(bytes).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

fn unreadable(path: &Path) -> String {
    format!("{} cannot be read", path.display())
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
