//! The Rust API of each release. That this compiles is the test of the released items.

mod growth;

/// The struct has exactly these fields, of these types, and a user can build it.
macro_rules! fields {
    ($name:ident { $($field:tt: $type:ty),* $(,)? }) => {
        const _: fn() -> $name = || $name { $($field: $crate::any::<$type>()),* };
    };
}

/// The enum has exactly these variants, or with `..` at least these, each with exactly these fields.
macro_rules! variants {
    ($name:ident { $($variant:ident { $($field:tt: $type:ty),* }),* $(,)? } ..) => {
        $(const _: fn() -> $name = || $name::$variant { $($field: $crate::any::<$type>()),* };)*
    };
    ($name:ident { $($variant:ident $fields:tt),* $(,)? }) => {
        variants! { $name { $($variant $fields),* } .. }
        const _: fn($name) = |value| match value { $($name::$variant { .. } => {})* };
    };
}

/// Each of the types meets the bounds.
macro_rules! implement {
    ([$($bounds:tt)*]: $($type:ty),* $(,)?) => {
        const _: () = {
            const fn meets<T: $($bounds)*>() {}
            $(meets::<$type>();)*
        };
    };
}

fn any<T>() -> T {
    unreachable!()
}

#[path = "../releases/0.1.0/rust"]
#[allow(unused, deprecated, clippy::all, reason = "a released program stays as it is, and is only compiled")]
mod v0_1_0 {
    mod core;
    mod host;
    mod protocol;
}
