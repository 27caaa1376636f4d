//! Hands recorded runs to the module: files, folders or standard input, plain or gzip, in any Unicode encoding.

use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::IgnoredAny;
use toolgate::Policy;
use toolgate::protocol::{FullReport, Handle, Request, TraceNote, TraceOptions, TraceReport};

use crate::output::{self, DOUBTFUL, Output, Safe};
use crate::table::counted;

const PIECE_BYTES: u64 = 256 << 10;
/// Less is read before a bar could be seen.
const LONG_BYTES: u64 = 512 << 10;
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
    /// Opens a reader, and feeds it every trace.
    pub fn read<'a>(&self, policy: &'a Policy, options: TraceOptions) -> Result<Reader<'a>> {
        let (workspace, home) = (self.workspace.clone(), self.home.clone());
        let options = TraceOptions { workspace, home, max_sessions: self.max_sessions, ..options };
        let open = Request::OpenTrace { policy: policy.source().clone(), options: options.into() };
        let reader = Reader { policy, handle: policy.request(|_| open)? };

        let mut files = Vec::new();
        for path in &self.traces {
            let before = files.len();
            gather(path, &mut files).with_context(|| unreadable(path))?;
            ensure!(files.len() > before, "{} holds no .jsonl file.", path.display());
        }
        let progress = progress(files.iter().filter_map(|it| Some(it.metadata().ok()?.len())).sum());
        for path in &files {
            let input: Box<dyn Read> = match path.as_os_str() == "-" {
                true => Box::new(io::stdin()),
                false => Box::new(File::open(path).with_context(|| unreadable(path))?),
            };
            reader.read_file(path, progress.wrap_read(input))?;
        }
        Ok(reader)
    }
}

impl Reader<'_> {
    pub fn feed(&self, file: &str, text: String, end: bool) -> Result<()> {
        let feed = Request::Feed { reader: self.handle, file: file.into(), text, end };
        Ok(self.policy.request::<IgnoredAny>(|_| feed).map(drop)?)
    }

    /// The report. A person is shown its warnings now, apart from it.
    pub fn finish(self, output: Output) -> Result<TraceReport> {
        Ok(self.finish_in_full(output)?.report)
    }

    /// The same, with what only verifying adds.
    pub fn finish_in_full(self, output: Output) -> Result<FullReport> {
        let full: FullReport = self.policy.request(|_| Request::Finish { reader: self.handle })?;
        let report = &full.report;
        for note in report.warnings.iter().filter(|_| !output.json || report.runs.total == 0) {
            warn(Note(note))?;
        }
        ensure!(report.runs.total > 0, "The input holds no run.");
        Ok(full)
    }

    fn read_file(&self, path: &Path, input: impl Read) -> Result<()> {
        let name = path.to_string_lossy();
        let mut input = BufReader::new(input);
        let is_gzip = input.fill_buf().with_context(|| unreadable(path))?.starts_with(&GZIP);
        let bytes: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes);
        let mut piece = Vec::new();
        loop {
            let end = match (&mut text).take(PIECE_BYTES).read_to_end(&mut piece) {
                Ok(count) => count == 0,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    warn(Safe(format_args!("{name} is cut short, and was read as far as it goes.")))?;
                    true
                }
                Err(error) => return Err(error).with_context(|| unreadable(path)),
            };
            self.feed(&name, take_text(&mut piece, end), end)?;
            if end {
                return Ok(());
            }
        }
    }
}

/// All but a character that the next piece may complete. What is not UTF-8 becomes NUL, which no JSON
/// holds, so the module names its line.
fn take_text(piece: &mut Vec<u8>, end: bool) -> String {
    let (mut text, mut rest) = (String::new(), Vec::new());
    let mut chunks = piece.utf8_chunks().peekable();
    while let Some(chunk) = chunks.next() {
        text.push_str(chunk.valid());
        if !end && chunks.peek().is_none() {
            rest = chunk.invalid().to_vec();
        } else if !chunk.invalid().is_empty() {
            text.push('\0');
        }
    }
    *piece = rest;
    text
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
        Ok(style) if bytes >= LONG_BYTES => ProgressBar::new(bytes).with_style(style),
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
        let [solved, unsolved] = [runs.solved, runs.unsolved].map(crate::table::number);
        _ = write!(text, " ({solved} solved, {unsolved} unsolved)");
    }
    format!("{text}, {}, {}", counted(*calls, "call"), counted(*events, "event"))
}

/// A remark, after its place.
pub struct Note<'a>(pub &'a TraceNote);

impl fmt::Display for Note<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TraceNote { file, line, message } = self.0;
        write!(f, "{}, line {line}: {}", Safe(file), Safe(message))
    }
}
