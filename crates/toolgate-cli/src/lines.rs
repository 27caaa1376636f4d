//! JSON Lines as people really save them: with a BOM or CRLF, as UTF-16, or with a line gone wrong.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use toolgate::ErrorCode;
use toolgate::protocol::{Error, MAX_EVENT_BYTES};

const BUFFER_BYTES: usize = 64 << 10;
/// Past the limit even without its line break and a last, cut character, so that it is refused for its size.
const KEPT_BYTES: usize = MAX_EVENT_BYTES + 8;

pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self { input: BufReader::with_capacity(BUFFER_BYTES, decoded), line: Vec::new() }
    }

    /// Whether the next line can be had without waiting.
    pub fn is_ready(&self) -> bool {
        self.input.buffer().contains(&b'\n')
    }

    /// The next line without its break, or why it is not text. Memory is bounded however long it is.
    pub fn read(&mut self) -> io::Result<Option<Result<&str, Error>>> {
        self.line.clear();
        if (&mut self.input).take(KEPT_BYTES as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if self.line.len() == KEPT_BYTES && !self.line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            self.line = String::from_utf8_lossy(&self.line).into_owned().into();
        }
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        Ok(Some(
            str::from_utf8(line.strip_suffix(b"\r").unwrap_or(line)).map_err(|error| {
                Error::new(ErrorCode::BadEvent, format!("Bad event: the line is not UTF-8 ({error})."))
            }),
        ))
    }
}
