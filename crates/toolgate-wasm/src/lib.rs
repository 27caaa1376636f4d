//! toolgate's WebAssembly module: one engine behind two doors.
//!
//! [`abi`] serves any runtime and reaches no import. [`js`] serves JavaScript through wasm-bindgen.
//! Neither does more than move bytes.
#![cfg(target_arch = "wasm32")]

mod abi;
mod heap;
mod js;

use std::cell::RefCell;

use toolgate_core::Engine;

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::new(Engine::new(heap::in_use));
}
