//! Diffs, as `patch` and `git apply` read them: each gathers names until a hunk begins.

use super::header::Header;
use super::{PatchedFile, hunk};

pub fn files(patch: &str) -> Vec<PatchedFile<'_>> {
    let mut reader = Reader::default();
    let mut lines = patch.lines();
    while let Some(line) = lines.next() {
        reader.read(without_margin(line));
        // Anywhere else a tool may pass over an `@@`, and heed the lines after it.
        if line.starts_with("+++ ") {
            while let Some(rest) = hunk::skip(lines.clone()) {
                reader.end_header();
                lines = rest;
            }
        }
    }
    if reader.header.counts_without_hunk() {
        reader.end_header();
    }
    reader.files
}

#[derive(Default)]
struct Reader<'a> {
    files: Vec<PatchedFile<'a>>,
    header: Header<'a>,
    /// An earlier file is a symbolic link, so a later path may lead through it.
    has_link: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str) {
        if hunk::may_begin_at(line) {
            self.end_header();
        } else if let Some(names) = line.strip_prefix("diff --git ") {
            if self.header.counts_without_hunk() {
                self.end_header();
            }
            self.header.read_git_line(names);
        } else {
            self.header.read(line);
        }
    }

    fn end_header(&mut self) {
        let header = std::mem::take(&mut self.header);
        let files = header.files();
        if self.has_link && !files.is_empty() {
            self.files.push(PatchedFile::unknown());
        }
        self.files.extend(files);
        self.has_link |= header.is_of_link;
    }
}

/// `patch` takes a diff that is indented, with `X` as in a shell archive, or quoted with `- ` as in a mail.
fn without_margin(line: &str) -> &str {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == 'X');
    let unquoted = line.trim_start_matches("- ");
    if unquoted.starts_with("--- ") { unquoted } else { line }
}
