//! What a bash command line runs, reads, writes and fetches.
//!
//! The crate knows no policy and touches no file system. It fails closed: whatever it cannot read
//! comes back as an opaque command or an unknown target, never as nothing.
