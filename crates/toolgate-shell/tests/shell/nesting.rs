//! A denied command stays met however it is wrapped. The lines are only analysed, never run.

use fastrand::Rng;
use toolgate_shell::Fit;

use crate::{commands, fit, pattern};

const SPELLINGS: &[&str] =
    &["git push --force", "git -C a push origin -f", "/usr/bin/git --no-pager push -uf", "g'i't \"push\" --force"];

/// These take a command's words.
const WRAPPERS: &[&str] = &[
    "sudo -u ops",
    "doas",
    "env A=1",
    "env -i",
    "nohup",
    "nice -n 5",
    "timeout -s KILL 5",
    "stdbuf -oL",
    "command",
    "setsid",
    "xargs -n 1",
    "ionice -c 3",
    "/usr/bin/time -v",
    "uv run",
    "strace -f",
    "flock lock",
    "docker exec web",
];

/// `@` stands for a line, and `%` for a line as one quoted word.
const CONTEXTS: &[&str] = &[
    "( @\n)",
    "{ @\n}",
    "true && { @\n}",
    "ls | { @\n}",
    "{ @\n} &",
    "! { @\n}",
    "echo \"$( @\n)\"",
    "v=$( @\n)",
    "cat <( @\n)",
    "echo ${v:-$( @\n)}",
    "[[ -n $( @\n) ]]",
    "ls > \"$( @\n)\"",
    "if @\nthen :; fi",
    "while false; do @\ndone",
    "for v in a; do @\ndone",
    "case a in *) @\n;; esac",
    "f() { @\n}",
    "bash -c %",
    "sh -ec %",
    "eval %",
    "sudo bash -lc %",
    "su -c %",
    "ssh host %",
    "watch %",
    "trap % EXIT",
    "bash <<< %",
    "find . -name a -exec sh -c % \\;",
    "xargs sh -c %",
    "git rebase -x %",
];

#[test]
fn a_denied_command_is_met_under_any_nesting() {
    let denied = pattern("git push --force");
    for seed in 0..5_000 {
        let mut rng = Rng::with_seed(seed);
        let (wrappers, contexts) = (rng.usize(..4), rng.usize(..6));
        let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
        let mut line = pick(SPELLINGS).to_owned();
        for _ in 0..wrappers {
            line = format!("{} {line}", pick(WRAPPERS));
        }
        for _ in 0..contexts {
            let quoted = format!("'{}'", line.replace('\'', r"'\''"));
            line = pick(CONTEXTS).replace('@', &line).replace('%', &quoted);
        }
        assert_eq!(fit(&denied, &commands(&line)), Fit::Yes, "{line}");
        let harmless = line.replace("push", "fetch");
        assert_ne!(fit(&denied, &commands(&harmless)), Fit::Yes, "{harmless}");
    }
}
