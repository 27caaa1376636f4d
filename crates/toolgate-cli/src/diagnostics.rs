//! A policy's faults, shown against its source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use toolgate::protocol::text::is_hidden;
use toolgate::protocol::{Diagnostic, Location, PolicySource, Severity};

use crate::output::Safe;

pub fn render(diagnostics: &[Diagnostic], source: &PolicySource) -> String {
    diagnostics.iter().map(|diagnostic| render_one(diagnostic, source) + "\n\n").collect()
}

/// `file:line:column`, as editors read it.
pub fn place(Location { file, line, column, .. }: &Location) -> String {
    format!("{}:{line}:{column}", Safe(file))
}

fn render_one(Diagnostic { severity, message, hint, location }: &Diagnostic, source: &PolicySource) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = Group::with_title(level.primary_title(Safe(message).to_string()));
    let report = match source_line(location, source) {
        Some(line) => {
            let byte = |column| line.char_indices().nth(column).map_or(line.len(), |(byte, _)| byte);
            let first = location.column.saturating_sub(1) as usize;
            let marked = byte(first)..byte(first + location.length as usize);
            title.element(
                Snippet::source(line)
                    .path(Safe(&location.file).to_string())
                    .line_start(location.line as usize)
                    .annotation(AnnotationKind::Primary.span(marked)),
            )
        }
        None => title.element(Level::NOTE.message(format!("at {}", place(location)))),
    };
    let help = hint.iter().map(|hint| Level::HELP.message(Safe(hint).to_string()));
    Renderer::styled().render(&[report.elements(help)])
}

/// A hidden character is replaced by a single visible one, so that the columns still hold.
fn source_line(location: &Location, source: &PolicySource) -> Option<String> {
    let text = source.files.get(&location.file)?;
    let line = text.lines().nth(location.line.checked_sub(1)? as usize)?;
    Some(line.replace(|c| c != '\t' && is_hidden(c), "\u{fffd}"))
}
