//! Reads a path as a platform writes it, up to but not including symbolic links.

use super::place::{Path, Segment};

/// Longer than any file system allows, so not a path at all.
const MAX_BYTES: usize = 32 << 10;

/// How the text of a path is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Literal,
    Glob { dots: bool },
}

/// What relative paths and `~` mean.
#[derive(Clone, Copy)]
pub struct Bases<'a> {
    pub windows: bool,
    pub cwd: Option<&'a Path>,
    pub home: Option<&'a Path>,
}

/// The absolute form of `text`, or nothing if that cannot be known. On POSIX `..` is left in, since
/// a link before it changes where it leads; Windows removes it before it looks at links.
pub fn absolute(text: &str, syntax: Syntax, bases: Bases<'_>) -> Option<Path> {
    if text.len() > MAX_BYTES || text.contains('\0') {
        return None;
    }
    let forward;
    let (mut segments, rest) = if bases.windows {
        forward = text.replace('\\', "/");
        windows_start(&forward, bases)?
    } else {
        start(text, bases)?
    };
    let mut parts = rest.split('/').filter(|part| !matches!(*part, "" | ".")).peekable();
    while let Some(part) = parts.next() {
        let part = if bases.windows && part != ".." { windows_name(part)? } else { part };
        let segment = match syntax {
            Syntax::Glob { .. } if part == "**" => Segment::Deep,
            Syntax::Glob { .. } => Segment::wild(part).ok()?.simplified(),
            Syntax::Literal => Segment::Name(part.into()),
        };
        if parts.peek().is_some() && segment.may_be_parent() {
            return None;
        }
        segments.push(segment);
    }
    let path = Path { segments, dots: syntax == Syntax::Glob { dots: true } };
    if bases.windows { without_parents(path, 1) } else { Some(path) }
}

fn start<'a>(text: &'a str, bases: Bases<'_>) -> Option<(Vec<Segment>, &'a str)> {
    match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => Some((bases.home?.segments.clone(), rest)),
        // Another user's home.
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_alphabetic()) && rest.contains('/') => None,
        _ if text.starts_with('/') => Some((Vec::new(), text)),
        _ => Some((bases.cwd?.segments.clone(), text)),
    }
}

fn windows_start<'a>(text: &'a str, bases: Bases<'_>) -> Option<(Vec<Segment>, &'a str)> {
    let device = ["//?/", "//./", "/??/"].iter().find_map(|prefix| text.strip_prefix(prefix));
    let mounted = ["/mnt", "/cygdrive"].iter().find_map(|prefix| text.strip_prefix(prefix));
    // A `file:` URL has a slash before its drive.
    let from_url = text.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/"));
    let text = device.or(mounted.filter(|rest| rest.get(2..3) == Some("/"))).or(from_url).unwrap_or(text);
    let drive = |letter: &str| vec![Segment::Name(format!("{}:", letter.to_ascii_uppercase()).into())];
    let letter = |at: usize| text.get(at..=at).filter(|it| it.bytes().all(|byte| byte.is_ascii_alphabetic()));
    match (text.as_bytes(), letter(0), letter(1)) {
        ([_, b':'] | [_, b':', b'/', ..], Some(letter), _) => Some((drive(letter), text.get(2..)?)),
        // Relative to a drive's own directory, a device, or a share that may be this machine's own disk.
        ([_, b':', ..], Some(_), _) => None,
        _ if device.is_some() || text.contains("$/") && text.starts_with("//") => None,
        ([b'/', b'/', ..], ..) => Some((Vec::new(), text)),
        // As bash on Windows writes a drive.
        ([b'/', _] | [b'/', _, b'/', ..], _, Some(letter)) => Some((drive(letter), text.get(2..)?)),
        ([b'/', ..], ..) => Some((bases.cwd?.segments.get(..1)?.to_vec(), text)),
        _ => start(text, bases),
    }
}

/// Windows ignores a name's stream, and its trailing dots and spaces. What it makes of `.. ` varies.
fn windows_name(part: &str) -> Option<&str> {
    Some(part.split(':').next()?.trim_end_matches(['.', ' '])).filter(|name| !name.is_empty())
}

/// The path with each `..` applied, keeping its first `fixed` segments. Nothing if one follows a wildcard.
pub fn without_parents(mut path: Path, fixed: usize) -> Option<Path> {
    if path.segments.iter().all(|segment| segment.name() != Some("..")) {
        return Some(path);
    }
    for segment in std::mem::take(&mut path.segments) {
        match segment.name() {
            Some("..") if path.segments.len() > fixed => {
                // There is no telling what lies above a wildcard.
                path.segments.pop()?.name()?;
            }
            Some("..") => {}
            _ => path.segments.push(segment),
        }
    }
    Some(path)
}
