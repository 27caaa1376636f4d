//! toolgate's WebAssembly module: one engine behind the four functions of docs/abi.md. It imports nothing.
#![cfg(target_arch = "wasm32")]

mod abi;
mod heap;
