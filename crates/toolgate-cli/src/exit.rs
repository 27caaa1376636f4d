//! The exit code of a command that ran.

/// How a command that ran came out.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// All is well.
    Fine = 0,
    /// Something is amiss in what it looked at, such as a failed test.
    Finding = 1,
}
