//! No input panics, overflows a small stack or grows without bound, and none passes unseen.

use fastrand::Rng;
use toolgate_shell::{Command, Fit, Input, Nature, Programs, RunPattern, analyse};

use crate::differential::random_line;
use crate::{commands, fit, pattern};

/// The stack that WebAssembly gives the module. Unoptimised frames are larger than its own.
const STACK: usize = 1 << 20;

fn on_small_stack(line: String) -> Vec<Command> {
    let thread = std::thread::Builder::new().stack_size(STACK);
    thread.spawn(move || commands(&line)).unwrap().join().unwrap()
}

fn is_opaque(commands: &[Command]) -> bool {
    commands.iter().any(|command| command.nature == Nature::Opaque)
}

#[test]
fn deep_nesting_is_followed_to_the_limit_and_then_opaque() {
    let denied = pattern("shutdown");
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("x=$(", ")"),
        ("if a; then ", "; fi"),
        ("while a; do ", "; done"),
        ("for x in a; do ", "; done"),
        ("f() { ", "; }"),
        ("case a in a) ", ";; esac"),
        ("nice ", ""),
        ("xargs ", ""),
        ("find . -name a -exec ", ""),
    ] {
        let nested = |depth| format!("{}shutdown{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(fit(&denied, &on_small_stack(nested(60))), Fit::Yes, "{open}");
        for depth in [70, 5_000] {
            assert!(is_opaque(&on_small_stack(nested(depth))), "{open}");
        }
    }
    for open in ["${x:-", "\"${x:-", "$((", "$[", "x=(", "@(", "((", "eval ", "coproc ", "[[ a =~ (", "${x["] {
        assert!(is_opaque(&on_small_stack(format!("{}shutdown", open.repeat(5_000)))), "{open}");
    }
}

#[test]
fn what_multiplies_is_cut_off() {
    let words = "a b c d e f g h i j k l m n o p";
    let loops = format!("{}cat $x{}", format!("for x in {words}; do ").repeat(12), "; done".repeat(12));
    let finds = format!("{}cat {{}}", format!("find {words} {{}} -exec ").repeat(12));
    let doubling = format!("x=aaaa; {} $x", "x=$x$x; ".repeat(200));
    let many = ["a;", "a ", "a|", "$x", "{a,b} ", ">a ", "cd a;", "x=1 ", "`a`"].map(|piece| piece.repeat(400_000));
    let distinct = |value: &str| (0..40_000).rev().map(|n| format!("v{n}{value} ")).collect::<String>();
    let names = [distinct("=1") + "a", distinct("=()"), format!("declare -ar {}", distinct(""))];
    for line in [loops, finds, doubling].into_iter().chain(many).chain(names) {
        let commands = on_small_stack(line.clone());
        assert!(is_opaque(&commands), "{line:.40}");
        assert!(commands.len() + commands.iter().map(|c| c.accesses.len()).sum::<usize>() < 100_000);
    }
}

#[test]
fn a_large_document_is_still_read() {
    let line = format!("cat > a <<'E'\n{}E\nshutdown", "some $(text)\n".repeat(1_200_000));
    let natures: Vec<Nature> = commands(&line).iter().map(|command| command.nature).collect();
    assert_eq!(natures, [Nature::Transparent, Nature::Program]);
}

#[test]
fn no_line_or_pattern_panics() {
    let cases: Vec<&str> = include_str!("cases/effects.txt").split_whitespace().collect();
    let lines: Vec<&str> = include_str!("cases/effects.txt").lines().collect();
    let programs = Programs::default();
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let mut words: Vec<&str> = lines[rng.usize(..lines.len())].split(' ').take_while(|w| *w != "=>").collect();
        for _ in 0..rng.usize(..4) {
            words.insert(rng.usize(..=words.len()), cases[rng.usize(..cases.len())]);
        }
        for line in [words.join(" "), random_line(seed, 6)] {
            let all = [commands(&line), analyse(Input::Words(&words), &programs)].concat();
            for command in &all {
                assert!(line.get(command.span.clone()).is_some(), "{line}");
                assert!(command.text.len() < 250 && !command.text.contains('\n'), "{line}");
                command.narrowest_pattern().inspect(|text| drop(pattern(text)));
            }
            if let Ok(own) = RunPattern::parse(&line, &programs) {
                fit(&own, &all);
                assert!(all.iter().all(|c| c.nature != Nature::Opaque || !own.admits(c, &|a, b| a == b)));
            }
        }
    }
}
