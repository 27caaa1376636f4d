//! Fuzzes the invariant that `FUZZ_TARGET` names, having put its seeds in `FUZZ_CORPUS`. See `cargo xtask fuzz`.
#![no_main]

#[path = "../crates/toolgate-core/tests/core/invariants.rs"]
mod invariants;
#[path = "../crates/toolgate-core/tests/core/random.rs"]
mod random;

use std::sync::LazyLock;
use std::{env, fs};

use invariants::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap();
    TARGETS.iter().find(|target| target.name == name).unwrap()
});

fn sow() {
    let corpus = env::var("FUZZ_CORPUS").unwrap();
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("{corpus}/seed-{index}"), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| (TARGET.check)(&String::from_utf8_lossy(bytes)));
