//! What has gone wrong in the file that is being read, and what to say of it at its end.

use toolgate_protocol::TraceNote;

use super::Place;
use super::frames::Contents;

/// A file in which every line is wrong must not use up the warnings of a whole folder.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub struct FileNotes {
    /// Whether anything in it has been understood.
    pub is_understood: bool,
    /// Whether some of it is not even JSON.
    pub is_damaged: bool,
    /// A line that ends too soon, with the cause. It is forgiven if it proves to be the last.
    pub torn: Option<(u64, String)>,
    /// The first few of the lines that were left out.
    named: Vec<TraceNote>,
    /// The line after those.
    first_unnamed: Option<u64>,
    left_out: u64,
}

impl FileNotes {
    pub fn leave_out(&mut self, place: Place<'_>, cause: &str) {
        self.left_out += 1;
        if self.named.len() < MAX_NAMED {
            self.named.push(place.note(format!("{cause} It was left out.")));
        } else {
            self.first_unnamed.get_or_insert(place.line);
        }
    }

    pub fn unread_lines(&self) -> u64 {
        self.left_out + u64::from(self.torn.is_some())
    }

    /// Agents keep other JSON beside their logs.
    pub fn is_other_json(&self, file: &str) -> bool {
        file.trim_end_matches(".gz").ends_with(".json") && !self.is_understood && !self.is_damaged
    }

    pub fn warnings(self, file: &str, contents: Contents) -> Vec<TraceNote> {
        let mut warnings = self.named;
        if let Some(line) = self.first_unnamed {
            let message = format!("In all, {} lines of this file could not be read, and were left out.", self.left_out);
            warnings.push(Place { file, line }.note(message));
        }
        if let Some((line, _)) = self.torn {
            warnings.push(Place { file, line }.note("The last line is cut short, and was left out.".into()));
        }
        if contents == Contents::Records && !self.is_understood && warnings.is_empty() {
            warnings.push(Place { file, line: 1 }.note("The file holds no events and no messages.".into()));
        }
        warnings
    }
}
