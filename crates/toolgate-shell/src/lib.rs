//! What a bash command line runs, reads, writes and fetches.
//!
//! The crate knows no policy and touches no file system. It fails closed: whatever it cannot read
//! comes back as an opaque command or an unknown target, never as nothing.

mod command;
mod glob;

pub use command::{Access, AccessKind, Command, Nature, Target};
pub use glob::{Glob, expand_braces};

/// What a shell tool is asked to run.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A bash command line.
    Line(&'a str),
    /// An argument vector, which no shell expands.
    Words(&'a [&'a str]),
}

/// Every simple command that `input` may run.
pub fn analyse(_input: Input<'_>, _programs: &Programs) -> Vec<Command> {
    let (dirs, nature) = (vec![Target::Unknown], Nature::Opaque);
    vec![Command {
        span: 0..0,
        text: String::new(),
        dirs,
        nature,
        accesses: Vec::new(),
        proves_success: false,
    }]
}

/// The table of programs.
#[derive(Clone, Debug, Default)]
pub struct Programs {}

impl Programs {
    /// Adds a policy's entry.
    pub fn add(&mut self, name: &str, _program: Program) -> Result<(), String> {
        Err(format!("`{name}` cannot be described yet"))
    }
}

/// One entry of the table.
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Program {}

/// Whether a command meets a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It cannot.
    No,
    /// That depends on something unknown.
    Maybe,
    /// It does.
    Yes,
}

/// The text between `run(` and `)`.
#[derive(Clone, Debug)]
pub struct RunPattern {}

impl RunPattern {
    /// Reads a pattern.
    pub fn parse(_text: &str, _programs: &Programs) -> Result<Self, String> {
        Ok(Self {})
    }

    /// Matches as a rule that loosens.
    pub fn admits(&self, _command: &Command, _same_path: &dyn Fn(&str, &str) -> bool) -> bool {
        false
    }

    /// Matches as a rule that tightens.
    pub fn meets(&self, _command: &Command, _same_path: &dyn Fn(&str, &str) -> bool) -> Fit {
        Fit::Maybe
    }

    /// The key under which to index this pattern.
    pub fn program(&self) -> Option<&str> {
        None
    }

    /// Whether this admits arbitrary code.
    pub fn admits_anything(&self) -> bool {
        false
    }
}

impl Command {
    /// The keys of the patterns that may match.
    pub fn programs(&self) -> Option<Vec<&str>> {
        None
    }

    /// The pattern with which to remember an approval.
    pub fn narrowest_pattern(&self) -> Option<String> {
        None
    }
}
