//! Hides tokens and passwords in text that a person may show to others.
//!
//! Only runs of plain characters are hidden. So nothing that a shell would act on can hide behind a mask.

use std::sync::LazyLock;

use regex_lite::Regex;
use toolgate::protocol::text::KEY_FORMATS;

pub const MASK: &str = "****";

/// Values that their place gives away. Each has a group for what stays, and the secret follows it.
/// None begins as a path does.
const PLACED_SECRETS: [&str; 5] = [
    r"(?i)(\b(?:bearer|authorization: (?:basic|token)) +)\w[\w.+/=~-]{11,}",
    r#"(?i)((?:token|secret|password|passwd|passphrase|_pass|_pwd|apikey|[_-]key)(?:=|: |\\?["']: *)(?:\\?["'])?)\w[\w.+/=~@%!#^-]{3,}"#,
    r#"(--(?:token|password|api-key) +(?:\\?["'])?)\w[\w.+/=~@%!#^-]{3,}"#,
    r#"(\b(?:mysql|mariadb)\w* [^;|&]*?-p(?:\\?["'])?)\w[\w.+=~@%!#^-]{3,}"#,
    r#"(\bcurl [^;|&]*?(?:-u|--user) +(?:\\?["'])?[\w.@-]+:)[\w.+=~@%!#^-]{4,}"#,
];
const PASSWORD_IN_URL: &str = r"(://[\w.%-]*:)[\w.+=~%!^-]+@";

pub fn masked(text: &str) -> String {
    #[expect(clippy::expect_used, reason = "the patterns are constants, and a test compiles each")]
    static PATTERNS: LazyLock<Vec<(Regex, String)>> = LazyLock::new(|| {
        let compile = |pattern| Regex::new(pattern).expect("a valid pattern");
        let secrets = KEY_FORMATS.into_iter().chain(PLACED_SECRETS);
        let secrets = secrets.map(|pattern| (compile(pattern), format!("${{1}}{MASK}")));
        secrets.chain([(compile(PASSWORD_IN_URL), format!("${{1}}{MASK}@"))]).collect()
    });
    let mut text = text.to_owned();
    for (pattern, replacement) in PATTERNS.iter() {
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}
