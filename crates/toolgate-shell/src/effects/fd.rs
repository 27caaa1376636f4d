//! `fd`, which may run a command for each file that it finds.

use super::CommandAnalyser;
use crate::search::Search;
use crate::text::{self, Arg};

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn fd(&mut self) {
        let call = self.call;
        self.operands();
        let Some(flag) = call.flags.iter().find(|flag| matches!(&*flag.name, "-x" | "-X")) else {
            return;
        };
        let start = flag.words.start + 1;
        let rest = call.words_from(start);
        let mut command: Vec<Arg> = rest.iter().take_while(|word| !word.is(";")).cloned().collect();
        let Some(first) = call.words.get(flag.words.start) else { return };
        if command.len() < rest.len() || flag.value.is_some() {
            self.report_opaque(first);
        }
        for word in &mut command {
            let mut text = word.text.to_string();
            for placeholder in ["{/}", "{//}", "{.}", "{/.}"] {
                text = text.replace_text(placeholder, "{}");
            }
            *word = word.with(&text);
        }
        if !command.iter().any(|word| word.text.has_text("{}")) {
            command.push(first.with("{}"));
        }
        self.run_for_each(&command, &[format!("./{}", text::UNKNOWN)], start);
    }
}
