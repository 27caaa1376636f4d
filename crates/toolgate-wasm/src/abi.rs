//! The four exports that docs/abi.md describes.
#![expect(unsafe_code, reason = "the host passes raw pointers")]

use std::alloc::{self, Layout};
use std::cell::RefCell;

use toolgate_core::Engine;

use crate::heap;

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::new(Engine::new(heap::in_use));
    static ANSWER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn toolgate_version() -> u32 {
    toolgate_core::protocol::ABI_VERSION
}

/// Returns null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn toolgate_alloc(len: usize) -> *mut u8 {
    // SAFETY: the layout is never empty.
    layout(len).map_or(std::ptr::null_mut(), |layout| unsafe { alloc::alloc(layout) })
}

/// # Safety
/// `buffer` came from `toolgate_alloc(len)`, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn toolgate_free(buffer: *mut u8, len: usize) {
    if !buffer.is_null()
        && let Some(layout) = layout(len)
    {
        unsafe { alloc::dealloc(buffer, layout) }
    }
}

/// Returns the answer's address and length, which are good until the next call.
///
/// # Safety
/// `input` came from `toolgate_alloc`, and the host has written its first `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn toolgate_call(target: u32, input: *const u8, len: usize) -> u64 {
    let input = unsafe { std::slice::from_raw_parts(input, len) };
    ANSWER.with_borrow_mut(|answer| {
        ENGINE.with_borrow_mut(|engine| engine.call(target, input, answer));
        (answer.as_ptr() as u64) << 32 | answer.len() as u64
    })
}

fn layout(len: usize) -> Option<Layout> {
    Layout::array::<u8>(len.max(1)).ok()
}
