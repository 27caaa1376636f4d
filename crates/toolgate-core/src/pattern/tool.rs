//! Patterns over names: of tools, servers and models.

use std::fmt;

use toolgate_shell::{Glob, expand_braces};

use crate::policy::document::Text;
use crate::policy::files::{Fault, Span};
use crate::text::quote;

/// A tool, as a call names it.
#[derive(Clone, Copy, Debug)]
pub struct ToolName<'a> {
    pub server: Option<&'a str>,
    pub name: &'a str,
}

impl<'a> ToolName<'a> {
    /// Reads `name` or `server/name`.
    pub fn split(text: &'a str) -> Self {
        // Names are short, and setting up a search for a character costs more than this.
        match text.bytes().rposition(|byte| byte == b'/') {
            Some(slash) => Self { server: text.get(..slash), name: text.get(slash + 1..).unwrap_or_default() },
            None => Self { server: None, name: text },
        }
    }

    /// The key under which a pattern that meets this tool is indexed.
    pub fn last_segment(self) -> &'a str {
        Self::split(self.name).name
    }
}

impl fmt::Display for ToolName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.server.iter().try_for_each(|server| write!(f, "{}/", quote(server)))?;
        quote(self.name).fmt(f)
    }
}

/// A glob over a whole name, with `{a,b}`.
#[derive(Clone, Debug)]
pub struct Wildcard {
    globs: Vec<Glob>,
    specificity: (bool, usize),
}

impl Wildcard {
    pub fn new(text: &str) -> Result<Self, String> {
        let globs: Vec<_> = expand_braces(text)?.iter().map(|it| Glob::parse(it)).collect::<Result<_, _>>()?;
        let is_literal = globs.iter().all(|glob| glob.as_literal().is_some());
        Ok(Self { globs, specificity: (is_literal, text.chars().filter(|c| !matches!(c, '*' | '?')).count()) })
    }

    pub fn parse(text: &Text) -> Result<Self, Fault> {
        Self::new(&text.value).map_err(|why| Fault::new(text.span, why))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.globs.iter().any(|glob| glob.matches(name, false))
    }

    /// Of two that match a name, the greater says more about it.
    pub fn specificity(&self) -> (bool, usize) {
        self.specificity
    }

    fn as_literal(&self) -> Option<&str> {
        if let [only] = self.globs.as_slice() { only.as_literal() } else { None }
    }
}

/// `name` or `server/name`, either of which may be a glob.
#[derive(Clone, Debug)]
pub struct ToolPattern {
    pub text: String,
    pub span: Span,
    server: Option<Wildcard>,
    name: Wildcard,
}

impl ToolPattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let ToolName { server, name } = ToolName::split(text);
        if name.is_empty() || server == Some("") {
            return Err("a tool is named `name` or `server/name`".into());
        }
        if name.contains('(') {
            return Err("only a tool's name belongs here, not a pattern with brackets".into());
        }
        Ok(Self {
            text: text.into(),
            span: Span::default(),
            server: server.map(Wildcard::new).transpose()?,
            name: Wildcard::new(name)?,
        })
    }

    pub fn parse(text: &Text) -> Result<Self, Fault> {
        Self::new(&text.value).map(|it| Self { span: text.span, ..it }).map_err(|why| Fault::new(text.span, why))
    }

    pub fn literal_name(&self) -> Option<&str> {
        self.name.as_literal()
    }

    pub fn specificity(&self) -> impl Ord + use<> {
        (self.name.specificity(), self.server.as_ref().map(Wildcard::specificity))
    }

    /// Name and server are compared apart, and a bare name is a tool with no server.
    pub fn admits(&self, tool: ToolName<'_>) -> bool {
        let same_server = match (&self.server, tool.server) {
            (Some(pattern), Some(server)) => pattern.matches(server),
            (pattern, server) => pattern.is_none() && server.is_none(),
        };
        same_server && self.name.matches(tool.name)
    }

    /// A bare name matches on any server, and a host may have joined the two with a `/`.
    pub fn meets(&self, tool: ToolName<'_>) -> bool {
        let joined = ToolName::split(tool.name);
        let on_server = |pattern: &Wildcard| tool.server.into_iter().chain(joined.server).any(|it| pattern.matches(it));
        self.name.matches(joined.name) && self.server.as_ref().is_none_or(on_server)
    }
}
