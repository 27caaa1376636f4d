//! Names this build, and parses the shipped policies.

mod name;
mod trees;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    name::declare()?;
    trees::write()
}
