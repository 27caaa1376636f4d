//! Answers for a hook that dies. Gemini CLI lets a call run when its hook ends without a word, as one
//! does that passes a limit on file size or memory. So the work is done in a second process.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::text;

/// Runs this same command again on the same input, and returns its reply.
pub fn answer() -> Result<Value> {
    let mut worker = Command::new(env::current_exe()?);
    worker.args(env::args_os().skip(1)).arg("--supervised").stdin(Stdio::inherit());
    let output = worker.output().context("its worker cannot be started")?;
    let last_words = text::lossy(&output.stderr);
    ensure!(output.status.success(), "it ended with {}. {}", output.status, last_words.trim());
    if output.stdout.is_empty() {
        return Ok(json!({}));
    }
    serde_json::from_slice(&output.stdout).context("its worker's answer cannot be read")
}
