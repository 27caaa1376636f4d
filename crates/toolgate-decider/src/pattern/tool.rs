//! Patterns over names: of tools, servers and models.

use std::borrow::Cow;

use toolgate_shell::{Glob, expand_braces};

use crate::effect::{ToolName, without_punctuation};
use crate::source::{Fault, Span, Text};

/// A glob as a host would rewrite the names that it matches. Its own syntax stays.
fn glob_without_punctuation(glob: &str) -> String {
    let mut is_in_class = false;
    let rewrite = |c: char| {
        let stays = is_in_class || c.is_ascii_alphanumeric() || "*?[{,}".contains(c);
        is_in_class = if is_in_class { c != ']' } else { c == '[' };
        if stays { c } else { '_' }
    };
    glob.chars().map(rewrite).collect()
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

    pub fn is_star(&self) -> bool {
        self.globs.iter().any(Glob::is_star)
    }

    /// Of two that match a name, the greater says more about it.
    pub fn specificity(&self) -> (bool, usize) {
        self.specificity
    }

    fn as_literal(&self) -> Option<&str> {
        if let [only] = self.globs.as_slice() { only.as_literal() } else { None }
    }
}

/// The name of a tool or a server, as a policy writes it and as a host may rewrite it.
#[derive(Clone, Debug)]
struct NamePattern {
    written: Wildcard,
    /// Absent where the name has no punctuation to rewrite.
    rewritten: Option<Wildcard>,
}

impl NamePattern {
    fn new(text: &str) -> Result<Self, String> {
        let plain = glob_without_punctuation(text);
        let rewritten = if plain == text { None } else { Wildcard::new(&plain).ok() };
        Ok(Self { written: Wildcard::new(text)?, rewritten })
    }

    fn meets(&self, name: &str) -> bool {
        self.written.matches(name)
            || self.rewritten.as_ref().unwrap_or(&self.written).matches(&without_punctuation(name))
    }
}

/// `name` or `server/name`, either of which may be a glob.
#[derive(Clone, Debug)]
pub struct ToolPattern {
    pub text: String,
    pub span: Span,
    server: Option<NamePattern>,
    name: NamePattern,
}

impl ToolPattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let ToolName { server, name, .. } = ToolName::split(text);
        if name.is_empty() || server == Some("") {
            return Err("a tool is named `name` or `server/name`".into());
        }
        if name.contains('(') {
            return Err("only a tool's name belongs here, not a pattern with brackets".into());
        }
        Ok(Self {
            text: text.into(),
            span: Span::default(),
            server: server.map(NamePattern::new).transpose()?,
            name: NamePattern::new(name)?,
        })
    }

    pub fn parse(text: &Text) -> Result<Self, Fault> {
        Self::new(&text.value).map(|it| Self { span: text.span, ..it }).map_err(|why| Fault::new(text.span, why))
    }

    pub fn literal_name(&self) -> Option<&str> {
        self.name.written.as_literal()
    }

    /// Where it is filed in an index, unless any tool might match it.
    pub fn index_key(&self) -> Option<Cow<'_, str>> {
        self.literal_name().map(without_punctuation)
    }

    pub fn specificity(&self) -> impl Ord + use<> {
        (self.name.written.specificity(), self.server.as_ref().map(|server| server.written.specificity()))
    }

    /// Name and server are compared apart, and a bare name is a tool with no server.
    pub fn admits(&self, tool: ToolName<'_>) -> bool {
        let same_server = match (&self.server, tool.server) {
            (Some(pattern), Some(server)) => pattern.written.matches(server),
            (pattern, server) => pattern.is_none() && server.is_none(),
        };
        same_server && self.name.written.matches(tool.name)
    }

    /// A bare name matches on any server, and all punctuation is alike.
    pub fn meets(&self, tool: ToolName<'_>) -> bool {
        tool.has_reading(|reading| {
            let is_on_server = |pattern: &NamePattern| reading.server.is_some_and(|server| pattern.meets(server));
            self.name.meets(reading.name) && self.server.as_ref().is_none_or(is_on_server)
        })
    }
}
