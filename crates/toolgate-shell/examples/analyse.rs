//! Prints how each argument is read: `cargo run -p toolgate-shell --example analyse -- 'ls | wc'`.

use toolgate_shell::{Input, Programs, analyse};

fn main() {
    for line in std::env::args().skip(1) {
        println!("{line}");
        for command in analyse(Input::Line(&line), &Programs::default()) {
            println!("  {:?}: {}", command.nature, command.text);
            for access in &command.accesses {
                let depth = if access.recursive { ", recursively" } else { "" };
                println!("    {:?} {:?}{depth}", access.kind, access.target);
            }
        }
    }
}
