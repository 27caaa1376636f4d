//! Asking a person at a terminal. The module words the question and reads the answer.

use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use toolgate_protocol::{MAX_EVENT_BYTES, Pending, Prompt, Request, Resolve, Typed};

use crate::approver::nobody;
use crate::system::lock;
use crate::{Approver, request};

/// Asks at the terminal, one request at a time. The person may approve once or for the session, edit
/// the arguments, or refuse with a reason.
pub struct TerminalApprover(
    /// `None` where there is no terminal.
    Option<Arc<Mutex<Streams>>>,
);

impl TerminalApprover {
    /// Asks on standard error and reads standard input. If that is no terminal, it refuses at once.
    pub fn new() -> Self {
        if !io::stdin().is_terminal() {
            return Self(None);
        }
        Self::with_streams(standard_input(), io::stderr())
    }

    /// Asks on other streams.
    pub fn with_streams(
        input: impl BufRead + Send + Sync + 'static,
        output: impl Write + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Arc::new(Mutex::new(Streams::new(input, output)))))
    }
}

impl Default for TerminalApprover {
    fn default() -> Self {
        Self::new()
    }
}

impl Approver for TerminalApprover {
    fn ask(&self, request: Pending) -> Pin<Box<dyn Future<Output = Option<Resolve>> + Send + '_>> {
        let Pending { call, ask, .. } = request;
        let tool = match call.server {
            Some(server) => format!("{server}/{}", call.tool),
            None => call.tool,
        };
        let prompt = Prompt { tool, args: call.args, risk: ask.risk.unwrap_or_default(), ask: Some(ask) };
        Box::pin(async {
            let Some(streams) = self.0.clone() else { return Some(nobody()) };
            Some(blocking::unblock(move || lock(&streams).ask(prompt)).await)
        })
    }
}

/// Standard input with no second buffer, which would take lines that the program itself wants.
pub(crate) fn standard_input() -> BufReader<io::Stdin> {
    BufReader::with_capacity(1, io::stdin())
}

type AnyError = Box<dyn std::error::Error>;

pub(crate) struct Streams {
    input: Box<dyn BufRead + Send + Sync>,
    output: Box<dyn Write + Send + Sync>,
}

impl Streams {
    pub fn new(input: impl BufRead + Send + Sync + 'static, output: impl Write + Send + Sync + 'static) -> Self {
        Self { input: Box::new(input), output: Box::new(output) }
    }

    /// Asks for yes or no. Any failure is a no.
    pub fn confirm(&mut self, prompt: Prompt) -> bool {
        self.try_confirm(prompt).unwrap_or(false)
    }

    fn try_confirm(&mut self, prompt: Prompt) -> Result<bool, AnyError> {
        let question: String = request(&Request::Prompt(Box::new(prompt)))?;
        let line = self.read_answer(&question)?;
        Ok(request(&Request::Confirms { line })?)
    }

    /// Asks about a session's request. Any failure refuses.
    fn ask(&mut self, prompt: Prompt) -> Resolve {
        match self.try_ask(prompt) {
            Ok(resolve) => resolve,
            Err(error) => Resolve { reason: Some(format!("Nobody answered: {error}")), ..Resolve::default() },
        }
    }

    fn try_ask(&mut self, prompt: Prompt) -> Result<Resolve, AnyError> {
        let can_remember = prompt.ask.as_ref().is_some_and(|ask| !ask.remember.is_empty());
        let mut question: String = request(&Request::Prompt(Box::new(prompt)))?;
        loop {
            let line = self.read_answer(&question)?;
            match request(&Request::Typed { line, can_remember })? {
                Typed { again: Some(again), .. } => question = again,
                Typed { resolve, .. } => return Ok(resolve.unwrap_or_default()),
            }
        }
    }

    fn read_answer(&mut self, question: &str) -> Result<String, AnyError> {
        self.output.write_all(question.as_bytes())?;
        self.output.flush()?;
        let mut line = String::new();
        if (&mut self.input).take(MAX_EVENT_BYTES as u64).read_line(&mut line)? == 0 {
            return Err("the input ended.".into());
        }
        Ok(line.trim_end_matches(['\r', '\n']).into())
    }
}
