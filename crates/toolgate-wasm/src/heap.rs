//! The allocator. It counts the bytes in use, since a failed allocation traps and the engine has to see it coming.
//! It also keeps some small blocks at hand, because every decision takes and frees the same few.
#![expect(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The sizes of small blocks are multiples of this.
const STEP: usize = 16;
/// What the system's allocator gives at no extra cost.
const ALIGN: usize = 8;
const SIZES: usize = 64;
/// For each size. At most 2 MB is ever kept from the system's allocator.
const MAX_SPARES: usize = 64;

#[global_allocator]
static HEAP: Heap = Heap { in_use: Cell::new(0), spares: [const { Spares::none() }; SIZES] };

pub fn in_use() -> usize {
    HEAP.in_use.get()
}

struct Heap {
    in_use: Cell<usize>,
    spares: [Spares; SIZES],
}

/// Free blocks of one size, each holding the address of the next.
struct Spares {
    first: Cell<*mut u8>,
    count: Cell<usize>,
}

impl Spares {
    const fn none() -> Self {
        Self { first: Cell::new(ptr::null_mut()), count: Cell::new(0) }
    }
}

// SAFETY: without atomics, a module has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Heap {}

impl Heap {
    /// The spares that serve a layout if it is small, and the layout of the block that it gets.
    fn class(&self, layout: Layout) -> (Option<&Spares>, Layout) {
        let index = layout.size().wrapping_sub(1) / STEP;
        match self.spares.get(index) {
            // SAFETY: the size is small and the alignment a power of two.
            Some(spares) if layout.align() <= ALIGN => {
                (Some(spares), unsafe { Layout::from_size_align_unchecked((index + 1) * STEP, ALIGN) })
            }
            _ => (None, layout),
        }
    }
}

// SAFETY: every block comes from the system's allocator and goes back to it under the layout that `class` gives.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (spares, layout) = self.class(layout);
        let block = match spares.filter(|spares| spares.count.get() > 0) {
            Some(Spares { first, count }) => {
                count.set(count.get() - 1);
                first.replace(unsafe { *first.get().cast() })
            }
            None => unsafe { System.alloc(layout) },
        };
        if !block.is_null() {
            self.in_use.set(self.in_use.get() + layout.size());
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (spares, layout) = self.class(layout);
        self.in_use.set(self.in_use.get() - layout.size());
        match spares.filter(|spares| spares.count.get() < MAX_SPARES) {
            Some(Spares { first, count }) => {
                count.set(count.get() + 1);
                unsafe { *block.cast() = first.replace(block) }
            }
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        match (self.class(old), self.class(new)) {
            ((_, had), (_, needs)) if had == needs => block,
            // The system may be able to grow a large block where it is.
            ((None, _), (None, _)) => {
                let moved = unsafe { System.realloc(block, old, size) };
                if !moved.is_null() {
                    self.in_use.set(self.in_use.get() - old.size() + size);
                }
                moved
            }
            _ => unsafe {
                let moved = self.alloc(new);
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, size.min(old.size()));
                    self.dealloc(block, old);
                }
                moved
            },
        }
    }
}
