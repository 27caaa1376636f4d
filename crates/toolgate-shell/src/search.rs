//! Searches in text, by the byte.
//!
//! The searchers of `str` are generic. Each use is compiled anew, and takes longer to set up than a
//! word takes to search. These are compiled once, and mean the same as their namesakes.

/// Searches for a byte, or for a short fixed text.
pub(crate) trait Search {
    fn find_byte(&self, wanted: u8) -> Option<usize>;
    fn has_byte(&self, wanted: u8) -> bool;
    fn split_once_byte(&self, separator: u8) -> Option<(&str, &str)>;
    fn rsplit_once_byte(&self, separator: u8) -> Option<(&str, &str)>;

    // Each place is compared with all of `wanted`, which must therefore never come from the line.
    fn has_text(&self, wanted: &'static str) -> bool;
    fn split_once_text(&self, wanted: &'static str) -> Option<(&str, &str)>;
    fn replace_text(&self, wanted: &'static str, replacement: &str) -> String;
    fn trim_start_text(&self, wanted: &'static str) -> &str;
}

impl Search for str {
    /// Looks at eight bytes at a time.
    fn find_byte(&self, wanted: u8) -> Option<usize> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        const HIGH_BITS: u64 = ONES << 7;
        let (blocks, rest) = self.as_bytes().as_chunks::<8>();
        let mut at = 0;
        for block in blocks {
            // A wanted byte becomes zero, and only a zero gains its high bit when one is taken from it.
            let differences = u64::from_le_bytes(*block) ^ (ONES * u64::from(wanted));
            let zeros = differences.wrapping_sub(ONES) & !differences & HIGH_BITS;
            if zeros != 0 {
                return Some(at + zeros.trailing_zeros() as usize / 8);
            }
            at += 8;
        }
        Some(at + rest.iter().position(|&byte| byte == wanted)?)
    }

    fn has_byte(&self, wanted: u8) -> bool {
        self.find_byte(wanted).is_some()
    }

    fn split_once_byte(&self, separator: u8) -> Option<(&str, &str)> {
        let at = self.find_byte(separator)?;
        Some((self.get(..at)?, self.get(at + 1..)?))
    }

    fn rsplit_once_byte(&self, separator: u8) -> Option<(&str, &str)> {
        let at = self.as_bytes().iter().rposition(|&byte| byte == separator)?;
        Some((self.get(..at)?, self.get(at + 1..)?))
    }

    fn has_text(&self, wanted: &'static str) -> bool {
        self.split_once_text(wanted).is_some()
    }

    fn split_once_text(&self, wanted: &'static str) -> Option<(&str, &str)> {
        let first = wanted.chars().next()?;
        let first_byte = wanted.bytes().next()?;
        let mut at = 0;
        loop {
            at += self.get(at..)?.find_byte(first_byte)?;
            let (before, rest) = self.split_at_checked(at)?;
            if let Some(after) = rest.strip_prefix(wanted) {
                return Some((before, after));
            }
            // Characters that begin with the same byte are equally long.
            at += first.len_utf8();
        }
    }

    fn replace_text(&self, wanted: &'static str, replacement: &str) -> String {
        let mut replaced = String::with_capacity(self.len());
        let mut rest = self;
        while let Some((before, after)) = rest.split_once_text(wanted) {
            replaced.push_str(before);
            replaced.push_str(replacement);
            rest = after;
        }
        replaced + rest
    }

    fn trim_start_text(&self, wanted: &'static str) -> &str {
        let mut rest = self;
        while let Some(after) = rest.strip_prefix(wanted) {
            rest = after;
        }
        rest
    }
}

/// A set of bytes, made at compile time.
pub(crate) struct ByteSet([bool; 256]);

#[expect(clippy::indexing_slicing, reason = "there is a place for every byte")]
impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).and(bytes)
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = true;
            bytes = rest;
        }
        self
    }

    pub const fn and_range(mut self, first: u8, last: u8) -> Self {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.0[byte] = true;
            byte += 1;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// How many of `bytes` come before the first that is in the set.
    pub fn count_before(&self, bytes: &[u8]) -> usize {
        bytes.iter().position(|&byte| self.has(byte)).unwrap_or(bytes.len())
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.count_before(text.as_bytes()) < text.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_agrees_with_its_namesake() {
        let pieces = ["a", ".", "/", "\0", "\u{1}", "é", "è", "\u{fdd0}", "bcdefgh"];
        for seed in 0..5_000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            for byte in [b'/', b'.', 0] {
                assert_eq!(text.find_byte(byte), text.find(char::from(byte)), "{text:?}");
                assert_eq!(text.split_once_byte(byte), text.split_once(char::from(byte)), "{text:?}");
                assert_eq!(text.rsplit_once_byte(byte), text.rsplit_once(char::from(byte)), "{text:?}");
            }
            for wanted in ["..", "/./", "é", "a"] {
                assert_eq!(text.split_once_text(wanted), text.split_once(wanted), "{text:?}");
                assert_eq!(text.replace_text(wanted, "a."), text.replace(wanted, "a."), "{text:?}");
                assert_eq!(text.trim_start_text(wanted), text.trim_start_matches(wanted), "{text:?}");
            }
        }
    }
}
