use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use toolgate::Session;
use toolgate::protocol::Failure;

use crate::exit::Exit;
use crate::policy_args::PolicyArgs;
use crate::text::{self, Lines};

const EXAMPLES: &str = r#"Examples:
  echo '{"event":"call","id":"1","tool":"deploy"}' | toolgate eval cautious
  toolgate eval policy.yaml --log audit.jsonl < events.jsonl
  toolgate eval policy.yaml --restore state.json --snapshot state.json < more.jsonl"#;

/// Answer events from standard input, one JSON line for each
///
/// Nothing is filled in, so the same input always gives the same output. A bad event is answered with
/// an error, and the next is read. Blank lines are skipped. The input may be UTF-8 or marked UTF-16, with any line ends.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    /// Begin from this snapshot
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Write a snapshot here when the input ends
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Append each event and its answer to this audit log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let policy = args.policy.load()?;
    let session = match &args.restore {
        Some(file) => {
            let snapshot = text::read_file(file);
            policy.restore(&snapshot.with_context(|| format!("{} cannot be read", file.display()))?)?
        }
        None => policy.open()?,
    };
    if let Some(file) = &args.log {
        session.log_to(file)?;
    }
    // What was answered stays answered, so the state is kept even if the reader went away.
    let answered = answer(&session);
    if let Some(file) = &args.snapshot {
        replace(file, &session.snapshot()?).with_context(|| format!("{} cannot be written", file.display()))?;
    }
    answered?;
    Ok(Exit::Fine)
}

fn answer(session: &Session) -> Result<()> {
    let mut lines = Lines::new(io::stdin().lock());
    let mut out = BufWriter::new(io::stdout().lock());
    while let Some(line) = lines.read()? {
        match line {
            Ok(blank) if blank.trim_ascii().is_empty() => {}
            Ok(event) => writeln!(out, "{}", session.handle_json(event)?)?,
            Err(error) => writeln!(out, "{}", serde_json::to_string(&Failure { error })?)?,
        }
        // The writer may be waiting for this answer before it sends more.
        if !lines.is_ready() {
            out.flush()?;
        }
    }
    Ok(out.flush()?)
}

/// All or nothing, and for its owner alone. A device or a pipe is written in place.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    if file.symlink_metadata().is_ok_and(|old| !old.is_file()) {
        return fs::write(file, text);
    }
    let mut new = NamedTempFile::new_in(std::path::absolute(file)?.with_file_name(""))?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}
