//! Printing, for a person or for a program.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use toolgate::protocol::text::is_hidden;
use toolgate::protocol::{self, Failure};
use toolgate::{ErrorCode, Verdict};

use crate::diagnostics;
use crate::policy::LoadError;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Whom a command prints for.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` as JSON, or else what `text` writes. Styles are dropped off a terminal.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce(&mut String) -> fmt::Result) -> Result<()> {
        if self.json {
            return print(io::stdout(), &(serde_json::to_string(value)? + "\n"));
        }
        let mut written = String::new();
        text(&mut written)?;
        print(anstream::stdout(), &written)
    }

    /// Says why a command could not run.
    pub fn fail(self, error: &anyhow::Error) {
        let load = error.downcast_ref::<LoadError>();
        let detail = match load.map(|load| &load.error).or(error.downcast_ref()) {
            Some(error) => error.detail(),
            None => protocol::Error::new(ErrorCode::BadArgument, format!("{error:#}")),
        };
        let text = match load {
            Some(load) if !detail.diagnostics.is_empty() => diagnostics::render(&detail.diagnostics, &load.source),
            _ => format!("{BAD}error{BAD:#}: {}\n", Safe(format_args!("{error:#}"))),
        };
        // There is nowhere left to report a failure to print.
        let _ = match self.json {
            true => self.show(&Failure { error: detail }, |_| Ok(())),
            false => print(anstream::stderr(), &text),
        };
    }
}

/// A reader that has gone away is no failure, and does not change the exit code.
pub fn print(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => GOOD,
        Verdict::Ask => DOUBTFUL,
        Verdict::Deny | Verdict::Stop => BAD,
    }
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Somebody else's text, on one line, with whatever could act on a terminal spelled out.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for c in self.0.to_string().chars() {
            match is_hidden(c) {
                true => write!(text, "{}", c.escape_default())?,
                false => text.push(c),
            }
        }
        f.pad(&text)
    }
}
