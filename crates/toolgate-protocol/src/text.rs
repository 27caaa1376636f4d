//! Other people's text, as the core and the command both have to handle it.

/// Whether a character is a control, changes the direction of writing, or is invisible.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// Text without the byte order mark that it began with. Many a caller reads a file as UTF-8 and leaves that in.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// JavaScript programs cut long text in the middle of a character, and write the half as an escape
/// in their JSON. Such a half becomes U+FFFD, as it would on its way to a file or a shell.
pub fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some((before, escape)) = rest.find('\\').and_then(|at| rest.split_at_checked(at)) {
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (2, false),
        };
        let Some((escape, after)) = escape.split_at_checked(length) else { break };
        mended.extend([before, if is_lone { "\u{fffd}" } else { escape }]);
        rest = after;
    }
    mended + rest
}

/// Regular expressions for keys that say by their start what they are. The first group of each is that start.
pub const KEY_FORMATS: [&str; 5] = [
    r"\b(sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|tk_|whsec_|dop_v1_|AIza|ya29\.)[\w-]{12,}",
    r"\b(AKIA|ASIA)[A-Z0-9]{12,}",
    r"\b(eyJ)[\w-]{8,}\.[\w.-]+",
    r"(PRIVATE KEY-----)(?:\\n|\n|[A-Za-z0-9+/=])+",
    r"(hooks\.slack\.com/[a-z]+/)[\w/]+",
];
