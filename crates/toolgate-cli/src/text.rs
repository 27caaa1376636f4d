//! The one place where bytes become text, however people have saved them. No byte order mark gets past it.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use toolgate::ErrorCode;
use toolgate::protocol::{Error, MAX_EVENT_BYTES};

pub const BOM: &str = "\u{feff}";

const BUFFER_BYTES: usize = 64 << 10;
const PIECE_BYTES: u64 = 256 << 10;
const MAX_LINE_BYTES: usize = MAX_EVENT_BYTES + "\r\n".len();

/// A file that has to be UTF-8.
pub fn read_file(file: &Path) -> io::Result<String> {
    let bytes = fs::read(file)?;
    let (text, is_malformed) = UTF_8.decode_with_bom_removal(&bytes);
    if is_malformed {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8"));
    }
    Ok(text.into_owned())
}

/// What another program wrote, where a stray byte must not stop the work. It becomes U+FFFD.
pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches(BOM).to_owned()
}

/// Turns marked UTF-16 into UTF-8. Other bytes pass unchecked, so that a bad one can be blamed on its line.
fn as_utf8<R: Read>(input: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// JSON Lines, of which any one may have gone wrong.
pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(BUFFER_BYTES, as_utf8(input)), line: Vec::new() }
    }

    /// Whether the next line can be had without waiting.
    pub fn is_ready(&self) -> bool {
        self.input.buffer().contains(&b'\n')
    }

    /// The next line without its break, or why it is refused. Memory is bounded however long it is.
    pub fn read(&mut self) -> io::Result<Option<Result<&str, Error>>> {
        self.line.clear();
        if (&mut self.input).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if self.line.len() == MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            let message = "The event is larger than 16 MiB. Send a large result as a `digest`.";
            return Ok(Some(Err(Error::new(ErrorCode::TooLarge, message))));
        }
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let not_text = |error| Error::new(ErrorCode::BadEvent, format!("Bad event: the line is not UTF-8 ({error})."));
        Ok(Some(str::from_utf8(line).map_err(not_text)))
    }
}

/// JSON of any length, a piece at a time.
pub struct Pieces<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    decoder: Decoder,
}

pub struct Piece {
    pub text: String,
    /// How the input ended, if this is its last piece.
    pub end: Option<End>,
}

pub enum End {
    Whole,
    /// Compressed data broke off.
    CutShort,
    Damaged(io::Error),
}

impl<R: Read> Pieces<R> {
    pub fn new(input: R) -> Self {
        Self { input: as_utf8(input), decoder: UTF_8.new_decoder_without_bom_handling() }
    }

    pub fn read(&mut self) -> Piece {
        let mut bytes = Vec::new();
        let end = match (&mut self.input).take(PIECE_BYTES).read_to_end(&mut bytes) {
            Ok(0) => Some(End::Whole),
            Ok(_) => None,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Some(End::CutShort),
            Err(error) => Some(End::Damaged(error)),
        };
        let mut text = String::with_capacity(bytes.len());
        let mut rest = bytes.as_slice();
        loop {
            let (result, read) = self.decoder.decode_to_string_without_replacement(rest, &mut text, end.is_some());
            rest = rest.split_at(read).1;
            match result {
                DecoderResult::InputEmpty => return Piece { text, end },
                DecoderResult::OutputFull => text.reserve(BUFFER_BYTES),
                // The usual U+FFFD would pass unnoticed in a string. No JSON holds a NUL, so its line is named.
                DecoderResult::Malformed(..) => text.push('\0'),
            }
        }
    }
}
