//! Figures in columns.

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use crate::output::{BOLD, Safe};

/// Rows under a header. A header that begins with `>` heads a column of figures, set to the right.
pub struct Table {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&'static str]) -> Self {
        Self { header: header.into(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| Safe(cell).to_string()).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles: Vec<String> = self.header.iter().map(|title| title.trim_start_matches('>').into()).collect();
        let width = |column: usize| {
            let cells = self.rows.iter().chain([&titles]).filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..titles.len()).map(width).collect();
        let line = |row: &[String]| {
            let padded = row.iter().zip(&widths).zip(&self.header).map(|((cell, &width), title)| {
                if title.starts_with('>') { format!("  {cell:>width$}") } else { format!("  {cell:width$}") }
            });
            padded.collect::<String>().trim_end().to_owned()
        };
        writeln!(f, "{BOLD}{}{BOLD:#}", line(&titles))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{}", line(row)))
    }
}

/// "76,028".
pub fn number(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// "1 run", "7,285 runs".
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// "2026-03-01T09:30:00Z", from milliseconds since 1970.
pub fn time(millis: u64) -> impl fmt::Display {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(millis))
}

/// "0 kB", "12 kB", "3.4 MB".
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// "2 of 3,770 (0.05%)".
pub fn share(part: u64, whole: u64) -> String {
    format!("{} of {} ({})", number(part), number(whole), percent(part, whole))
}

/// "0.05%", "12.5%".
pub fn percent(part: u64, whole: u64) -> String {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    let digits = if part > 0 && percent < 1.0 { 2 } else { 1 };
    format!("{percent:.digits$}%")
}
