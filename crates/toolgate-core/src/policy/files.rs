//! The texts of a policy, and places in them.

use toolgate_protocol::{Diagnostic, Error, ErrorCode, Location, Severity};

/// A stretch of one of a policy's files, packed so that it passes through serde as one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub u64);

impl Span {
    /// Bits for an offset, which hold the size of the largest file with room to spare.
    const BITS: u32 = 24;

    pub fn new(file: usize, start: usize, length: usize) -> Self {
        Self([file, start, length].iter().fold(0, |packed, &part| packed << Self::BITS | part as u64))
    }

    pub fn file(self) -> usize {
        self.part(2)
    }

    pub fn start(self) -> usize {
        self.part(1)
    }

    pub fn end(self) -> usize {
        self.start() + self.part(0)
    }

    fn part(self, index: u32) -> usize {
        (self.0 >> (index * Self::BITS) & ((1 << Self::BITS) - 1)) as usize
    }
}

/// Something wrong, or doubtful, at a place.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Unset while a serde error travels up to the value that it is about.
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), message: message.into(), hint: None }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub text: String,
    /// It comes with toolgate, so its author is not the user.
    pub shipped: bool,
}

/// Every file that a policy was read from.
#[derive(Debug, Default)]
pub struct Files(pub Vec<File>);

impl Files {
    /// More than this many faults are noise, and placing each one costs a pass over its file.
    const MOST_DIAGNOSTICS: usize = 100;

    pub fn is_shipped(&self, span: Span) -> bool {
        self.0.get(span.file()).is_some_and(|file| file.shipped)
    }

    pub fn locate(&self, span: Span) -> Location {
        let Some(file) = self.0.get(span.file()) else { return Location::default() };
        let before = file.text.get(..span.start()).unwrap_or_default();
        let marked = file.text.get(span.start()..span.end()).and_then(|text| text.lines().next()).unwrap_or_default();
        let count = |text: &str| text.chars().count() as u32;
        Location {
            file: file.name.clone(),
            line: before.matches('\n').count() as u32 + 1,
            column: before.rsplit('\n').next().map_or(0, count) + 1,
            length: count(marked).max(1),
        }
    }

    pub fn diagnose(&self, severity: Severity, mut faults: Vec<Fault>) -> Vec<Diagnostic> {
        faults.sort_by_key(|fault| fault.span);
        faults.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        let diagnostic = |Fault { span, message, hint }| Diagnostic {
            severity,
            message,
            hint,
            location: self.locate(span.unwrap_or_default()),
        };
        faults.into_iter().take(Self::MOST_DIAGNOSTICS).map(diagnostic).collect()
    }

    pub fn error(&self, faults: Vec<Fault>) -> Error {
        let diagnostics = self.diagnose(Severity::Error, faults);
        let message = diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
        Error { diagnostics, ..Error::new(ErrorCode::BadPolicy, message) }
    }
}
